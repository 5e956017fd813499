package image

import (
	"archive/tar"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/slipway-k8s/slipway/internal/site"
)

const (
	fetchAgain = "fetch it again, and give its maker's checksum"
	sector     = 512
	// maxMembers is many times the files of an OVA.
	maxMembers = 64
)

func errCutShort(format site.Format, size int64) error {
	return refuse(fmt.Sprintf("the %s image is cut short or damaged: it has %d bytes, and refers to more", format, size), fetchAgain)
}

// detect goes by the content, since names such as .img say nothing. It also finds
// a file that was cut short, which without a checksum nothing else would.
func detect(file io.ReaderAt, size int64) (site.Format, error) {
	start := make([]byte, 4*sector)
	if _, err := file.ReadAt(start, 0); err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	has := func(at int, magic string) bool { return strings.HasPrefix(string(start[at:]), magic) }
	switch {
	case has(0, "QFI\xfb"):
		return site.Qcow2, checkQcow2(file, size)
	case has(257, "ustar"):
		return site.OVA, checkOVA(file, size)
	case has(0, "KDMV"), has(0, "vhdxfile"), has(0, "conectix"), has(64, "\x7f\x10\xda\xbe"):
		return "", refuse("this is a VMDK, VHD or VDI disk", "convert it, as in: qemu-img convert -O qcow2 FILE image.qcow2")
	case has(510, "\x55\xaa"):
		if lastSector(start, has(sector, "EFI PART")) >= uint64(size/sector) {
			return "", errCutShort(site.Raw, size)
		}
		return site.Raw, nil
	}
	return "", refuse("the file is no qcow2 image, OVA, or raw disk with a partition table", "check that it is the image itself, and not a web page or an archive that holds it")
}

// lastSector is the last that a disk's partition table accounts for.
func lastSector(start []byte, isGPT bool) (last uint64) {
	if isGPT {
		const backupHeader = sector + 32
		return binary.LittleEndian.Uint64(start[backupHeader:])
	}
	for entry := start[446:510]; len(entry) > 0; entry = entry[16:] {
		if first, count := binary.LittleEndian.Uint32(entry[8:]), binary.LittleEndian.Uint32(entry[12:]); count > 0 {
			last = max(last, uint64(first)+uint64(count)-1)
		}
	}
	return last
}

func checkOVA(file io.ReaderAt, size int64) error {
	archive, described := tar.NewReader(io.NewSectionReader(file, 0, size)), false
	for range maxMembers {
		member, err := archive.Next()
		if errors.Is(err, io.EOF) && described {
			return nil
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return errCutShort(site.OVA, size)
		}
		described = described || strings.HasSuffix(member.Name, ".ovf")
	}
	return refuse(fmt.Sprintf("this archive is no OVA, which has an .ovf file among fewer than %d", maxMembers), "unpack it, and import the disk that it holds")
}
