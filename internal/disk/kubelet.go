package disk

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
)

const (
	maxKubelet = 512 << 20
	chunkSize  = 1 << 20
	// overlap is longer than anything that is looked for.
	overlap = 256

	mainPackage = "k8s.io/kubernetes/cmd/kubelet"
)

// stamp is a version that the linker was given. A release has no symbols, and its build
// information leaves out the linker's flags. But unlike the program's own strings, such a one ends in a zero.
var stamp = regexp.MustCompile(`^v(1\.\d{2,3}\.\d{1,3})(?:[-+][-+.0-9A-Za-z]{1,100})?\x00`)

var architectures = map[elf.Machine]string{elf.EM_X86_64: "amd64", elf.EM_AARCH64: "arm64"}

func kubeletAt(files fs.FS, name string) (version, arch string, _ error) {
	file, err := files.Open(name)
	if err != nil {
		// The libraries say this in their own words.
		return "", "", fs.ErrNotExist
	}
	defer file.Close()
	return readKubelet(io.LimitReader(file, maxKubelet))
}

// isListed finds what the libraries fail to open, such as a link.
func isListed(files fs.FS, name string) bool {
	entries, _ := fs.ReadDir(files, path.Dir(name))
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == path.Base(name) })
}

func readKubelet(program io.Reader) (version, arch string, _ error) {
	var versions []string
	isKubelet := false
	buffer := make([]byte, overlap+chunkSize)
	for first := true; ; first = false {
		n, err := io.ReadFull(program, buffer[overlap:])
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return "", "", err
		}
		if header := buffer[overlap:]; first && bytes.HasPrefix(header, []byte(elf.ELFMAG)) {
			arch = architectures[elf.Machine(binary.LittleEndian.Uint16(header[18:]))]
		}
		chunk := buffer[:overlap+n]
		versions, isKubelet = appendStamps(versions, chunk), isKubelet || bytes.Contains(chunk, []byte(mainPackage))
		if n < chunkSize {
			break
		}
		copy(buffer, buffer[chunkSize:])
	}
	switch {
	case arch == "" || !isKubelet:
		return "", "", errors.New("it is not a kubelet for amd64 or arm64")
	case len(versions) != 1:
		return "", "", fmt.Errorf("it holds %d versions, and not one", len(versions))
	}
	return versions[0], arch, nil
}

func appendStamps(versions []string, chunk []byte) []string {
	const enough = 10
	for len(versions) < enough {
		at := bytes.Index(chunk, []byte("v1."))
		if at < 0 {
			break
		}
		if match := stamp.FindSubmatch(chunk[at:min(len(chunk), at+overlap)]); match != nil && !slices.Contains(versions, string(match[1])) {
			versions = append(versions, string(match[1]))
		}
		chunk = chunk[at+1:]
	}
	return versions
}
