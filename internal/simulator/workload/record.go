package workload

import (
	"net/netip"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	simv1 "github.com/slipway-k8s/slipway/api/simulator/v1alpha1"
)

// Owner is the infrastructure object that a cluster or machine was made for.
type Owner struct {
	Ref clusterv1.ContractVersionedObjectReference `json:"ref"`
	UID types.UID                                  `json:"uid"`
}

// Identity says which cluster this is.
type Identity struct {
	Key types.NamespacedName `json:"key"`
	// ID is Slipway's, if Slipway made the cluster.
	ID    string `json:"id,omitempty"`
	Owner Owner  `json:"owner"`
}

// Machine is a machine that was powered on.
type Machine struct {
	Name         string `json:"name"`
	Owner        Owner  `json:"owner"`
	ControlPlane bool   `json:"controlPlane,omitempty"`
	// Version is the one that was asked for, and Kubelet the one that runs.
	Version   string     `json:"version"`
	Kubelet   string     `json:"kubelet"`
	Address   netip.Addr `json:"address"`
	StartedAt time.Time  `json:"startedAt"`
	// Hung says that it never booted, and never will.
	Hung bool `json:"hung,omitempty"`
	// IDScheme is that of its provider ID, if the provider insists on its own.
	IDScheme string `json:"idScheme,omitempty"`
}

// ProviderID is what ties the machine to its Node.
func (m Machine) ProviderID() string {
	if m.IDScheme != "" {
		return m.IDScheme + "://" + string(m.Owner.UID)
	}
	return "simulated:///" + string(m.Owner.UID)
}

// record is all that a cluster keeps besides its API objects.
type record struct {
	Identity
	Port     uint16             `json:"port"`
	Machines map[string]Machine `json:"machines"`
	// Members are etcd's, by node name. One outlives its machine unless it is removed.
	Members []string      `json:"members,omitempty"`
	Leader  string        `json:"leader,omitempty"`
	Faults  []simv1.Fault `json:"faults,omitempty"`
}

func (r *record) has(fault simv1.Fault) bool { return slices.Contains(r.Faults, fault) }

// runs reports whether a machine has booted and is not dead.
func (r *record) runs(name string) bool {
	machine, ok := r.Machines[name]
	return ok && !machine.Hung && !r.has(simv1.Fault{Kind: simv1.DeadNode, Machine: name})
}

func (r *record) livingMembers() []string {
	return slices.DeleteFunc(slices.Clone(r.Members), func(name string) bool { return !r.runs(name) })
}

func (r *record) hasQuorum() bool { return 2*len(r.livingMembers()) > len(r.Members) }

// answers reports whether the API server does.
func (r *record) answers() bool {
	return r.hasQuorum() && !r.has(simv1.Fault{Kind: simv1.Unreachable})
}

// leader is the member that was last made one, or else the oldest that lives.
func (r *record) leader() string {
	if living := r.livingMembers(); len(living) > 0 && !slices.Contains(living, r.Leader) {
		return living[0]
	}
	return r.Leader
}

// freeAddress is from a range that is set aside for tests. Nothing connects to it.
func (r *record) freeAddress() netip.Addr {
	taken := map[netip.Addr]bool{}
	for _, machine := range r.Machines {
		taken[machine.Address] = true
	}
	address := netip.AddrFrom4([4]byte{198, 18, 0, 1})
	for taken[address] {
		address = address.Next()
	}
	return address
}
