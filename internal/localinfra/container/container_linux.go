// Package container runs long-lived containers with runc and no daemon.
//
// A container depends on nothing in the process that started it, and mounts
// nothing on the host. Its bundle directory is enough to find it again, and
// its name is enough to remove it.
package container

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/opencontainers/runtime-spec/specs-go"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/slipway-k8s/slipway/internal/localinfra/statefile"
	"github.com/slipway-k8s/slipway/internal/localinfra/thread"
)

// Group is a name, unique on the host, that a set of containers share. It
// names their runc root under /run and prefixes their cgroups.
type Group string

// Root is the value of runc's --root for the group's containers.
func (g Group) Root() string { return filepath.Join("/run", string(g)) }

// RemoveAll removes the group's containers, even those whose bundles are lost.
func (g Group) RemoveAll(ctx context.Context) error {
	known, err := os.ReadDir(g.Root())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range known {
		g.forceDelete(ctx, entry.Name())
	}
	if err := removeCgroups(ctx, func(name string) bool { return strings.HasPrefix(name, string(g)+"-") }); err != nil {
		return err
	}
	return os.RemoveAll(g.Root())
}

// Container is a handle on a container, which may not exist. Callers see to
// it that only one of them changes a container at a time.
type Container struct {
	Group Group
	ID    string
	// Bundle is the directory of its configuration, disk and console log.
	Bundle string
}

// UpperDir holds what the container has written over its layers. Files put
// there before Create appear in the container.
func (c Container) UpperDir() string { return filepath.Join(c.Bundle, "upper") }

// ConsoleLog holds the output of runc and of the container's first process.
func (c Container) ConsoleLog() string { return filepath.Join(c.Bundle, "console.log") }

func (c Container) processFile() string { return filepath.Join(c.Bundle, "process.json") }
func (c Container) cgroupName() string  { return string(c.Group) + "-" + c.ID }

// Inspect reports on the container's first process. It starts no program.
func (c Container) Inspect() (Process, State, error) {
	process, err := statefile.Read[Process](c.processFile())
	if errors.Is(err, fs.ErrNotExist) {
		return Process{}, Absent, nil
	} else if err != nil {
		return Process{}, Absent, err
	}
	state, err := process.state()
	return process, state, err
}

// Create clears whatever an earlier attempt left, then sets the container up
// on an overlay of layers (top first). Its program waits for Start.
func (c Container) Create(ctx context.Context, spec specs.Spec, layers []string) (Process, error) {
	if err := c.Remove(ctx); err != nil {
		return Process{}, err
	}
	spec.Version = specs.Version
	spec.Root = &specs.Root{Path: rootDir}
	c.placeCgroup(&spec, systemdRuns())
	if err := statefile.Write(filepath.Join(c.Bundle, "config.json"), spec); err != nil {
		return Process{}, err
	}

	logr.FromContextOrDiscard(ctx).V(1).Info("Creating container", "container", c.ID)
	pidFile := filepath.Join(c.Bundle, "pid")
	err := thread.Disposable(func() error {
		if err := c.mountRootPrivately(layers); err != nil {
			return err
		}
		return c.runcCreate(ctx, pidFile)
	})
	if err != nil {
		return Process{}, fmt.Errorf("create container %s: %w", c.ID, err)
	}

	logr.FromContextOrDiscard(ctx).V(1).Info("Recording container", "container", c.ID)
	text, err := os.ReadFile(pidFile)
	if err != nil {
		return Process{}, err
	}
	pid, err := strconv.Atoi(string(text))
	if err != nil {
		return Process{}, fmt.Errorf("read %s: %w", pidFile, err)
	}
	process, err := identify(pid)
	if err != nil {
		return Process{}, fmt.Errorf("find the first process of container %s: %w", c.ID, err)
	}
	return process, statefile.Write(c.processFile(), process)
}

// Start runs the program of a Created container.
func (c Container) Start(ctx context.Context) error {
	logr.FromContextOrDiscard(ctx).V(1).Info("Starting container", "container", c.ID)
	if err := c.runcStart(ctx); err != nil {
		return fmt.Errorf("start container %s: %w", c.ID, err)
	}
	// runc returns an instant before the program has replaced it.
	return wait.PollUntilContextCancel(ctx, time.Millisecond, true, func(context.Context) (bool, error) {
		_, state, err := c.Inspect()
		return state != Created, err
	})
}

// Remove kills the container and removes its cgroups, however far its
// creation got. The disk stays in the bundle.
func (c Container) Remove(ctx context.Context) error {
	runcState := filepath.Join(c.Group.Root(), c.ID)
	if _, err := os.Stat(runcState); err == nil {
		c.Group.forceDelete(ctx, c.ID)
	}
	if err := removeCgroups(ctx, func(name string) bool { return name == c.cgroupName() }); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(runcState), os.RemoveAll(c.processFile()))
}
