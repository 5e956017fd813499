// Package disk reads what a machine's disk image holds. It needs no root, and runs nothing from the image.
package disk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
)

// ErrUnreadable is an image of a form that cannot be looked into. It may well be sound.
var ErrUnreadable = errors.New("it cannot be looked into")

func unreadable(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrUnreadable, fmt.Sprintf(format, args...))
}

// Contents is what an image holds.
type Contents struct {
	// Kubelet is an exact version, such as 1.34.3, and Arch that of its program.
	Kubelet, Arch string
	// OS is the ID in its os-release, if it has one.
	OS string
}

// kubeletPaths are those of packages, of Flatcar, of a build by hand, and of a /usr or /opt with a partition of its own.
var kubeletPaths = []string{"usr/bin/kubelet", "opt/bin/kubelet", "usr/local/bin/kubelet", "bin/kubelet"}

// Inspect takes a raw, qcow2 or VMDK image, or an OVA.
func Inspect(ctx context.Context, path string) (contents Contents, err error) {
	file, err := os.Open(path)
	if err != nil {
		return contents, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	info, err := file.Stat()
	if err != nil {
		return contents, err
	}
	// The libraries trust the sizes and offsets that they read.
	defer func() {
		if failure := recover(); failure != nil {
			contents, err = Contents{}, unreadable("its structures are damaged: %v", failure)
		}
		err = cmp.Or(ctx.Err(), err)
	}()
	disk, err := unwrap(ctx, io.NewSectionReader(file, 0, info.Size()))
	if err != nil {
		return contents, err
	}
	return search(volumesOf(disk))
}

func search(volumes []volume) (contents Contents, _ error) {
	var closed []string
	for _, v := range volumes {
		if v.files == nil {
			closed = append(closed, v.problem)
			continue
		}
		contents.OS = cmp.Or(contents.OS, systemOf(v.files))
		for _, path := range kubeletPaths {
			switch version, arch, err := kubeletAt(v.files, path); {
			case errors.Is(err, fs.ErrNotExist):
				if isListed(v.files, path) {
					closed = append(closed, "/"+path+" is a link, or cannot be opened")
				}
			case err != nil:
				return Contents{}, unreadable("/%s: %v", path, err)
			case contents.Kubelet != "" && contents.Kubelet != version:
				return Contents{}, unreadable("it has the kubelets %s and %s", contents.Kubelet, version)
			default:
				contents.Kubelet, contents.Arch = version, arch
			}
		}
	}
	switch {
	case contents.Kubelet != "":
		return contents, nil
	case len(closed) > 0:
		return Contents{}, unreadable("%s", strings.Join(slices.Compact(closed), "; "))
	case slices.Contains([]string{"debian", "ubuntu", "rocky"}, contents.OS):
		return Contents{}, fmt.Errorf(`it holds %s with no kubelet, so it is not a node image; make one with "slipway image build"`, contents.OS)
	}
	return Contents{}, unreadable("no kubelet was found in an ext4 or XFS file system")
}

var systemID = regexp.MustCompile(`(?m)^ID=["']?([-._a-z0-9]{1,40})["']?\s*$`)

func systemOf(files fs.FS) string {
	for _, path := range []string{"usr/lib/os-release", "etc/os-release"} {
		if file, err := files.Open(path); err == nil {
			text, _ := io.ReadAll(io.LimitReader(file, 8<<10))
			_ = file.Close()
			if match := systemID.FindSubmatch(text); match != nil {
				return string(match[1])
			}
		}
	}
	return ""
}
