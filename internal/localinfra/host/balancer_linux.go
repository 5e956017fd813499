package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/go-logr/logr"
	"github.com/opencontainers/runtime-spec/specs-go"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/slipway-k8s/slipway/internal/localinfra/container"
	"github.com/slipway-k8s/slipway/internal/localinfra/exactmode"
	"github.com/slipway-k8s/slipway/internal/localinfra/network"
	"github.com/slipway-k8s/slipway/internal/localinfra/statefile"
)

const (
	balancerID = "api_balancer" // no machine's name has an underscore
	nobody     = 65534
)

// balancer is haproxy in the hub's network namespace.
type balancer struct {
	container container.Container
	hub       network.Hub
}

// runDir is shared with haproxy, for its configuration and socket.
func (b balancer) runDir() string     { return filepath.Join(b.container.Bundle, "run") }
func (b balancer) configFile() string { return filepath.Join(b.runDir(), "haproxy.cfg") }

// loadedFile is a copy of the configuration, made once haproxy has taken it up.
func (b balancer) loadedFile() string { return filepath.Join(b.container.Bundle, "loaded.cfg") }

// syncBalancer points the load balancer at the running control-plane machines.
// It first starts with the first of them, whose image supplies haproxy; until
// then the hub's kernel refuses connections.
func syncBalancer(ctx context.Context, l Location, hub network.Hub) error {
	unlock, err := statefile.Lock(ctx, l.balancerDir())
	if err != nil {
		return err
	}
	defer unlock()

	backends, layers, err := runningControlPlane(l, hub)
	if err != nil {
		return err
	}
	b := balancer{container.Container{Group: l.containers(), ID: balancerID, Bundle: l.balancerDir()}, hub}
	if err := b.sync(ctx, haproxyConfig(hub.Subnet.Hub(), backends), layers); err != nil {
		return fmt.Errorf("load balancer: %w", err)
	}
	return nil
}

// runningControlPlane also returns the image layers of one of those machines.
func runningControlPlane(l Location, hub network.Hub) (backends []backend, layers []string, err error) {
	records, err := l.machineRecords()
	if err != nil {
		return nil, nil, err
	}
	for _, record := range records {
		if !record.ControlPlane || record.Leaving {
			continue
		}
		_, state, err := l.machineContainer(record.Name).Inspect()
		if err != nil {
			return nil, nil, err
		}
		if state == container.Running {
			backends = append(backends, backend{record.Name, hub.Subnet.Machine(record.Slot)})
			layers = record.Layers
		}
	}
	return backends, layers, nil
}

func (b balancer) sync(ctx context.Context, config []byte, layers []string) error {
	process, state, err := b.container.Inspect()
	if err != nil {
		return err
	}
	serving := state == container.Running && sameFile(process.NetworkNamespace(), b.hub.Namespace())
	loaded, _ := os.ReadFile(b.loadedFile())
	if (serving && bytes.Equal(loaded, config)) || (!serving && layers == nil) {
		return nil
	}

	if err := b.writeConfig(config); err != nil {
		return err
	}
	if serving {
		err = b.reload(ctx)
	} else {
		err = b.start(ctx, layers)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(b.loadedFile(), config, 0o600)
}

func (b balancer) writeConfig(config []byte) error {
	// From here until haproxy answers, what it has loaded is unknown.
	if err := os.RemoveAll(b.loadedFile()); err != nil {
		return err
	}
	if err := exactmode.MkdirAll(b.runDir()); err != nil {
		return err
	}
	if err := os.Chown(b.runDir(), nobody, nobody); err != nil {
		return err
	}
	// haproxy may write in this directory, so no link in it is trusted.
	staged := filepath.Join(b.container.Bundle, "next.cfg")
	if err := exactmode.WriteFile(staged, config, 0o644); err != nil {
		return err
	}
	return os.Rename(staged, b.configFile())
}

func (b balancer) start(ctx context.Context, layers []string) error {
	logr.FromContextOrDiscard(ctx).Info("Starting the load balancer")
	spec := baseSpec("balancer", b.hub.Namespace(), specs.Process{
		Args:            []string{"haproxy", "-W", "-db", "-f", "/run/haproxy.cfg", "-S", "/run/" + masterSocket},
		User:            specs.User{UID: nobody, GID: nobody},
		Capabilities:    &specs.LinuxCapabilities{},
		NoNewPrivileges: true,
	})
	spec.Mounts = append(spec.Mounts, bindMount(b.runDir(), "/run", "rw"))

	// An upper layer is only valid over the layers that it was made on.
	if err := b.container.Remove(ctx); err != nil {
		return err
	}
	if err := os.RemoveAll(b.container.UpperDir()); err != nil {
		return err
	}
	if _, err := b.container.Create(ctx, spec, layers); err != nil {
		return err
	}
	if err := b.container.Start(ctx); err != nil {
		return err
	}
	return b.awaitMaster(ctx)
}

func (b balancer) reload(ctx context.Context) error {
	logr.FromContextOrDiscard(ctx).Info("Reloading the load balancer")
	if err := b.awaitMaster(ctx); err != nil {
		return err
	}
	return reloadHAProxy(ctx, b.runDir())
}

// awaitMaster waits until haproxy has started or finished a reload.
func (b balancer) awaitMaster(ctx context.Context) error {
	err := wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, 15*time.Second, true, func(ctx context.Context) (bool, error) {
		if _, state, err := b.container.Inspect(); err != nil {
			return false, err
		} else if state != container.Running {
			return false, errors.New("it has exited")
		}
		answer, err := askMaster(ctx, b.runDir(), "show version")
		return err == nil && len(answer) > 0, nil
	})
	if err != nil {
		return fmt.Errorf("wait for haproxy, whose log is %s: %w", b.container.ConsoleLog(), err)
	}
	return nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
