package disk

import (
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
)

const sectorSize = 512

// vmdkHeader begins a sparse extent. All its sizes and offsets count sectors.
type vmdkHeader struct {
	Magic, Version, Flags uint32
	Capacity, GrainSize   int64
	_                     [2]int64
	TableEntries          uint32
	_                     int64
	Directory             int64
}

// vmdk reads a sparse or stream-optimized extent. The one library for these knows only ESXi's order of parts, and not qemu's or open-vmdk's.
type vmdk struct {
	vmdkHeader
	file *io.SectionReader
}

func readAt(from io.ReaderAt, offset int64, into any) error {
	return binary.Read(io.NewSectionReader(from, offset, sectorSize), binary.LittleEndian, into)
}

func openVMDK(file *io.SectionReader) (*io.SectionReader, error) {
	const inFooter, maxGrain, maxCapacity = -1, 2048, 1 << 40
	v := &vmdk{file: file}
	err := readAt(file, 0, &v.vmdkHeader)
	if err == nil && v.Directory == inFooter {
		err = readAt(file, file.Size()-2*sectorSize, &v.vmdkHeader)
	}
	if err != nil || v.GrainSize < 1 || v.GrainSize > maxGrain || v.TableEntries == 0 || v.Directory < 1 || v.Capacity < 1 || v.Capacity > maxCapacity {
		return nil, unreadable("its VMDK has no sound header")
	}
	return io.NewSectionReader(v, 0, v.Capacity*sectorSize), nil
}

func (v *vmdk) ReadAt(p []byte, offset int64) (n int, _ error) {
	grain := make([]byte, v.GrainSize*sectorSize)
	for size := int64(len(grain)); n < len(p); {
		at := offset + int64(n)
		if err := v.readGrain(at/size, grain); err != nil {
			return n, err
		}
		n += copy(p[n:], grain[at%size:])
	}
	return n, nil
}

func (v *vmdk) readGrain(number int64, grain []byte) error {
	// A grain's marker has its place on the disk, and then its compressed size.
	const compressed, entrySize, markerSize = 1 << 16, 4, 12
	clear(grain)
	var table, sector uint32
	err := readAt(v.file, v.Directory*sectorSize+number/int64(v.TableEntries)*entrySize, &table)
	if err == nil && table > 1 {
		err = readAt(v.file, int64(table)*sectorSize+number%int64(v.TableEntries)*entrySize, &sector)
	}
	// 0 is a grain that was never written, and 1 is one of zeros.
	if err != nil || sector <= 1 {
		return err
	}
	start := int64(sector) * sectorSize
	if v.Flags&compressed == 0 {
		_, err = v.file.ReadAt(grain, start)
		return err
	}
	content, err := zlib.NewReader(io.NewSectionReader(v.file, start+markerSize, 2*int64(len(grain))))
	if err != nil {
		return err
	}
	defer content.Close()
	// The disk's last grain may be short.
	if _, err = io.ReadFull(content, grain); errors.Is(err, io.ErrUnexpectedEOF) && (number+1)*v.GrainSize > v.Capacity {
		return nil
	}
	return err
}
