package libvirt

import (
	"cmp"
	"path"

	"k8s.io/apimachinery/pkg/runtime/schema"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/kubevip"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const (
	mebibyte = 1 << 20
	gibibyte = 1 << 30

	defaultDisk = "40Gi"
	// hostName is the domain's, which the provider puts in its metadata.
	hostName = "{{ local_hostname }}"
)

var infrastructure = schema.GroupVersion{Group: "infrastructure.cluster.x-k8s.io", Version: "v1beta2"}

type machineSpec struct {
	BackingImagePath   string `json:"backingImagePath"`
	BackingImageFormat string `json:"backingImageFormat"`
	CPU                int32  `json:"cpu"`
	MemoryMiB          int64  `json:"memory"`
	DiskGiB            int64  `json:"diskSize"`
	Network            string `json:"network"`
	StoragePool        string `json:"storagePool"`
}

// Render implements site.Provider.
func (Provider) Render(revision *v1.ClusterRevisionSpec) site.Infrastructure {
	rendered := site.Infrastructure{
		Cluster: site.Object{Kind: infrastructure.WithKind("LibvirtCluster")}, Endpoint: kubevip.Endpoint(revision),
		MachineTemplateKind: infrastructure.WithKind("LibvirtMachineTemplate"),
		MachineSpec:         func(group string, size v1.MachineSize) any { return machineOf(revision, group, size) },
		Registration: bootstrapv1.NodeRegistrationOptions{
			Name: hostName, KubeletExtraArgs: []bootstrapv1.Arg{{Name: "provider-id", Value: new("libvirt:///" + hostName)}},
		},
	}
	kubevip.Add(&rendered, revision)
	return rendered
}

func machineOf(revision *v1.ClusterRevisionSpec, group string, size v1.MachineSize) machineSpec {
	settings, cluster := revision.Site.Libvirt, &revision.Cluster
	return machineSpec{
		BackingImagePath: revision.Image.Ref, BackingImageFormat: formatOf(revision.Image.Ref),
		CPU: *size.CPU, MemoryMiB: spec.Units(size.Memory, mebibyte), DiskGiB: spec.Units(cmp.Or(size.Disk, defaultDisk), gibibyte),
		Network:     networkOf(settings, revision.Site.Networks[0]),
		StoragePool: cmp.Or(poolIn(*spec.Overrides(cluster, group)), poolIn(cluster.SiteOverrides), settings.StoragePool),
	}
}

// machineIn is machineOf at the group's own size.
func machineIn(revision *v1.ClusterRevisionSpec, group string) machineSpec {
	_, size := spec.Machines(&revision.Cluster, group)
	return machineOf(revision, group, *size)
}

// formatOf goes by the name, since rendering asks nothing. The checks hold the file to it.
func formatOf(ref string) string {
	if path.Ext(ref) == ".raw" {
		return string(site.Raw)
	}
	return string(site.Qcow2)
}

func poolIn(overrides v1.SiteOverrides) string {
	return cmp.Or(overrides.Libvirt, &v1.LibvirtPlacement{}).StoragePool
}

func networkOf(settings *v1.LibvirtSite, network v1.SiteNetwork) string {
	return cmp.Or(cmp.Or(network.Libvirt, &v1.LibvirtNetwork{}).Network, settings.Network)
}
