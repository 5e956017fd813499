package container

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/opencontainers/runtime-spec/specs-go"
	"golang.org/x/sys/unix"
	"k8s.io/apimachinery/pkg/util/wait"
)

const cgroupRoot = "/sys/fs/cgroup"

// systemdRuns is the test of sd_booted(3).
func systemdRuns() bool {
	info, err := os.Lstat("/run/systemd/system")
	return err == nil && info.IsDir()
}

// placeCgroup gives the container one cgroup, with no parent of its own that
// would need removing.
//
// Under systemd that is a delegated scope, which stopping our unit does not
// touch. Elsewhere the path is relative, so that the limits around us hold for
// the container too: runc puts it below our cgroup on v1, and beside it on v2,
// where a cgroup with processes cannot hand controllers down.
func (c Container) placeCgroup(spec *specs.Spec, systemd bool) {
	linux := *spec.Linux
	spec.Linux = &linux
	if !systemd {
		linux.CgroupsPath = c.cgroupName()
		return
	}
	linux.CgroupsPath = fmt.Sprintf("system.slice:%s:%s", c.Group, c.ID)
	spec.Annotations = map[string]string{
		// A failed scope would keep its name taken.
		"org.systemd.property.CollectMode": "'inactive-or-failed'",
		// An init system ignores SIGTERM, and would hold up the host's shutdown.
		"org.systemd.property.TimeoutStopUSec": "uint64 10000000",
	}
}

// removeCgroups kills and removes the cgroups whose name matches. It searches
// every hierarchy, because whoever made them may have lived in another cgroup
// and may have died before recording where.
func removeCgroups(ctx context.Context, matches func(name string) bool) error {
	doomed := findCgroups(cgroupRoot, matches)
	var blocker error
	err := wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, 20*time.Second, true, func(context.Context) (bool, error) {
		blocker = nil
		for _, dir := range doomed {
			if err := killAndRemove(dir); err != nil {
				blocker = err
			}
		}
		return blocker == nil, nil
	})
	if err != nil {
		return fmt.Errorf("wait for the container's processes to end: %w", errors.Join(blocker, err))
	}
	return nil
}

func findCgroups(dir string, matches func(name string) bool) []string {
	var found []string
	for _, child := range childCgroups(dir) {
		if matches(strings.TrimSuffix(filepath.Base(child), ".scope")) {
			found = append(found, child)
		} else {
			found = append(found, findCgroups(child, matches)...)
		}
	}
	return found
}

// childCgroups takes an unreadable cgroup for empty: they vanish at any time.
func childCgroups(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var children []string
	for _, entry := range slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() }) {
		children = append(children, filepath.Join(dir, entry.Name()))
	}
	return children
}

// killAndRemove makes one pass over a cgroup tree. It fails for as long as
// killed processes are still on their way out.
func killAndRemove(dir string) error {
	procs, _ := os.ReadFile(filepath.Join(dir, "cgroup.procs"))
	for field := range strings.FieldsSeq(string(procs)) {
		// A process outside our PID namespace is listed as 0.
		if pid, _ := strconv.Atoi(field); pid > 0 {
			_ = unix.Kill(pid, unix.SIGKILL)
		}
	}
	// On v1 a frozen process cannot die, and runc freezes while it works.
	if freezer, err := os.OpenFile(filepath.Join(dir, "freezer.state"), os.O_WRONLY, 0); err == nil {
		_, _ = freezer.WriteString("THAWED")
		_ = freezer.Close()
	}
	for _, child := range childCgroups(dir) {
		_ = killAndRemove(child) // a child that stays makes its parent stay
	}
	if err := unix.Rmdir(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("remove cgroup %s: %w", dir, err)
	}
	return nil
}
