package workload

import (
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"

	simv1 "github.com/slipway-k8s/slipway/api/simulator/v1alpha1"
	"github.com/slipway-k8s/slipway/internal/simulator/store"
)

// ErrNoAPIServer means that a machine has nothing to join yet.
var ErrNoAPIServer = errors.New("the cluster's API server does not answer")

// Order asks for a machine.
type Order struct {
	Name         string
	Owner        Owner
	Group        string
	ControlPlane bool
	// Version is Kubernetes', with its leading v.
	Version string
	// Labels and Taints are what the kubelet registers with.
	Labels map[string]string
	Taints []corev1.Taint
	// IDScheme is that of its provider ID, if the provider insists on its own.
	IDScheme string
}

// Boot powers a machine on, unless it is on, and makes it a node. The faults of
// this moment decide its fate for good.
func (c *Cluster) Boot(order Order) (Machine, error) {
	if _, err := version.ParseSemantic(order.Version); err != nil {
		return Machine{}, fmt.Errorf("machine %s has no usable version; set its spec.version: %w", order.Name, err)
	}
	err := c.change(func(tx *store.Tx, r *record) error {
		if _, on := r.Machines[order.Name]; on {
			return nil
		}
		machine, first := r.newMachine(order), order.ControlPlane && len(r.Members) == 0
		if !machine.Hung && !first && !r.answers() {
			return ErrNoAPIServer
		}
		r.Machines[machine.Name] = machine
		if machine.Hung {
			return nil
		}
		objects := []store.Object{newNode(machine, order)}
		if first {
			objects = append(initialObjects(r.Key.Name, machine.Version), objects...)
		}
		if machine.ControlPlane {
			r.Members = append(r.Members, machine.Name)
			objects = append(objects, staticPods(machine)...)
		}
		return putAll(tx, objects...)
	})
	machine, _ := c.Machine(order.Name)
	return machine, err
}

func (r *record) newMachine(order Order) Machine {
	machine := Machine{
		Name: order.Name, Owner: order.Owner, IDScheme: order.IDScheme, ControlPlane: order.ControlPlane,
		Version: order.Version, Kubelet: order.Version, Address: r.freeAddress(), StartedAt: time.Now(),
	}
	for _, fault := range r.Faults {
		switch {
		case fault.Group != "" && fault.Group != order.Group:
		case fault.Kind == simv1.NeverBoots:
			machine.Hung = true
		case fault.Kind == simv1.WrongKubelet:
			machine.Kubelet = "v" + fault.Kubelet
		}
	}
	return machine
}

// Destroy removes a machine. As on real ones, its Node and its etcd member stay
// until Cluster API removes them.
func (c *Cluster) Destroy(name string) error {
	return c.change(func(tx *store.Tx, r *record) error {
		wasRunning := r.runs(name)
		delete(r.Machines, name)
		if !wasRunning {
			return nil
		}
		return setAlive(tx, name, false)
	})
}

// BootLog returns what the machine wrote to its console.
func (m Machine) BootLog() []string {
	lines := []string{"[simulated] " + m.Name + ": powered on at " + m.StartedAt.UTC().Format(time.RFC3339)}
	if m.Hung {
		return append(lines,
			"[simulated] ALERT! The root disk does not exist. Dropping to a shell.",
			"[simulated] error: the boot stopped before cloud-init, because of the fault never-boots")
	}
	return append(lines,
		"[simulated] cloud-init: the address is "+m.Address.String(),
		"[simulated] kubeadm: kubelet "+m.Kubelet+" has registered the node")
}
