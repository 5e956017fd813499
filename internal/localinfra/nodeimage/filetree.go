package nodeimage

import (
	"archive/tar"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
)

// fileTree lists the files of one container layer.
type fileTree struct {
	base    string // the Debian system that supplies libraries
	entries map[string]treeEntry
}

type treeEntry struct {
	kind byte   // a tar type flag
	from string // the file to read, or a link's target
	mode int64
}

func newFileTree(base string) *fileTree {
	return &fileTree{base: base, entries: map[string]treeEntry{"tmp": {kind: tar.TypeDir, mode: 0o1777}}}
}

func (t *fileTree) addFile(name, from string) {
	t.add(name, treeEntry{kind: tar.TypeReg, from: from, mode: 0o755})
}

func (t *fileTree) addSymlink(name, target string) {
	t.add(name, treeEntry{kind: tar.TypeSymlink, from: target, mode: 0o777})
}

func (t *fileTree) add(name string, entry treeEntry) {
	t.entries[name] = entry
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		t.entries[dir] = treeEntry{kind: tar.TypeDir, mode: 0o755}
	}
}

// addFromBase adds a link as it is, or a program with its libraries.
func (t *fileTree) addFromBase(name string) error {
	from := filepath.Join(t.base, name)
	if target, err := os.Readlink(from); err == nil {
		t.addSymlink(name, target)
		return nil
	}
	t.addFile(name, from)
	return t.addLibrariesOf(from)
}

// addLibrariesOf adds everything that the dynamic loader needs to start program.
func (t *fileTree) addLibrariesOf(program string) error {
	needs, err := dynamicNeeds(program)
	if err != nil {
		return fmt.Errorf("%s is not a Linux program for %s: %w", program, runtime.GOARCH, err)
	}
	for _, name := range needs {
		if _, done := t.entries[name]; done {
			continue
		}
		library := filepath.Join(t.base, name)
		if _, err := os.Stat(library); err != nil {
			return fmt.Errorf("%s needs /%s, which the node's Debian system lacks; link it statically", program, name)
		}
		t.addFile(name, library)
		if err := t.addLibrariesOf(library); err != nil {
			return err
		}
	}
	return nil
}

// writeTar gives the same bytes for the same content: entries are sorted, and
// carry no owner or time.
func (t *fileTree) writeTar(w io.Writer) error {
	archive := tar.NewWriter(w)
	for _, name := range slices.Sorted(maps.Keys(t.entries)) {
		var err error
		switch entry := t.entries[name]; entry.kind {
		case tar.TypeReg:
			err = archiveFile(archive, name, entry.from, entry.mode)
		default:
			err = archive.WriteHeader(&tar.Header{Typeflag: entry.kind, Name: name, Linkname: entry.from, Mode: entry.mode})
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

func archiveFile(archive *tar.Writer, name, from string, mode int64) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	if err := archive.WriteHeader(&tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: mode, Size: info.Size()}); err != nil {
		return err
	}
	return copyFrom(openFile(from))(archive)
}
