// Package host runs local clusters on this Linux host: a private network, an
// API load balancer and machines, all of which outlive the calling process.
//
// Everything known about a cluster is in its directory:
//
//	SITE/clusters/ID/cluster.json     owner, subnet and egress
//	SITE/clusters/ID/balancer/        haproxy's runc bundle
//	SITE/clusters/ID/machines/NAME/   machine.json, runc bundle and disk
//
// A record is written before the things it describes are made, and removed
// after they are gone. Every operation may therefore be killed at any point
// and be finished by running it, or the deletion, again.
package host

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"path"
	"regexp"
	"time"

	"github.com/slipway-k8s/slipway/internal/localinfra/network"
)

const (
	// MaxMachines is how many machines a cluster has addresses for, counting
	// those that a rollout adds. A pod range narrower than a /16 allows fewer:
	// one for each /24 in it.
	MaxMachines = network.MaxSlots

	apiPort = 6443
)

var (
	// ErrNotOwner means that the name or ID is taken by something else's.
	ErrNotOwner = errors.New("belongs to another owner")
	// ErrNetworkDown means that EnsureCluster has to run first.
	ErrNetworkDown = errors.New("the cluster's network is not up")
	// ErrClusterFull means that no address or pod range is left for a machine.
	ErrClusterFull = errors.New("the cluster is full")

	idPattern   = regexp.MustCompile(`^[a-z0-9]{10}$`)
	namePattern = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`)
)

// Host is the computer that this process runs on. Its methods need Linux and
// root, and may be called from several goroutines and processes at once.
type Host struct{}

// Check is the function Check.
func (Host) Check(ctx context.Context, needs Needs) []Problem { return Check(ctx, needs) }

// Owner identifies the API object that a cluster or machine was made for.
type Owner struct {
	// Name is NAMESPACE/NAME.
	Name string `json:"name"`
	UID  string `json:"uid"`
}

// Location says where to find a cluster.
type Location struct {
	// Directory is the site's.
	Directory string
	ID        string
}

func (l Location) validate() error {
	if !path.IsAbs(l.Directory) {
		return fmt.Errorf("directory %q is not an absolute path", l.Directory)
	}
	if !idPattern.MatchString(l.ID) {
		return fmt.Errorf("cluster ID %q is not ten lower-case letters and digits", l.ID)
	}
	return nil
}

// Cluster describes a cluster's network.
type Cluster struct {
	Location
	Owner Owner
	// CIDR is the range from which the cluster's /24 is taken.
	CIDR   netip.Prefix
	Egress bool
	// Endpoint is the API address given out earlier, if any. It is kept, and
	// shows that an owner with a new UID is the old one, restored from a backup.
	Endpoint netip.Addr
}

// MachineRef says where to find a machine, and who is asking.
type MachineRef struct {
	Cluster Location
	// Name is the machine's host name.
	Name  string
	Owner Owner
	// Provisioned says that the machine once became a node. It is then never
	// made afresh, and an owner with a new UID is taken to be a restored one.
	Provisioned bool
}

func (r MachineRef) validate() error {
	if !namePattern.MatchString(r.Name) {
		return fmt.Errorf("machine name %q is not a host name of lower-case letters, digits and hyphens", r.Name)
	}
	return r.Cluster.validate()
}

// Machine describes a machine.
type Machine struct {
	MachineRef
	// ClusterOwner must be the owner of the cluster that it joins.
	ClusterOwner Owner
	ControlPlane bool
	// Image is the ref of a node image in the site's directory.
	Image string
	// CPU, in cores, and Memory, in bytes, are limits. Zero sets none.
	CPU    int
	Memory int64
	// Pods is the cluster's pod range.
	Pods netip.Prefix
	// BootstrapData returns cloud-init's user-data. It is called only when a
	// disk is made.
	BootstrapData func(context.Context) ([]byte, error)
}

// Phase is the state of a machine.
type Phase string

// The phases of a machine. The last three are final.
const (
	Bootstrapping   Phase = "Bootstrapping"
	Running         Phase = "Running"
	BootstrapFailed Phase = "BootstrapFailed"
	Stopped         Phase = "Stopped"
	// Missing is a provisioned machine whose directory is gone.
	Missing Phase = "Missing"
)

// MachineStatus is what was found of a machine.
type MachineStatus struct {
	Phase Phase
	// Failure is one line, free of secrets, on why bootstrap failed.
	Failure string
	Address netip.Addr
	// BootedAt and BootstrappedAt are zero until that has happened.
	BootedAt, BootstrappedAt time.Time
	// Log is the path of the log that best explains the phase.
	Log string
}
