package review_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/local"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// fakeProvider has the local site's rules, and records its checks in place of running them.
type fakeProvider struct {
	local.Provider
	lock    sync.Mutex
	calls   []string
	failing bool
}

func (p *fakeProvider) Connect(site.Login) site.Connection { return p }

func (p *fakeProvider) CheckSite(_ context.Context, r finding.Report, site *v1.SiteSpec) {
	p.check(r, "site "+site.Local.CIDR)
}

func (p *fakeProvider) CheckImage(_ context.Context, r finding.Report, _ *v1.SiteSpec, image v1.NodeImageSpec) {
	p.check(r, "image "+image.Ref)
}

func (p *fakeProvider) check(r finding.Report, what string) {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.calls = append(p.calls, what)
	if p.failing {
		r.Error(what+" is down", "mend it")
	}
}

// manager is what documents are reviewed against.
type manager struct {
	review.Options
	provider *fakeProvider
}

func holding(objects ...spec.Object) *manager {
	m := &manager{provider: &fakeProvider{}}
	m.Providers = site.Providers{m.provider}
	m.Held.Stack.BuiltIn = "v1.14.2"
	m.Held.Machines = map[v1.ObjectRef][]explain.Machine{}
	m.Held.Running = map[v1.ObjectRef]*v1.ClusterRevisionSpec{}
	for _, object := range objects {
		switch object := object.(type) {
		case *v1.Site:
			m.Held.Sites = append(m.Held.Sites, *object)
		case *v1.ClusterTemplate:
			m.Held.Templates = append(m.Held.Templates, *object)
		case *v1.NodeImage:
			m.Held.Images = append(m.Held.Images, *object)
		}
	}
	return m
}

// running returns a manager whose cluster demo runs 1.34.3.
func running(t *testing.T) *manager {
	t.Helper()
	return holding(newSite("here"), newImage("first", "1.34.3")).start(t, newCluster("1.34"))
}

// start takes a cluster to run as it resolves, with one node in each group.
func (m *manager) start(t *testing.T, cluster *v1.ManagedCluster) *manager {
	t.Helper()
	ref, revision := spec.Ref(cluster), accepted(t, m.review(cluster)).Revision
	m.Held.Running[ref], m.Held.Machines[ref] = revision, nil
	for _, group := range spec.Groups(&revision.Cluster) {
		m.Held.Machines[ref] = append(m.Held.Machines[ref], explain.Machine{
			Name: group + "-1", Node: group + "-1", Group: group, Phase: explain.Ready, Version: revision.ImageOf(group).Spec.Version,
		})
	}
	return m
}

func (m *manager) review(objects ...spec.Object) *review.Result {
	set := &spec.Set{}
	for _, object := range objects {
		set.Add(object)
	}
	return review.Documents(set, m.Options)
}

func newSite(name string, namespaces ...string) *v1.Site {
	return &v1.Site{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: v1.SiteSpec{Local: &v1.LocalSite{}, AllowedNamespaces: namespaces}}
}

func newImage(name, version string) *v1.NodeImage {
	return &v1.NodeImage{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: v1.NodeImageSpec{Site: "here", Ref: name, Version: version, OS: "debian"}}
}

func newCluster(version string) *v1.ManagedCluster {
	return &v1.ManagedCluster{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "demo"},
		Spec:       v1.ManagedClusterSpec{Site: "here", Version: version, NodeGroups: []v1.NodeGroup{{Name: "web"}}},
	}
}

func accepted(t *testing.T, result *review.Result) review.Cluster {
	t.Helper()
	require.Empty(t, result.Findings.Errors())
	require.Len(t, result.Clusters, 1)
	return result.Clusters[0]
}

// refused returns the one error for which no cluster resolved.
func refused(t *testing.T, result *review.Result) string {
	t.Helper()
	require.Empty(t, result.Clusters)
	require.Len(t, result.Findings.Errors(), 1)
	return result.Findings.Summary()
}

func places(findings finding.List) (all []string) {
	for _, f := range findings {
		all = append(all, fmt.Sprintf("%s %s %s", f.Severity, f.Object.Name, f.Field))
	}
	return all
}
