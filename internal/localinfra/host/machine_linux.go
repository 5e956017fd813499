package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/go-logr/logr"

	"github.com/slipway-k8s/slipway/internal/bootlog"
	"github.com/slipway-k8s/slipway/internal/localinfra/container"
	"github.com/slipway-k8s/slipway/internal/localinfra/network"
	"github.com/slipway-k8s/slipway/internal/localinfra/nodeimage"
	"github.com/slipway-k8s/slipway/internal/localinfra/statefile"
)

// EnsureMachine boots a machine that is new, half-made or was up when the host
// went down, and reports on it without waiting for its bootstrap. A machine
// that stopped for another reason is left as it is: whatever killed it may have
// damaged it, and replacing it is for health checks to decide.
func (Host) EnsureMachine(ctx context.Context, spec Machine) (MachineStatus, error) {
	if err := errors.Join(spec.validate(), network.ValidateRange(spec.Pods)); err != nil {
		return MachineStatus{}, err
	}
	unlockCluster, err := statefile.Share(ctx, spec.Cluster.dir())
	if errors.Is(err, fs.ErrNotExist) {
		return MachineStatus{}, ErrNetworkDown
	} else if err != nil {
		return MachineStatus{}, err
	}
	defer unlockCluster()
	hub, err := readyHub(spec)
	if err != nil {
		return MachineStatus{}, err
	}

	if _, err := os.Stat(spec.Cluster.machineRecordFile(spec.Name)); errors.Is(err, fs.ErrNotExist) && spec.Provisioned {
		return MachineStatus{Phase: Missing}, nil
	}
	dir := spec.Cluster.machineDir(spec.Name)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return MachineStatus{}, err
	}
	unlock, err := statefile.Lock(ctx, dir)
	if err != nil {
		return MachineStatus{}, err
	}
	defer unlock()

	m := &machine{spec: spec, hub: hub, container: spec.Cluster.machineContainer(spec.Name)}
	if err := m.loadRecord(ctx); err != nil {
		return MachineStatus{}, err
	}
	return m.ensure(ctx)
}

func readyHub(spec Machine) (network.Hub, error) {
	record, err := statefile.Read[clusterRecord](spec.Cluster.recordFile())
	if errors.Is(err, fs.ErrNotExist) {
		return network.Hub{}, ErrNetworkDown
	} else if err != nil {
		return network.Hub{}, err
	}
	hub := network.Hub{ID: spec.Cluster.ID, Subnet: record.Subnet}
	switch {
	case record.Owner != spec.ClusterOwner:
		return hub, notOwner(spec.Cluster.dir(), record.Owner)
	case spec.Pods.Overlaps(hub.Subnet.Prefix):
		return hub, fmt.Errorf("pod range %s overlaps the machines' subnet %s", spec.Pods, hub.Subnet)
	case !hub.Ready():
		return hub, ErrNetworkDown
	}
	return hub, nil
}

// machine is one pass over a machine whose lock is held.
type machine struct {
	spec      Machine
	hub       network.Hub
	container container.Container
	record    machineRecord
}

func (m *machine) port() network.Port {
	return network.Port{Hub: m.hub, Slot: m.record.Slot, Pods: m.record.Pods}
}

func (m *machine) disk() disk { return disk{m.container} }

func (m *machine) image() (nodeimage.Image, error) {
	return nodeimage.Open(m.spec.Cluster.Directory).Get(m.spec.Image)
}

func (m *machine) save() error {
	return statefile.Write(m.spec.Cluster.machineRecordFile(m.spec.Name), m.record)
}

func (m *machine) loadRecord(ctx context.Context) (err error) {
	m.record, err = statefile.Read[machineRecord](m.spec.Cluster.machineRecordFile(m.spec.Name))
	if err == nil {
		return m.record.checkOwner(m.spec.MachineRef)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	image, err := m.image()
	if err != nil {
		return err
	}
	m.record, err = register(ctx, m.spec, image.Layers)
	return err
}

func (m *machine) ensure(ctx context.Context) (MachineStatus, error) {
	// In this order, a success just before the end is never taken for a failure.
	finished := m.disk().cloudInitFinished()
	if err := m.noteBootstrap(); err != nil {
		return MachineStatus{}, err
	}
	process, state, err := m.container.Inspect()
	if err != nil {
		return MachineStatus{}, err
	}

	switch state {
	case container.Exited:
		return m.status(Stopped, m.container.ConsoleLog()), nil
	case container.Absent:
		finished = false
		if process, err = m.create(ctx); err != nil {
			return MachineStatus{}, err
		}
	}
	if err := m.connect(ctx, process, state != container.Running); err != nil {
		return MachineStatus{}, err
	}
	if state != container.Running {
		if err := m.start(ctx); err != nil {
			return MachineStatus{}, err
		}
	}
	// kubeadm needs the endpoint to lead to the machine that it runs on.
	if m.record.ControlPlane && (state != container.Running || m.record.BootstrappedAt.IsZero()) {
		if err := syncBalancer(ctx, m.spec.Cluster, m.hub); err != nil {
			return MachineStatus{}, err
		}
	}

	switch {
	case !m.record.BootstrappedAt.IsZero():
		return m.status(Running, m.disk().bootstrapLog()), nil
	case finished:
		status := m.status(BootstrapFailed, m.disk().bootstrapLog())
		status.Failure = bootlog.Failure(m.disk().bootstrapLogTail())
		return status, nil
	default:
		return m.status(Bootstrapping, m.disk().bootstrapLog()), nil
	}
}

func (m *machine) status(phase Phase, log string) MachineStatus {
	return MachineStatus{
		Phase:          phase,
		Address:        m.port().Address(),
		BootedAt:       m.record.BootedAt,
		BootstrappedAt: m.record.BootstrappedAt,
		Log:            log,
	}
}

func (m *machine) noteBootstrap() error {
	if !m.record.BootstrappedAt.IsZero() {
		return nil
	}
	at, succeeded := m.disk().bootstrappedAt()
	if !succeeded {
		return nil
	}
	m.record.BootstrappedAt = at
	return m.save()
}

func (m *machine) create(ctx context.Context) (container.Process, error) {
	// cloud-init does not resume, so a disk is worth keeping only once it is done.
	if m.record.BootstrappedAt.IsZero() {
		if err := m.formatDisk(ctx); err != nil {
			return container.Process{}, err
		}
	}
	return m.container.Create(ctx, machineSpec(m.spec, m.disk()), m.record.Layers)
}

func (m *machine) formatDisk(ctx context.Context) error {
	image, err := m.image()
	if err != nil {
		return err
	}
	userData, err := m.spec.BootstrapData(ctx)
	if err != nil {
		return err
	}
	if err := m.container.Remove(ctx); err != nil {
		return err
	}
	logr.FromContextOrDiscard(ctx).V(1).Info("Making the machine's disk")
	port := m.port()
	files, err := guest{
		name:     m.spec.Name,
		address:  port.Address(),
		gateway:  m.hub.Subnet.Hub(),
		pods:     port.Pods,
		ownPods:  port.PodRange(),
		userData: userData,
	}.files()
	if err != nil {
		return err
	}
	if err := m.disk().format(image, files); err != nil {
		return fmt.Errorf("make the machine's disk: %w", err)
	}
	return nil
}

// connect wires up a machine that is about to start, whose port may still lead
// to its predecessor, or a running one whose hub was made anew.
func (m *machine) connect(ctx context.Context, process container.Process, starting bool) error {
	if !starting {
		if connected, err := m.port().Connected(); connected || err != nil {
			return err
		}
	}
	if err := m.port().Connect(ctx, process.NetworkNamespace()); err != nil {
		return fmt.Errorf("connect the machine: %w", err)
	}
	return nil
}

func (m *machine) start(ctx context.Context) error {
	if m.record.BootstrappedAt.IsZero() {
		m.record.BootedAt = time.Now().UTC()
		if err := m.save(); err != nil {
			return err
		}
	}
	logr.FromContextOrDiscard(ctx).Info("Booting the machine", "address", m.port().Address().String())
	return m.container.Start(ctx)
}
