package nodeimage

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path"
	"runtime"
	"strings"
)

// processors are the supported values of GOARCH. All are 64-bit and little-endian.
var processors = map[string]struct {
	machine elf.Machine
	triplet string
}{
	"amd64": {elf.EM_X86_64, "x86_64-linux-gnu"},
	"arm64": {elf.EM_AARCH64, "aarch64-linux-gnu"},
}

func libraryDir() string {
	return "usr/lib/" + processors[runtime.GOARCH].triplet
}

// dynamicNeeds returns the paths in a Debian system of a program's loader and
// direct libraries.
//
// Like the loader, it reads segments alone. debug/elf starts from the section
// table, and rejects the one that patchelf leaves in conda-forge's Go programs.
func dynamicNeeds(program string) ([]string, error) {
	f, err := os.Open(program)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read

	var header elf.Header64
	if err := readAt(f, 0, &header); err != nil || string(header.Ident[:len(elf.ELFMAG)]) != elf.ELFMAG {
		return nil, errors.New("it is not an ELF file")
	}
	if machine := elf.Machine(header.Machine); machine != processors[runtime.GOARCH].machine {
		return nil, errors.New("it is built for " + machine.String())
	}
	segments := make([]elf.Prog64, header.Phnum)
	if err := readAt(f, header.Phoff, segments); err != nil {
		return nil, err
	}

	var needs []string
	for _, segment := range segments {
		switch elf.ProgType(segment.Type) {
		case elf.PT_INTERP:
			needs = append(needs, path.Clean("/" + stringAt(f, segment.Off))[1:])
		case elf.PT_DYNAMIC:
			libraries, err := neededLibraries(f, segment, segments)
			if err != nil {
				return nil, err
			}
			for _, library := range libraries {
				needs = append(needs, path.Join(libraryDir(), path.Base(library)))
			}
		}
	}
	return needs, nil
}

func neededLibraries(f io.ReaderAt, dynamic elf.Prog64, segments []elf.Prog64) ([]string, error) {
	var table uint64 // where the strings start in the file
	var names []uint64
	var entry elf.Dyn64
	for at := dynamic.Off; at < dynamic.Off+dynamic.Filesz; at += uint64(binary.Size(entry)) {
		if err := readAt(f, at, &entry); err != nil {
			return nil, err
		}
		switch elf.DynTag(entry.Tag) {
		case elf.DT_STRTAB:
			table = fileOffset(segments, entry.Val)
		case elf.DT_NEEDED:
			names = append(names, entry.Val)
		}
	}
	var libraries []string
	for _, name := range names {
		libraries = append(libraries, stringAt(f, table+name))
	}
	return libraries, nil
}

func fileOffset(segments []elf.Prog64, address uint64) uint64 {
	for _, s := range segments {
		if elf.ProgType(s.Type) == elf.PT_LOAD && s.Vaddr <= address && address < s.Vaddr+s.Filesz {
			return s.Off + address - s.Vaddr
		}
	}
	return address
}

func readAt(f io.ReaderAt, offset uint64, into any) error {
	return binary.Read(io.NewSectionReader(f, int64(offset), int64(binary.Size(into))), binary.LittleEndian, into)
}

func stringAt(f io.ReaderAt, offset uint64) string {
	var buf [256]byte
	n, _ := f.ReadAt(buf[:], int64(offset)) // short at the end of the file, which is fine
	text, _, _ := strings.Cut(string(buf[:n]), "\x00")
	return text
}
