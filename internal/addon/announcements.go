package addon

import (
	"go4.org/netipx"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/spec"
)

type addressPool struct {
	Blocks   []addressBlock       `json:"blocks"`
	Services metav1.LabelSelector `json:"serviceSelector,omitzero"`
}

func poolOf(addresses *netipx.IPSet) (pool addressPool) {
	for _, span := range addresses.Ranges() {
		pool.Blocks = append(pool.Blocks, addressBlock{span.From().String(), span.To().String()})
	}
	return pool
}

type addressBlock struct {
	Start string `json:"start"`
	Stop  string `json:"stop"`
}

type l2Policy struct {
	LoadBalancerIPs bool                 `json:"loadBalancerIPs"`
	NodeSelector    metav1.LabelSelector `json:"nodeSelector,omitzero"`
}

type bgpCluster struct {
	NodeSelector metav1.LabelSelector `json:"nodeSelector,omitzero"`
	Instances    []bgpInstance        `json:"bgpInstances"`
}

type bgpInstance struct {
	Name  string    `json:"name"`
	ASN   int64     `json:"localASN"`
	Peers []bgpPeer `json:"peers"`
}

type bgpPeer struct {
	Name    string `json:"name"`
	Address string `json:"peerAddress"`
	ASN     int64  `json:"peerASN"`
	Config  named  `json:"peerConfigRef"`
}

type bgpPeerConfig struct {
	GracefulRestart enabled     `json:"gracefulRestart"`
	Families        []bgpFamily `json:"families"`
}

type bgpFamily struct {
	AFI            string               `json:"afi"`
	SAFI           string               `json:"safi"`
	Advertisements metav1.LabelSelector `json:"advertisements"`
}

type bgpAdvertisements struct {
	Advertisements []bgpAdvertisement `json:"advertisements"`
}

type bgpAdvertisement struct {
	Type    string `json:"advertisementType"`
	Service struct {
		Addresses []string `json:"addresses"`
	} `json:"service"`
	Selector metav1.LabelSelector `json:"selector"`
}

// announcements has Cilium give Services the cluster's addresses, and make them known by ARP or to BGP peers.
func (b *builder) announcements(bgp *v1.BGP) []any {
	const name = "slipway"
	pool := poolOf(spec.Addresses(b.Revision.Reserved.ServiceAddresses...))
	objects := []any{newObject("cilium.io/v2", "CiliumLoadBalancerIPPool", name, pool)}
	nodes := metav1.LabelSelector{MatchLabels: b.asked.Network.NodeSelector}
	if bgp == nil {
		return append(objects, newObject("cilium.io/v2alpha1", "CiliumL2AnnouncementPolicy", name, l2Policy{true, nodes}))
	}

	if spec.IsEndpointRouted(b.Revision) {
		// A router takes one session from each address, and there kube-vip has it.
		nodes.MatchExpressions = []metav1.LabelSelectorRequirement{{Key: spec.ControlPlaneRole, Operator: metav1.LabelSelectorOpDoesNotExist}}
	}
	instance := bgpInstance{Name: name, ASN: bgp.ASN}
	for _, peer := range bgp.Peers {
		instance.Peers = append(instance.Peers, bgpPeer{Name: "peer-" + peer.Address, Address: peer.Address, ASN: peer.ASN, Config: named{name}})
	}
	// An advertisement without a selector is of no Service, so this one picks all that do not opt out.
	services := bgpAdvertisement{Type: "Service", Selector: metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
		{Key: "slipway.dev/announce", Operator: metav1.LabelSelectorOpNotIn, Values: []string{"false"}},
	}}}
	services.Service.Addresses = []string{"LoadBalancerIP"}
	advertisement := newObject("cilium.io/v2", "CiliumBGPAdvertisement", name, bgpAdvertisements{[]bgpAdvertisement{services}})
	advertisement.Metadata.Labels = map[string]string{"slipway.dev/advertisement": "services"}
	return append(objects, advertisement,
		newObject("cilium.io/v2", "CiliumBGPPeerConfig", name, bgpPeerConfig{
			GracefulRestart: enabled{true}, Families: []bgpFamily{{"ipv4", "unicast", metav1.LabelSelector{MatchLabels: advertisement.Metadata.Labels}}},
		}),
		newObject("cilium.io/v2", "CiliumBGPClusterConfig", name, bgpCluster{nodes, []bgpInstance{instance}}))
}
