package host

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/go-logr/logr"

	"github.com/slipway-k8s/slipway/internal/localinfra/network"
	"github.com/slipway-k8s/slipway/internal/localinfra/statefile"
)

// DeleteMachine switches a machine off and removes it, in whatever state it is.
// It leaves another owner's machine alone and returns ErrNotOwner.
func (Host) DeleteMachine(ctx context.Context, ref MachineRef) error {
	if err := ref.validate(); err != nil {
		return err
	}
	dir := ref.Cluster.machineDir(ref.Name)
	unlockCluster, err := statefile.Share(ctx, ref.Cluster.dir())
	if err != nil {
		return ignoreNotExist(err)
	}
	defer unlockCluster()
	cluster, err := statefile.Read[clusterRecord](ref.Cluster.recordFile())
	if err != nil {
		return ignoreNotExist(err)
	}
	// If the directory was removed by hand, the machine may still run.
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	unlock, err := statefile.Lock(ctx, dir)
	if err != nil {
		return err
	}
	defer unlock()

	recordFile := ref.Cluster.machineRecordFile(ref.Name)
	record, err := statefile.Read[machineRecord](recordFile)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = ref.Cluster.machineContainer(ref.Name).Remove(ctx)
	case err == nil:
		err = retire(ctx, ref, record, network.Hub{ID: ref.Cluster.ID, Subnet: cluster.Subnet})
	}
	if err != nil {
		return err
	}
	logr.FromContextOrDiscard(ctx).V(1).Info("Removing the machine's directory")
	return removeRecordLast(recordFile)
}

func retire(ctx context.Context, ref MachineRef, record machineRecord, hub network.Hub) error {
	if err := record.checkOwner(ref); err != nil {
		return err
	}
	if record.ControlPlane && hub.Ready() {
		record.Leaving = true
		err := statefile.Write(ref.Cluster.machineRecordFile(ref.Name), record)
		if err == nil {
			err = syncBalancer(ctx, ref.Cluster, hub)
		}
		if err != nil {
			// Its health checks will find out, and a full disk must not block deletion.
			logr.FromContextOrDiscard(ctx).Error(err, "Could not take the machine out of the load balancer first")
		}
	}
	// Killing before unplugging lets clients see their connections close.
	if err := ref.Cluster.machineContainer(ref.Name).Remove(ctx); err != nil {
		return err
	}
	return network.Port{Hub: hub, Slot: record.Slot, Pods: record.Pods}.Disconnect()
}

func ignoreNotExist(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
