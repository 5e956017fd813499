package kubevirt

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/kubevip"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const (
	mebibyte = 1 << 20

	defaultDisk = "40Gi"
	// The provider puts the machine's name before that of its volume.
	rootDisk    = "root"
	networkName = "default"
)

// Render implements site.Provider. The provider gives each node its ID, and finds it by the VM's name, which is its host name.
func (Provider) Render(revision *v1.ClusterRevisionSpec) site.Infrastructure {
	settings := revision.Site.KubeVirt
	rendered := site.Infrastructure{
		ZoneOf:              selectorOf(settings).ZoneOf(&revision.Cluster),
		MachineTemplateKind: infrastructure.WithKind("KubevirtMachineTemplate"),
		MachineSpec:         func(group string, size v1.MachineSize) any { return machineOf(revision, group, size) },
	}
	var cluster clusterSpec
	// The provider makes the Service even where nothing uses it.
	cluster.Service.Spec.Type = cmp.Or(settings.ServiceType, string(corev1.ServiceTypeClusterIP))
	cluster.Service.Metadata = metadata{Namespace: settings.Namespace, Labels: ownership(revision)}
	if settings.Server != "" {
		cluster.Secret.Name = names.Credentials(revision.ID)
	}
	if len(revision.Site.Networks) > 0 {
		cluster.ControlPlaneEndpoint = kubevip.Endpoint(revision)
		kubevip.Add(&rendered, revision)
	} else if spec.IsHosted(&revision.Cluster) {
		// Otherwise the provider would take the address of its own Service for the endpoint.
		rendered.ManagedBy = v1.ControlPlaneKamaji
	}
	rendered.Cluster = site.Object{Kind: infrastructure.WithKind("KubevirtCluster"), Spec: cluster}
	return rendered
}

func ownership(revision *v1.ClusterRevisionSpec) map[string]string {
	return map[string]string{v1.LabelClusterID: revision.ID}
}

func machineOf(revision *v1.ClusterRevisionSpec, group string, size v1.MachineSize) (machine machineSpec) {
	// The check logs in to each VM, which the manager may not reach. A node that joins says as much.
	machine.BootstrapCheck.Strategy = "none"
	machine.VM.Metadata = metadata{Namespace: revision.Site.KubeVirt.Namespace, Labels: ownership(revision)}

	root := dataVolume{Metadata: metadata{Name: rootDisk, Labels: ownership(revision)}}
	// Pulled by the node, an image comes through the host cluster's own mirrors, and is cached there.
	root.Spec.Source.Registry.URL, root.Spec.Source.Registry.PullMethod = "docker://"+withoutSpareTag(revision.Image.Ref), "node"
	root.Spec.Storage.Class = classOf(revision, group)
	root.Spec.Storage.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: *quantity(diskOf(size))}

	vm := &machine.VM.Spec
	vm.RunStrategy, vm.DataVolumes = "Always", []dataVolume{root}
	vm.Template.Metadata.Labels = ownership(revision)
	vm.Template.Metadata.Labels[v1.LabelNodeGroup] = group
	vm.Template.Spec = instanceOf(revision, group, size)
	vm.Template.Spec.Affinity = apartFrom(vm.Template.Metadata.Labels)
	return machine
}

func instanceOf(revision *v1.ClusterRevisionSpec, group string, size v1.MachineSize) instanceSpec {
	// Masqueraded, every node would have the same address, so the card is bridged.
	plug := network{Name: networkName, Pod: &struct{}{}}
	if networks := revision.Site.Networks; len(networks) > 0 {
		plug.Pod, plug.Multus.NetworkName = nil, networks[0].KubeVirt.Attachment
	}
	instance := instanceSpec{
		Architecture: revision.Image.Arch, NodeSelector: selectorOf(revision.Site.KubeVirt).For(&revision.Cluster, group),
		// When a host node is drained, the provider first drains the nodes on it.
		EvictionStrategy: "External",
		Networks:         []network{plug}, Volumes: []volume{{Name: rootDisk, DataVolume: named{rootDisk}}},
	}
	root := disk{Name: rootDisk}
	root.Disk.Bus = "virtio"
	domain := &instance.Domain
	domain.CPU.Cores, domain.Memory.Guest = *size.CPU, quantity(memoryOf(size)).String()
	domain.Devices.Disks, domain.Devices.Interfaces, domain.Devices.Multiqueue = []disk{root}, []card{{Name: networkName}}, true
	return instance
}

// apartFrom spreads a group over the host's nodes, as far as there are enough.
func apartFrom(members map[string]string) *corev1.Affinity {
	return &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{{
		Weight: 100, PodAffinityTerm: corev1.PodAffinityTerm{TopologyKey: corev1.LabelHostname, LabelSelector: &metav1.LabelSelector{MatchLabels: members}},
	}}}}
}

// splitRef returns what a ref has of REPOSITORY:TAG@DIGEST.
func splitRef(ref string) (repository, tag, digest string) {
	repository, digest, _ = strings.Cut(ref, "@")
	if i := strings.LastIndex(repository, ":"); i > strings.LastIndex(repository, "/") {
		repository, tag = repository[:i], repository[i+1:]
	}
	return repository, tag, digest
}

// withoutSpareTag drops a tag that stands beside a digest, where it is only evidence of the version.
func withoutSpareTag(ref string) string {
	if repository, _, digest := splitRef(ref); digest != "" {
		return repository + "@" + digest
	}
	return ref
}

func memoryOf(size v1.MachineSize) int64 { return spec.Units(size.Memory, mebibyte) * mebibyte }

func diskOf(size v1.MachineSize) int64 {
	return spec.Units(cmp.Or(size.Disk, defaultDisk), mebibyte) * mebibyte
}

func quantity(bytes int64) *resource.Quantity { return resource.NewQuantity(bytes, resource.BinarySI) }

func placementIn(overrides v1.SiteOverrides) *v1.KubeVirtPlacement {
	return cmp.Or(overrides.KubeVirt, &v1.KubeVirtPlacement{})
}

// classOf is empty for the host cluster's default.
func classOf(revision *v1.ClusterRevisionSpec, group string) string {
	cluster := &revision.Cluster
	return cmp.Or(placementIn(*spec.Overrides(cluster, group)).StorageClass, placementIn(cluster.SiteOverrides).StorageClass, revision.Site.KubeVirt.StorageClass)
}

func selectorOf(settings *v1.KubeVirtSite) site.Selector {
	return site.Selector{Field: "kubevirt.nodeSelector", Site: settings.NodeSelector, Of: func(overrides v1.SiteOverrides) map[string]string {
		return placementIn(overrides).NodeSelector
	}}
}
