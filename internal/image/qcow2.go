package image

import (
	"encoding/binary"
	"io"

	"github.com/slipway-k8s/slipway/internal/site"
)

// qcow2Header is the start of the file, as QEMU's specification lays it out.
type qcow2Header struct {
	Magic, Version           uint32
	BackingOffset            uint64
	BackingSize, ClusterBits uint32
	Size                     uint64
	Encryption, L1Entries    uint32
	L1Offset                 uint64
	_                        [24]byte
	// Incompatible is there from version 3.
	Incompatible uint64
}

const (
	externalData = 1 << 2
	extendedL2   = 1 << 4
	compressed   = 1 << 62
	offsetMask   = 0x00ff_ffff_ffff_fe00
)

// checkQcow2 refuses an image that would have the cloud read its own files, or that lacks clusters.
// Readers take missing ones for zeros.
func checkQcow2(file io.ReaderAt, size int64) error {
	read := func(offset uint64, into any) bool {
		return offset < uint64(size) && binary.Read(io.NewSectionReader(file, int64(offset), size-int64(offset)), binary.BigEndian, into) == nil
	}
	var h qcow2Header
	if !read(0, &h) || h.ClusterBits < 9 || h.ClusterBits > 21 {
		return errCutShort(site.Qcow2, size)
	} else if h.Version < 3 {
		h.Incompatible = 0
	}
	if h.BackingOffset != 0 || h.Encryption != 0 || h.Incompatible&externalData != 0 {
		return refuse("the qcow2 image is encrypted, or needs another file", "make it whole, as in: qemu-img convert -O qcow2 FILE image.qcow2")
	} else if h.Size > maxSize {
		return errTooLarge()
	}
	cluster, stride := uint64(1)<<h.ClusterBits, 1
	if h.Incompatible&extendedL2 != 0 {
		stride = 2
	}
	table := make([]uint64, cluster/8)
	// Only the tables that the disk's size calls for, whatever the header claims.
	tables := make([]uint64, min(uint64(h.L1Entries), h.Size/(cluster*uint64(len(table)/stride))+1))
	if !read(h.L1Offset, tables) {
		return errCutShort(site.Qcow2, size)
	}
	for _, at := range tables {
		if at &= offsetMask; at == 0 {
			continue
		} else if !read(at, table) {
			return errCutShort(site.Qcow2, size)
		}
		for i := 0; i < len(table); i += stride {
			if lastNeeded(table[i], h.ClusterBits, stride == 1) >= uint64(size) {
				return errCutShort(site.Qcow2, size)
			}
		}
	}
	return nil
}

// lastNeeded is an offset that the file must reach for an entry's cluster to be there.
func lastNeeded(entry uint64, clusterBits uint32, whole bool) uint64 {
	if entry&compressed != 0 {
		bits := 62 - (clusterBits - 8)
		offset, moreSectors := entry&(1<<bits-1), entry&(compressed-1)>>bits
		return offset&^(sector-1) + moreSectors*sector
	}
	const readsAsZeros = 1
	if whole && entry&readsAsZeros != 0 {
		return 0
	}
	// QEMU need not write the end of the last cluster.
	return entry & offsetMask
}
