package addon

import (
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func (b *builder) network() {
	switch from := (block{"network", b.asked.Network.Addon}); {
	case b.asked.Network.IsCilium():
		b.cilium(from)
	case from.IsOn():
		b.calico(from)
	}
}

// spare is how many replicas a Deployment gets that wants two, each on a node of its own.
func (b *builder) spare() int32 {
	if cluster := &b.Revision.Cluster; spec.IsHosted(cluster) {
		return min(2, spec.FewestWorkers(cluster))
	}
	return min(2, *b.Revision.Cluster.ControlPlane.Replicas)
}

type ciliumValues struct {
	Cluster named `json:"cluster"`
	IPAM    struct {
		Mode string `json:"mode"`
	} `json:"ipam"`
	KubeProxyReplacement string `json:"kubeProxyReplacement"`
	Host                 string `json:"k8sServiceHost"`
	Port                 string `json:"k8sServicePort"`
	// Without these, its pods would not see changed values.
	RollOut  bool    `json:"rollOutCiliumPods"`
	Envoy    rollOut `json:"envoy"`
	Operator struct {
		rollOut
		Replicas int32 `json:"replicas"`
	} `json:"operator"`
	Hubble struct {
		Relay enabled `json:"relay"`
		UI    enabled `json:"ui"`
		Peers struct {
			Domain string `json:"clusterDomain"`
		} `json:"peerService"`
	} `json:"hubble"`
	L2        enabled    `json:"l2announcements"`
	BGP       enabled    `json:"bgpControlPlane"`
	RateLimit *rateLimit `json:"k8sClientRateLimit,omitempty"`
	ciliumOnTalos
}

type rollOut struct {
	RollOutPods bool `json:"rollOutPods"`
}

type rateLimit struct {
	QPS   int `json:"qps"`
	Burst int `json:"burst"`
}

func (b *builder) cilium(from block) {
	asked, bgp := &b.asked.Network, spec.BGPOf(b.Revision)
	announces := spec.AnnouncesServices(b.Revision) && len(b.Revision.Reserved.ServiceAddresses) > 0
	values := ciliumValues{
		KubeProxyReplacement: strconv.FormatBool(asked.ReplacesKubeProxy()), Host: b.Endpoint.Host, Port: strconv.Itoa(int(b.Endpoint.Port)),
		RollOut: true, Envoy: rollOut{true}, L2: enabled{announces && bgp == nil}, BGP: enabled{announces && bgp != nil},
	}
	// The chart pastes the name into YAML, where an ID such as 123456e789 would be a number.
	values.Cluster.Name = "c" + b.Revision.ID
	values.IPAM.Mode, values.Operator.RollOutPods, values.Operator.Replicas = "kubernetes", true, b.spare()
	hubble := enabled{ptr.Deref(asked.Hubble, false)}
	values.Hubble.Relay, values.Hubble.UI, values.Hubble.Peers.Domain = hubble, hubble, b.Revision.Cluster.Network.Domain
	if values.L2.Enabled {
		// Each Service's lease is renewed every few seconds.
		values.RateLimit = &rateLimit{QPS: 50, Burst: 100}
	}
	if spec.IsTalos(&b.Revision.Cluster) {
		values.suitTalos(b.Revision.Cluster.Talos)
	}
	b.release(from, v1.StageNetwork, site.Release{Name: "cilium", Component: "cilium", Values: values}, v1.AddonPods{Placement: v1.PlaceEarly})
	if announces {
		b.settings(from, "service-addresses", metav1.NamespaceSystem, b.announcements(bgp)...)
	}
}
