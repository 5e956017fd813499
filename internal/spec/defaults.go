package spec

import (
	"cmp"
	"slices"
	"strings"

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
	if IsHosted(&cluster) {
		cluster.ControlPlane.Replicas = cmp.Or(cluster.ControlPlane.Replicas, new(int32(2)))
	}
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
	image.Bootstrap = cmp.Or(image.Bootstrap, bootstrapOf(image.OS))
	if image.OS == v1.BootstrapTalos {
		image.Talos = v1.TalosImage{Version: withoutV(image.Talos.Version), Schematic: cmp.Or(image.Talos.Schematic, PlainSchematic)}
	}
	return image
}

func bootstrapOf(system string) string {
	if system == v1.BootstrapTalos {
		return v1.BootstrapTalos
	}
	return v1.BootstrapKubeadm
}

// AllowsNamespace reports whether a namespace's clusters may use a site.
func AllowsNamespace(site *v1.SiteSpec, namespace string) bool {
	return slices.Contains(site.AllowedNamespaces, namespace) ||
		len(site.AllowedNamespaces) == 0 && namespace == metav1.NamespaceDefault ||
		site.Magnum != nil && strings.HasPrefix(namespace, v1.MagnumNamespacePrefix)
}

// AllowsOverride reports whether a site leaves a field to its clusters.
func AllowsOverride(site *v1.SiteSpec, field string) bool {
	return slices.Contains(site.AllowedOverrides, field) || len(site.AllowedOverrides) == 0 && site.Magnum != nil
}

func withoutV(text string) string {
	if version, ok := ParseVersion(text); ok {
		return version.String()
	}
	return text
}
