package addon

import (
	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/egress"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

type calicoValues struct {
	Installation struct {
		Replicas int32 `json:"controlPlaneReplicas"`
		// Registry is for the pods that its operator makes.
		Registry       string `json:"registry,omitempty"`
		FlexVolumePath string `json:"flexVolumePath,omitempty"`
		Network        struct {
			Dataplane string       `json:"linuxDataplane,omitempty"`
			BGP       string       `json:"bgp"`
			Pools     []calicoPool `json:"ipPools"`
		} `json:"calicoNetwork"`
	} `json:"installation"`
	Goldmane enabled `json:"goldmane"`
	Whisker  enabled `json:"whisker"`
}

type calicoPool struct {
	CIDR          string `json:"cidr"`
	Encapsulation string `json:"encapsulation"`
}

func (b *builder) calico(from block) {
	const namespace = "tigera-operator"
	var values calicoValues
	installation := &values.Installation
	// VXLAN passes a cloud's filters, which drop packets with a pod's address.
	installation.Replicas, installation.Network.BGP, installation.Network.Pools = b.spare(), "Disabled", []calicoPool{{b.Revision.Cluster.Network.Pods, "VXLAN"}}
	if way := egress.Of(b.Revision); way.Mirror != "" {
		installation.Registry = way.Folder("quay.io") + "/"
	}
	if spec.IsTalos(&b.Revision.Cluster) {
		// Its /usr is read-only, and its kube-proxy uses nftables.
		installation.FlexVolumePath, installation.Network.Dataplane = "None", "Nftables"
	}
	definitions := from.beside()
	definitions.Version, definitions.Repository = from.Version, from.Repository
	b.release(definitions, v1.StageDefinitions, site.Release{Name: "calico-crds", Component: "calico-crds-chart", Namespace: namespace}, v1.AddonPods{})
	b.release(from, v1.StageNetwork, site.Release{Name: "calico", Component: "calico", Namespace: namespace, Values: values}, v1.AddonPods{Placement: v1.PlaceEarly})
}
