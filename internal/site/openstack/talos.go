package openstack

import (
	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// talosAPI opens Talos's own port, which lets in only those with a certificate.
var talosAPI = groupRule{Name: "Talos API", Direction: "ingress", EtherType: "IPv4", Protocol: "tcp", First: 50000, Last: 50000, Remote: "0.0.0.0/0"}

// ValidateTalos implements site.TalosProvider.
func (Provider) ValidateTalos(r finding.Report, revision *v1.ClusterRevisionSpec) {
	const reach = "Talos's provider calls each control-plane machine at its own address"
	switch settings := settingsOf(&revision.Site, &revision.Cluster); {
	case settings.Network == "":
		r.Field("openstack.network").Error(reach+", and the manager has no way into a network that the cluster makes for itself", "name a network that the manager is routed to")
	case isProxied(settings):
		r.Field("openstack.apiProxy").Error(reach+", and the proxy carries only the Kubernetes API", "switch it off, on a network that the manager is routed to")
	}
	refused := map[string]bool{}
	for _, group := range spec.Groups(&revision.Cluster) {
		for _, volume := range volumesOf(shapeIn(revision, group).OpenStackMachines) {
			if _, isMounted := mounts[volume.key]; isMounted && !refused[volume.key] {
				refused[volume.key] = true
				r.Field("openstack").Field(volume.key).Error("a script mounts this volume, and Talos runs none", "do without it, also in the Site, and use a larger bootVolume")
			}
		}
	}
}

// Talos implements site.TalosProvider. OpenStack's controller would look for a
// server of the node's name, which a control-plane machine's is not.
func (Provider) Talos(*v1.ClusterRevisionSpec) site.Talos {
	return site.Talos{NamesNodes: true, OwnMachineNames: true}
}
