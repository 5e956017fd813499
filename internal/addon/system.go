package addon

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

type approverValues struct {
	Names  string   `json:"providerRegex"`
	Ranges []string `json:"providerIpPrefixes,omitempty"`
	// Nodes' names are in no DNS.
	BypassDNS bool  `json:"bypassDnsResolution"`
	Replicas  int32 `json:"replicas"`
}

func (b *builder) certificates() {
	from := block{"csrApprover", b.asked.CSRApprover}
	if !from.IsOn() {
		return
	}
	// Any group's name passes, since the nodes of one that was taken out stay for a while.
	values := approverValues{Names: "^" + b.Name + names.AnyNodeSuffix + "$", BypassDNS: true, Replicas: 1}
	if b.Cloud != nil && len(b.Cloud.NodeRanges) > 0 {
		// The node that holds the API's address may list it.
		values.Ranges = spec.Prefixes(slices.Concat(b.Cloud.NodeRanges, []string{b.Revision.Reserved.Endpoint, b.Endpoint.Host})...)
	}
	b.release(from, v1.StageSystem, site.Release{Name: "csr-approver", Component: "kubelet-csr-approver-chart", Values: values}, v1.AddonPods{Placement: v1.PlaceAnywhere})
}

type metricsValues struct {
	Args []string `json:"args,omitempty"`
}

func (b *builder) metrics() {
	from := block{"metricsServer", b.asked.MetricsServer}
	if !from.IsOn() {
		return
	}
	var values metricsValues
	if !b.asked.SignsKubelets() {
		values.Args = []string{"--kubelet-insecure-tls"}
	}
	b.release(from, v1.StageSystem, site.Release{Name: "metrics-server", Component: "metrics-server-chart", Values: values}, v1.AddonPods{Placement: v1.PlaceAnywhere})
}

// onWorkers keeps pods off the control plane, unless no group would have them.
func (b *builder) onWorkers() v1.AddonPods {
	if slices.ContainsFunc(b.Revision.Cluster.NodeGroups, func(group v1.NodeGroup) bool { return len(group.Taints) == 0 }) {
		return v1.AddonPods{}
	}
	return v1.AddonPods{Placement: v1.PlaceAnywhere}
}

type traefikValues struct {
	Global struct {
		CheckNewVersion bool `json:"checkNewVersion"`
	} `json:"global"`
	Deployment struct {
		Replicas int32 `json:"replicas"`
	} `json:"deployment"`
}

type passthrough struct {
	EntryPoints []string   `json:"entryPoints"`
	Routes      []tcpRoute `json:"routes"`
	TLS         struct {
		Passthrough bool `json:"passthrough"`
	} `json:"tls"`
}

type tcpRoute struct {
	Match    string       `json:"match"`
	Services []tcpService `json:"services"`
}

type tcpService struct {
	Name string `json:"name"`
	Port int32  `json:"port"`
}

func (b *builder) ingress() {
	from := block{"ingress", b.asked.Ingress.Addon}
	if !from.IsOn() {
		return
	}
	var values traefikValues
	values.Deployment.Replicas = b.spare()
	b.release(from, v1.StageSystem, site.Release{Name: "traefik", Component: "traefik-chart", Namespace: "traefik", Values: values}, b.onWorkers())
	if host := b.asked.Ingress.APIHost; host != "" {
		route := passthrough{EntryPoints: []string{"websecure"}, Routes: []tcpRoute{{"HostSNI(`" + host + "`)", []tcpService{{"kubernetes", 443}}}}}
		route.TLS.Passthrough = true
		b.settings(from, "api-route", metav1.NamespaceDefault, newObject("traefik.io/v1alpha1", "IngressRouteTCP", "kubernetes-api", route))
	}
}
