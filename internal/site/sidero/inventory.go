package sidero

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway-k8s/slipway/internal/site/hosts"
	"github.com/slipway-k8s/slipway/internal/site/kube"
)

// inventory is what is read of Sidero's objects, none of which has a namespace.
type inventory struct {
	servers      []server
	classes      []class
	environments []environment
	// A binding has its server's name.
	bindings []binding
}

type server struct {
	kube.Object
	Spec struct {
		EnvironmentRef corev1.ObjectReference
		Hardware       struct {
			Compute struct{ TotalThreadCount int32 }
			Memory  struct{ TotalSize string }
			Storage struct{ Devices []struct{ Size int64 } }
		}
	}
	Status struct {
		InUse, IsClean bool
		Power          string
		Conditions     kube.Conditions
	}
}

// class lists only servers that are accepted and not cordoned.
type class struct {
	kube.Object
	Spec   struct{ EnvironmentRef corev1.ObjectReference }
	Status struct{ ServersAvailable, ServersInUse []string }
}

type environment struct {
	kube.Object
	Spec   struct{ Kernel, Initrd struct{ URL string } }
	Status struct{ Conditions []asset }
}

type asset struct{ URL, Type, Status string }

type binding struct {
	kube.Object
	Spec   struct{ MetalMachineRef corev1.ObjectReference }
	Status struct{ Conditions kube.Conditions }
}

func (c *connection) inventory(ctx context.Context) (in inventory, _ error) {
	var errs [4]error
	in.servers, errs[0] = kube.List[server](ctx, c.Cluster, metal.WithResource("servers"), kube.Query{})
	in.classes, errs[1] = kube.List[class](ctx, c.Cluster, metal.WithResource("serverclasses"), kube.Query{})
	in.environments, errs[2] = kube.List[environment](ctx, c.Cluster, metal.WithResource("environments"), kube.Query{})
	in.bindings, errs[3] = kube.List[binding](ctx, c.Cluster, infrastructure.WithResource("serverbindings"), kube.Query{})
	return in, cmp.Or(errs[:]...)
}

func (in inventory) busy(s server) string {
	if _, isBound := kube.Find(in.bindings, s.Name); isBound || s.Status.InUse {
		return "in use"
	} else if !s.Status.IsClean {
		return "not yet wiped"
	}
	return ""
}

// machineIn is the name of the machine that has the server, if that is in a namespace.
func (b binding) machineIn(namespace string) string {
	if machine := b.Spec.MetalMachineRef; machine.Namespace == namespace {
		return machine.Name
	}
	return ""
}

func (c class) has(s server) bool {
	return slices.Contains(c.Status.ServersAvailable, s.Name) || slices.Contains(c.Status.ServersInUse, s.Name)
}

// environmentOf is the one that a server boots when it is taken from the class.
func (c class) environmentOf(s server) string {
	return cmp.Or(s.Spec.EnvironmentRef.Name, c.Spec.EnvironmentRef.Name, "default")
}

func (s server) hardware() hosts.Hardware {
	found := s.Spec.Hardware
	hardware := hosts.Hardware{CPU: found.Compute.TotalThreadCount}
	// Sidero's GB are gibibytes.
	if _, err := fmt.Sscanf(found.Memory.TotalSize, "%d GB", &hardware.Memory); err == nil {
		hardware.Memory <<= 30
	}
	for _, disk := range found.Storage.Devices {
		hardware.Disk = max(hardware.Disk, disk.Size)
	}
	return hardware
}

// missing returns the first of its files that Sidero has not downloaded, or "".
func (e environment) missing() string {
	for _, url := range []string{e.Spec.Kernel.URL, e.Spec.Initrd.URL} {
		if url != "" && !slices.Contains(e.Status.Conditions, asset{URL: url, Type: "Ready", Status: "True"}) {
			return url
		}
	}
	return ""
}
