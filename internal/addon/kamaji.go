package addon

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// KamajiOperator is pinned beside its chart, whose makers publish it under only one version.
const KamajiOperator = "kamaji-operator"

type certManagerValues struct {
	CRDs enabled `json:"crds"`
}

type kamajiValues struct {
	Image struct {
		Tag        string `json:"tag"`
		PullPolicy string `json:"pullPolicy"`
	} `json:"image"`
	Telemetry struct {
		Disabled bool `json:"disabled"`
	} `json:"telemetry"`
	Etcd struct {
		Domain string `json:"clusterDomain"`
	} `json:"kamaji-etcd"`
}

// hosting lets the cluster run the control planes of others.
func (b *builder) hosting() {
	const certManager = "cert-manager"
	issuer := block{"certManager", b.asked.CertManager}
	if issuer.IsOn() {
		b.release(issuer, v1.StageSystem, site.Release{Name: certManager, Component: "cert-manager-chart", Namespace: certManager, Values: certManagerValues{enabled{true}}}, b.onWorkers())
	}
	from := block{"kamaji", b.asked.Kamaji}
	if !from.IsOn() {
		return
	}
	b.components = append(b.components, Component{Name: KamajiOperator, Field: from.field(), Unused: from.IsUnmanaged()})
	operator, _ := PinOf(b.Revision, KamajiOperator, b.Minor)
	var values kamajiValues
	values.Image.Tag, values.Image.PullPolicy = operator.Version, string(corev1.PullIfNotPresent)
	values.Telemetry.Disabled, values.Etcd.Domain = true, b.Revision.Cluster.Network.Domain
	// It comes with the user's own, since its etcd needs the storage classes.
	b.release(from, v1.StageUser, site.Release{Name: "kamaji", Component: "kamaji-chart", Namespace: "kamaji-system", Values: values}, b.onWorkers())

	objects := []any{corev1.Namespace{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}, ObjectMeta: metav1.ObjectMeta{Name: names.HostedNamespace}}}
	if spec.AnnouncesServices(b.Revision) {
		objects = append(objects, newObject("cilium.io/v2", "CiliumLoadBalancerIPPool", names.HostedNamespace, b.endpointPool()))
	}
	b.settings(from, names.HostedNamespace, metav1.NamespaceSystem, objects...)
}

// endpointPool has all of the subnet that the cluster's own pool has not, since pools may not overlap.
// It serves only Services that ask for their address, which the ledger has chosen.
func (b *builder) endpointPool() addressPool {
	pool := poolOf(spec.Without(spec.Addresses(b.Revision.Site.Networks[0].CIDR), spec.Addresses(b.Revision.Reserved.ServiceAddresses...)))
	pool.Services.MatchLabels = map[string]string{names.HostedEndpointLabel: "true"}
	return pool
}
