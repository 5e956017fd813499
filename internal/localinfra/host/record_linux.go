package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-logr/logr"

	"github.com/slipway-k8s/slipway/internal/localinfra/container"
	"github.com/slipway-k8s/slipway/internal/localinfra/network"
	"github.com/slipway-k8s/slipway/internal/localinfra/statefile"
)

type machineRecord struct {
	Name         string       `json:"name"`
	Owner        Owner        `json:"owner"`
	ControlPlane bool         `json:"controlPlane,omitempty"`
	Slot         int          `json:"slot"`
	Pods         netip.Prefix `json:"pods"`
	// Layers are kept so that a restart finds the very files that the disk overlays.
	Layers         []string  `json:"layers"`
	BootedAt       time.Time `json:"bootedAt,omitzero"`
	BootstrappedAt time.Time `json:"bootstrappedAt,omitzero"`
	// Leaving keeps a machine that is being deleted out of the load balancer.
	Leaving bool `json:"leaving,omitempty"`
}

func (l Location) machineDir(name string) string { return filepath.Join(l.machinesDir(), name) }

func (l Location) machineRecordFile(name string) string {
	return filepath.Join(l.machineDir(name), "machine.json")
}

func (l Location) machineContainer(name string) container.Container {
	return container.Container{Group: l.containers(), ID: name, Bundle: l.machineDir(name)}
}

func (r machineRecord) checkOwner(ref MachineRef) error {
	restored := r.Owner.Name == ref.Owner.Name && ref.Provisioned
	if r.Owner != ref.Owner && !restored {
		return notOwner(ref.Cluster.machineDir(ref.Name), r.Owner)
	}
	return nil
}

// machineRecords returns the records of a cluster's machines, ordered by name.
func (l Location) machineRecords() ([]machineRecord, error) {
	entries, err := os.ReadDir(l.machinesDir())
	if err != nil {
		return nil, err
	}
	var records []machineRecord
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		record, err := statefile.Read[machineRecord](l.machineRecordFile(entry.Name()))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}

// Machines names a cluster's machines, running or not.
func Machines(cluster Location) (names []string, _ error) {
	if err := cluster.validate(); err != nil {
		return nil, err
	}
	records, err := cluster.machineRecords()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, record := range records {
		names = append(names, record.Name)
	}
	return names, err
}

// register gives a new machine the lowest free slot and writes its record.
func register(ctx context.Context, m Machine, layers []string) (machineRecord, error) {
	unlock, err := statefile.Lock(ctx, m.Cluster.machinesDir())
	if err != nil {
		return machineRecord{}, err
	}
	defer unlock()

	others, err := m.Cluster.machineRecords()
	if err != nil {
		return machineRecord{}, err
	}
	slot, err := freeSlot(others, m.Pods)
	if err != nil {
		return machineRecord{}, err
	}
	logr.FromContextOrDiscard(ctx).V(1).Info("Recording the machine", "slot", slot)
	record := machineRecord{Name: m.Name, Owner: m.Owner, ControlPlane: m.ControlPlane, Slot: slot, Pods: m.Pods, Layers: layers}
	return record, statefile.Write(m.Cluster.machineRecordFile(m.Name), record)
}

func freeSlot(machines []machineRecord, pods netip.Prefix) (int, error) {
	for slot := range network.Slots(pods) {
		if !slices.ContainsFunc(machines, func(r machineRecord) bool { return r.Slot == slot }) {
			return slot, nil
		}
	}
	return 0, fmt.Errorf("%w: with pod range %s it holds %d machines", ErrClusterFull, pods, network.Slots(pods))
}
