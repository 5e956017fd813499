package proxmox_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/proxmox"
	"github.com/slipway-k8s/slipway/internal/site/proxmox/proxmoxtest"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/internal/versions"
)

var provider proxmox.Provider

func sampleSite() *v1.Site {
	return &v1.Site{ObjectMeta: metav1.ObjectMeta{Name: "pve"}, Spec: v1.SiteSpec{
		Proxmox: &v1.ProxmoxSite{
			URL: "https://127.0.0.1:8006", Nodes: []string{"pve1", "pve2", "pve3"}, Storage: "ceph", ProxmoxNetwork: v1.ProxmoxNetwork{Bridge: "vmbr0"},
		},
		Credentials: "pve", WorkloadCredentials: "pve-workloads",
		Networks: []v1.SiteNetwork{{
			Name: "lab", CIDR: "192.0.2.0/24", Gateway: "192.0.2.1", DNS: []string{"192.0.2.2"},
			EndpointAddresses: []string{"192.0.2.10-192.0.2.19"}, NodeAddresses: []string{"192.0.2.20-192.0.2.199"}, ServiceAddresses: []string{"192.0.2.200-192.0.2.250"},
		}},
	}}
}

func sampleImage(version string) *v1.NodeImage {
	return &v1.NodeImage{
		ObjectMeta: metav1.ObjectMeta{Name: "v" + version},
		Spec:       v1.NodeImageSpec{Site: "pve", Ref: "ubuntu-2404-kube-v" + version, Version: version, OS: "ubuntu"},
	}
}

// sampleCluster peaks at 4 + 3 machines.
func sampleCluster(name string) *v1.ManagedCluster {
	return &v1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}, Spec: v1.ManagedClusterSpec{
		Site: "pve", Version: "1.34", ControlPlane: v1.ControlPlane{Replicas: new(int32(3))},
		NodeGroups: []v1.NodeGroup{{Name: "web", Replicas: new(int32(2))}},
	}}
}

// lab is a set of documents, what a manager holds, and a Proxmox if the test needs one.
type lab struct {
	t       testing.TB
	server  *proxmoxtest.Server
	secret  site.Credentials
	held    review.Held
	site    *v1.Site
	image   *v1.NodeImage
	cluster *v1.ManagedCluster
	// web is the cluster's node group.
	web  *v1.NodeGroup
	more []spec.Object
}

func offlineLab(t testing.TB) *lab {
	l := &lab{t: t, site: sampleSite(), image: sampleImage("1.34.3"), cluster: sampleCluster("prod"), held: review.Held{
		Running: map[v1.ObjectRef]*v1.ClusterRevisionSpec{}, Reserved: map[v1.ObjectRef]v1.Reservation{}, Machines: map[v1.ObjectRef][]explain.Machine{},
	}}
	l.web = &l.cluster.Spec.NodeGroups[0]
	return l
}

func newLab(t testing.TB) *lab {
	l := offlineLab(t)
	l.server = proxmoxtest.New(t)
	l.site.Spec.Proxmox.URL, l.secret = l.server.URL, l.server.Credentials()
	return l
}

func (l *lab) readSecret(context.Context, string) (site.Credentials, error) {
	if l.secret == nil {
		return nil, site.ErrNoSecret
	}
	return l.secret, nil
}

func (l *lab) connect() site.Connection {
	return provider.Connect(site.Providers{provider}.Login(l.site, l.readSecret))
}

// review judges the documents as a plan does, or without a Proxmox as "validate" does.
func (l *lab) review(ctx context.Context) *review.Result {
	set := &spec.Set{}
	for _, object := range append([]spec.Object{l.site, l.image, l.cluster}, l.more...) {
		set.Add(object)
	}
	result := review.Documents(set, review.Options{
		Providers: site.Providers{provider}, Held: l.held, Secret: l.readSecret,
		Catalogue: func() (*versions.Catalogue, error) { return versions.Builtin(), nil },
	})
	if l.server != nil {
		result.Check(ctx)
	}
	return result
}

func (l *lab) findings() finding.List { return l.review(l.t.Context()).Findings }

// start takes the cluster to run as it resolves.
func (l *lab) start() review.Cluster {
	l.t.Helper()
	result := l.review(l.t.Context())
	require.Empty(l.t, sentences(result.Findings.Errors()))
	cluster, ref := result.Clusters[0], spec.Ref(l.cluster)
	l.held.Running[ref], l.held.Reserved[ref] = cluster.Revision, cluster.Revision.Reserved
	return cluster
}

var sentences = sitetest.Sentences

// requireFindings also wants none to show the secret.
func requireFindings(t testing.TB, findings finding.List, want ...string) {
	t.Helper()
	sitetest.RequireFindings(t, findings, want...)
	require.NotContains(t, sentences(findings), proxmoxtest.Secret)
}
