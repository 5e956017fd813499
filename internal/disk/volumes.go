package disk

import (
	"io"
	"io/fs"

	"github.com/diskfs/go-diskfs/partition"
	"github.com/masahiro331/go-ext4-filesystem/ext4"
	"github.com/masahiro331/go-xfs-filesystem/xfs"
)

const maxPartitions = 32

// volume is a partition that could hold a system. It has files, or a problem.
type volume struct {
	files   fs.FS
	problem string
}

// closedKinds are those that no library here reads, by where their mark is.
var closedKinds = []struct {
	name   string
	offset int64
	magic  string
}{{"LVM", 512, "LABELONE"}, {"LUKS", 0, "LUKS\xba\xbe"}, {"Btrfs", 64<<10 + 64, "_BHRfS_M"}}

// diskFile is a disk as the partition library takes it.
type diskFile struct{ *io.SectionReader }

func (diskFile) Stat() (fs.FileInfo, error) { return nil, fs.ErrInvalid }
func (diskFile) Close() error               { return nil }

func volumesOf(disk *io.SectionReader) (volumes []volume) {
	parts := []*io.SectionReader{disk}
	if table, err := partition.Read(diskFile{disk}, 512, 512); err == nil {
		for _, part := range table.GetPartitions() {
			if part.GetSize() > 0 && len(parts) <= maxPartitions {
				parts = append(parts, io.NewSectionReader(disk, part.GetStart(), part.GetSize()))
			}
		}
	}
	for _, part := range parts {
		if v, ok := open(part); ok {
			volumes = append(volumes, v)
		}
	}
	return volumes
}

func open(part *io.SectionReader) (v volume, _ bool) {
	var err error
	switch {
	case hasAt(part, 1024+56, "\x53\xef"):
		v.files, err = ext4.NewFS(*part, nil)
	case hasAt(part, 0, "XFSB"):
		v.files, err = xfs.NewFS(*part, nil)
	}
	if err != nil {
		return volume{problem: "a file system cannot be read: " + err.Error()}, true
	}
	for _, kind := range closedKinds {
		if v.files == nil && hasAt(part, kind.offset, kind.magic) {
			return volume{problem: "a partition has " + kind.name}, true
		}
	}
	return v, v.files != nil
}
