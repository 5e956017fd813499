package host

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moby/sys/mountinfo"

	"github.com/slipway-k8s/slipway/internal/localinfra/network"
)

func systemProbes() probes {
	return probes{
		linux:      true,
		root:       os.Geteuid() == 0,
		files:      os.DirFS("/"),
		lookPath:   exec.LookPath,
		filesystem: filesystemOf,
		routes:     network.ForeignRoutes,
	}
}

func filesystemOf(dir string) (filesystem, error) {
	resolved, err := filepath.EvalSymlinks(dir)
	if parent := filepath.Dir(dir); parent != dir && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)) {
		return filesystemOf(parent)
	} else if err != nil {
		return filesystem{}, err
	}
	if info, err := os.Stat(resolved); err == nil && !info.IsDir() {
		return filesystem{}, fmt.Errorf("%s is not a directory", dir)
	}

	mounts, err := mountinfo.GetMounts(nil)
	if err != nil {
		return filesystem{}, err
	}
	var nearest mountinfo.Info // of two on one mount point, the later hides the earlier
	for _, m := range mounts {
		if strings.HasPrefix(resolved+"/", strings.TrimSuffix(m.Mountpoint, "/")+"/") && len(m.Mountpoint) >= len(nearest.Mountpoint) {
			nearest = *m
		}
	}
	options := strings.Split(nearest.Options, ",")
	return filesystem{kind: nearest.FSType, readOnly: slices.Contains(options, "ro"), noExec: slices.Contains(options, "noexec")}, nil
}
