package nodeimage

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/stretchr/testify/require"
)

// fakeELF is a program that needs libraries and does nothing else. It has no
// section table.
func fakeELF(t *testing.T, machine elf.Machine, libraries ...string) []byte {
	t.Helper()
	const loadAddress = 0x400000
	var segments [3]elf.Prog64
	header := elf.Header64{Machine: uint16(machine), Phnum: uint16(len(segments))}
	copy(header.Ident[:], elf.ELFMAG)
	header.Phoff = uint64(binary.Size(header))

	stringsAt := header.Phoff + uint64(binary.Size(segments))
	table := []byte("/lib64/loader\x00")
	var dynamic []elf.Dyn64
	for _, library := range libraries {
		dynamic = append(dynamic, elf.Dyn64{Tag: int64(elf.DT_NEEDED), Val: uint64(len(table))})
		table = append(table, library+"\x00"...)
	}
	dynamic = append(dynamic, elf.Dyn64{Tag: int64(elf.DT_STRTAB), Val: loadAddress + stringsAt})
	dynamicAt := stringsAt + uint64(len(table))
	segments[0] = elf.Prog64{Type: uint32(elf.PT_LOAD), Vaddr: loadAddress, Filesz: dynamicAt}
	segments[1] = elf.Prog64{Type: uint32(elf.PT_INTERP), Off: stringsAt}
	segments[2] = elf.Prog64{Type: uint32(elf.PT_DYNAMIC), Off: dynamicAt, Filesz: uint64(binary.Size(dynamic))}

	var file bytes.Buffer
	for _, part := range []any{header, segments, table, dynamic} {
		require.NoError(t, binary.Write(&file, binary.LittleEndian, part))
	}
	return file.Bytes()
}

// fakeBase has a loader, and libraries of which a needs b and nothing needs c.
func fakeBase(t *testing.T) string {
	t.Helper()
	base, machine := t.TempDir(), processors[runtime.GOARCH].machine
	writeProgram(t, filepath.Join(base, "lib64/loader"), fakeELF(t, machine))
	for name, needs := range map[string][]string{"liba.so": {"libb.so"}, "libb.so": nil, "libc.so": nil} {
		writeProgram(t, filepath.Join(base, libraryDir(), name), fakeELF(t, machine, needs...))
	}
	return base
}

// readBack opens a stored image the way containerd gets it: through the archive.
func readBack(t *testing.T, s *Store, manifest v1.Descriptor) v1.Image {
	t.Helper()
	archive, w := io.Pipe()
	go func() { w.CloseWithError(s.writeArchive(w, containerSet{"localhost/image:tag": manifest})) }()
	dir := t.TempDir()
	eachFile(t, archive, func(name string, content []byte) {
		require.NoError(t, writeFile(filepath.Join(dir, name), content))
	})
	image, err := layout.Path(dir).Image(manifest.Digest)
	require.NoError(t, err)
	return image
}

func eachFile(t *testing.T, r io.Reader, visit func(name string, content []byte)) {
	t.Helper()
	archive := tar.NewReader(r)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		require.NoError(t, err)
		if header.Typeflag == tar.TypeReg {
			content, err := io.ReadAll(archive)
			require.NoError(t, err)
			visit(header.Name, content)
		}
	}
}

func TestAssembledImageHoldsTheProgramAndWhatItLoads(t *testing.T) {
	b, base := lockedBuilder(t, Open(t.TempDir())), fakeBase(t)
	program := filepath.Join(t.TempDir(), "coredns")
	writeProgram(t, program, fakeELF(t, processors[runtime.GOARCH].machine, "liba.so"))

	manifest, err := b.assembleComponent(base, program)
	require.NoError(t, err)

	image := readBack(t, b.store, manifest)
	var files []string
	eachFile(t, mutate.Extract(image), func(name string, _ []byte) { files = append(files, name) })
	require.ElementsMatch(t, []string{"coredns", "lib64/loader", libraryDir() + "/liba.so", libraryDir() + "/libb.so"}, files)
	config, err := image.ConfigFile()
	require.NoError(t, err)
	require.Equal(t, []string{"/coredns"}, config.Config.Entrypoint)

	require.NoError(t, os.Chtimes(program, time.Time{}, time.Unix(1, 0)))
	again, err := b.assembleComponent(base, program)
	require.NoError(t, err)
	require.Equal(t, manifest, again, "the same content must give the same image")
}

func TestProgramThatCouldNotRunOnANodeFails(t *testing.T) {
	b, base := lockedBuilder(t, Open(t.TempDir())), fakeBase(t)
	program := filepath.Join(t.TempDir(), "etcd")
	for want, content := range map[string][]byte{
		"libz.so, which the node's Debian system lacks": fakeELF(t, processors[runtime.GOARCH].machine, "libz.so"),
		"built for EM_S390":                             fakeELF(t, elf.EM_S390),
		"not an ELF file":                               []byte("#!/bin/sh\n"),
	} {
		writeProgram(t, program, content)
		_, err := b.assembleComponent(base, program)
		require.ErrorContains(t, err, want)
	}
}
