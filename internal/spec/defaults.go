package spec

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

const (
	defaultPods     = "10.244.0.0/16"
	defaultServices = "10.96.0.0/16"
)

// DefaultCluster returns a copy of a cluster's spec with the defaults of its
// machines and network filled in. The rest belong to the renderer's revision.
func DefaultCluster(given *v1.ManagedClusterSpec) v1.ManagedClusterSpec {
	cluster := *given.DeepCopy()
	cluster.Version = withoutV(cluster.Version)
	defaultMachines(&cluster.ControlPlane.Replicas, &cluster.ControlPlane.Size)
	for i := range cluster.NodeGroups {
		cluster.NodeGroups[i].Version = withoutV(cluster.NodeGroups[i].Version)
		defaultAutoscale(&cluster.NodeGroups[i])
		defaultMachines(&cluster.NodeGroups[i].Replicas, &cluster.NodeGroups[i].Size)
	}
	network := &cluster.Network
	network.Pods = cmp.Or(network.Pods, defaultPods)
	network.Services = cmp.Or(network.Services, defaultServices)
	network.Domain = cmp.Or(network.Domain, "cluster.local")
	return cluster
}

func defaultMachines(replicas **int32, size *v1.MachineSize) {
	*replicas = cmp.Or(*replicas, new(int32(1)))
	if size.Flavor != "" {
		return
	}
	size.CPU = cmp.Or(size.CPU, new(int32(2)))
	size.Memory = cmp.Or(size.Memory, "4Gi")
}

// DefaultImage returns an image's spec with every default filled in.
func DefaultImage(image v1.NodeImageSpec) v1.NodeImageSpec {
	image.Version = withoutV(image.Version)
	image.Arch = cmp.Or(image.Arch, "amd64")
	image.Bootstrap = cmp.Or(image.Bootstrap, "kubeadm")
	return image
}

// AllowedNamespaces lists the namespaces whose clusters may use a site.
func AllowedNamespaces(site *v1.SiteSpec) []string {
	if len(site.AllowedNamespaces) == 0 {
		return []string{metav1.NamespaceDefault}
	}
	return site.AllowedNamespaces
}

func withoutV(text string) string {
	if version, ok := ParseVersion(text); ok {
		return version.String()
	}
	return text
}
