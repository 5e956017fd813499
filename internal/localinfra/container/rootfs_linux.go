package container

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

const rootDir = "rootfs"

// mountRootPrivately moves the calling thread into a new mount namespace and
// mounts the container's root there. Once the thread and runc have ended, only
// the container holds the mount, so no crash can leave it behind.
func (c Container) mountRootPrivately(layers []string) error {
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return fmt.Errorf("make a mount namespace: %w", err)
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return fmt.Errorf("stop mounts from reaching the host: %w", err)
	}
	// The umask is now the thread's own. A stricter one would hide the root
	// directory and the cgroups from the container's unprivileged users.
	unix.Umask(0o022)

	root, work := filepath.Join(c.Bundle, rootDir), filepath.Join(c.Bundle, "work")
	for _, dir := range []string{root, work, c.UpperDir()} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
	}
	if err := unix.Mount("overlay", root, "overlay", 0, overlayOptions(layers, c.UpperDir(), work)); err != nil {
		return fmt.Errorf("mount an overlay on %s: %w", root, err)
	}
	return nil
}

// overlayOptions turns off the index, which some kernels keep by default. It
// ties the work directory to one upper directory, so a new disk would not mount.
func overlayOptions(layers []string, upper, work string) string {
	escape := strings.NewReplacer(`\`, `\\`, `,`, `\,`, `:`, `\:`).Replace
	lower := make([]string, len(layers))
	for i, layer := range layers {
		lower[i] = escape(layer)
	}
	return fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s,index=off", strings.Join(lower, ":"), escape(upper), escape(work))
}
