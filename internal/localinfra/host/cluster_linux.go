package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"

	"github.com/go-logr/logr"

	"github.com/slipway-k8s/slipway/internal/localinfra/container"
	"github.com/slipway-k8s/slipway/internal/localinfra/network"
	"github.com/slipway-k8s/slipway/internal/localinfra/statefile"
)

// Directories double as locks, taken in this order: the cluster's (exclusively
// only to delete it), one machine's, then either machinesDir, to change the
// cluster's record or hand out a slot, or balancerDir.

func (l Location) dir() string                 { return filepath.Join(l.Directory, "clusters", l.ID) }
func (l Location) recordFile() string          { return filepath.Join(l.dir(), "cluster.json") }
func (l Location) machinesDir() string         { return filepath.Join(l.dir(), "machines") }
func (l Location) balancerDir() string         { return filepath.Join(l.dir(), "balancer") }
func (l Location) containers() container.Group { return container.Group("slipway-" + l.ID) }

type clusterRecord struct {
	Owner  Owner          `json:"owner"`
	Subnet network.Subnet `json:"subnet,omitzero"`
	// Egress is true for as long as firewall rules may exist.
	Egress bool `json:"egress,omitempty"`
}

func (r clusterRecord) checkOwner(c Cluster) error {
	restored := r.Owner.Name == c.Owner.Name && r.Subnet.IsValid() && r.Subnet.Hub() == c.Endpoint
	if r.Owner != c.Owner && !restored {
		return notOwner(c.dir(), r.Owner)
	}
	return nil
}

func notOwner(dir string, owner Owner) error {
	return fmt.Errorf("%s %w, %s with UID %s", dir, ErrNotOwner, owner.Name, owner.UID)
}

// EnsureCluster makes or repairs a cluster's network and load balancer, and
// returns the API endpoint.
func (Host) EnsureCluster(ctx context.Context, c Cluster) (netip.AddrPort, error) {
	if err := errors.Join(c.validate(), network.ValidateRange(c.CIDR)); err != nil {
		return netip.AddrPort{}, err
	}
	if err := makeDirs(c.Location); err != nil {
		return netip.AddrPort{}, err
	}
	unlock, err := statefile.Share(ctx, c.dir())
	if err != nil {
		return netip.AddrPort{}, err
	}
	defer unlock()

	hub, err := ensureNetwork(ctx, c)
	if err != nil {
		return netip.AddrPort{}, err
	}
	// Trouble with egress must not keep the API unreachable.
	if err := errors.Join(ensureEgress(ctx, c, hub), syncBalancer(ctx, c.Location, hub)); err != nil {
		return netip.AddrPort{}, err
	}
	return netip.AddrPortFrom(hub.Subnet.Hub(), apiPort), nil
}

func makeDirs(l Location) error {
	// Others may list the site's images, but disks hold the cluster's keys.
	if err := os.MkdirAll(filepath.Dir(l.dir()), 0o755); err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(l.machinesDir(), 0o700), os.MkdirAll(l.balancerDir(), 0o700))
}

func ensureNetwork(ctx context.Context, c Cluster) (network.Hub, error) {
	unlock, err := statefile.Lock(ctx, c.machinesDir())
	if err != nil {
		return network.Hub{}, err
	}
	defer unlock()

	stored, err := statefile.Read[clusterRecord](c.recordFile())
	if err == nil {
		err = stored.checkOwner(c)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return network.Hub{}, err
	}

	wanted := stored.Subnet
	if c.Endpoint.IsValid() {
		wanted = network.SubnetOf(c.Endpoint)
	}
	subnet, err := network.HostLedger().Claim(ctx, c.dir(), c.CIDR, wanted)
	if err != nil {
		return network.Hub{}, fmt.Errorf("claim a subnet: %w", err)
	}
	if c.Endpoint.IsValid() && c.Endpoint != subnet.Hub() {
		return network.Hub{}, fmt.Errorf("the endpoint is %s, but this cluster's load balancer can only be at %s", c.Endpoint, subnet.Hub())
	}
	if record := (clusterRecord{Owner: c.Owner, Subnet: subnet, Egress: stored.Egress || c.Egress}); record != stored {
		logr.FromContextOrDiscard(ctx).V(1).Info("Recording the cluster", "subnet", subnet.String())
		if err := statefile.Write(c.recordFile(), record); err != nil {
			return network.Hub{}, err
		}
	}
	hub := network.Hub{ID: c.ID, Subnet: subnet}
	return hub, hub.Ensure(ctx)
}

func ensureEgress(ctx context.Context, c Cluster, hub network.Hub) error {
	unlock, err := statefile.Lock(ctx, c.machinesDir())
	if err != nil {
		return err
	}
	defer unlock()

	if c.Egress {
		if err := hub.OpenEgress(ctx); err != nil {
			return fmt.Errorf("open egress: %w", err)
		}
		return nil
	}
	record, err := statefile.Read[clusterRecord](c.recordFile())
	if err != nil || !record.Egress {
		return err
	}
	if err := hub.CloseEgress(ctx); err != nil {
		return fmt.Errorf("close egress: %w", err)
	}
	record.Egress = false
	return statefile.Write(c.recordFile(), record)
}

// DeleteCluster removes all that a cluster has on the host, its machines
// included. It leaves another owner's cluster alone and returns ErrNotOwner.
func (Host) DeleteCluster(ctx context.Context, c Cluster) error {
	if err := c.validate(); err != nil {
		return err
	}
	// Even if its directory was removed by hand, the cluster may still run.
	unlock, err := statefile.Lock(ctx, c.dir())
	if err == nil {
		defer unlock()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	record, err := statefile.Read[clusterRecord](c.recordFile())
	if err == nil {
		err = record.checkOwner(c)
	} else if errors.Is(err, fs.ErrNotExist) {
		record.Egress, err = c.Egress && c.Endpoint.IsValid(), nil
	}
	if err != nil {
		return err
	}

	ledger := network.HostLedger()
	if namesake, err := ledger.HasNamesake(c.dir()); err != nil {
		return err
	} else if !namesake {
		if err := tearDown(ctx, c.Location, record.Egress); err != nil {
			return err
		}
	}
	logr.FromContextOrDiscard(ctx).V(1).Info("Removing the cluster's directory")
	if err := ledger.Release(ctx, c.dir()); err != nil {
		return err
	}
	return removeRecordLast(c.recordFile())
}

// tearDown removes everything that is named after the cluster's ID.
func tearDown(ctx context.Context, l Location, egress bool) error {
	if err := l.containers().RemoveAll(ctx); err != nil {
		return err
	}
	hub := network.Hub{ID: l.ID}
	if egress {
		if err := hub.CloseEgress(ctx); err != nil {
			return fmt.Errorf("close egress: %w", err)
		}
	}
	return hub.Remove(ctx)
}

// removeRecordLast removes a record's directory such that, if interrupted,
// what remains still has its owner.
func removeRecordLast(record string) error {
	dir := filepath.Dir(record)
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if entry.Name() != filepath.Base(record) {
			if err := os.RemoveAll(filepath.Join(dir, entry.Name())); err != nil {
				return err
			}
		}
	}
	return os.RemoveAll(dir)
}
