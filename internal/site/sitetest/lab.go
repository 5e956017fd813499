package sitetest

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/internal/versions"
)

// Lab is a set of documents, and what a manager holds.
type Lab struct {
	T        testing.TB
	Provider site.Provider
	// Secret is the Site's. Without one, no site is asked, as in "validate".
	Secret  site.Credentials
	Held    review.Held
	Site    *v1.Site
	Image   *v1.NodeImage
	Cluster *v1.ManagedCluster
	// Web is the cluster's node group.
	Web  *v1.NodeGroup
	More []spec.Object
}

// NewLab has the cluster prod, which peaks at 4 + 3 machines.
func NewLab(t testing.TB, provider site.Provider, at *v1.Site, image *v1.NodeImage) *Lab {
	cluster := &v1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "prod"}, Spec: v1.ManagedClusterSpec{
		Site: at.Name, Version: image.Spec.Version, ControlPlane: v1.ControlPlane{Replicas: new(int32(3))},
		NodeGroups: []v1.NodeGroup{{Name: "web", Replicas: new(int32(2))}},
	}}
	return &Lab{T: t, Provider: provider, Site: at, Image: image, Cluster: cluster, Web: &cluster.Spec.NodeGroups[0], Held: review.Held{
		Running: map[v1.ObjectRef]*v1.ClusterRevisionSpec{}, Reserved: map[v1.ObjectRef]v1.Reservation{}, Machines: map[v1.ObjectRef][]explain.Machine{},
	}}
}

// Review judges the documents as a plan does.
func (l *Lab) Review(ctx context.Context) *review.Result {
	set := &spec.Set{}
	for _, object := range append([]spec.Object{l.Site, l.Image, l.Cluster}, l.More...) {
		set.Add(object)
	}
	result := review.Documents(set, review.Options{
		Providers: site.Providers{l.Provider}, Held: l.Held,
		Secret:    func(context.Context, string) (site.Credentials, error) { return l.Secret, nil },
		Catalogue: func() (*versions.Catalogue, error) { return versions.Builtin(), nil },
	})
	if l.Secret != nil {
		result.Check(ctx)
	}
	return result
}

// Expect wants a review to find one thing for each text, in order.
func (l *Lab) Expect(want ...string) {
	l.T.Helper()
	RequireFindings(l.T, l.Review(l.T.Context()).Findings, want...)
}

// Start takes the cluster to run as it resolves.
func (l *Lab) Start() review.Cluster {
	l.T.Helper()
	result := l.Review(l.T.Context())
	require.Empty(l.T, Sentences(result.Findings.Errors()))
	cluster, ref := result.Clusters[0], spec.Ref(l.Cluster)
	l.Held.Running[ref], l.Held.Reserved[ref] = cluster.Revision, cluster.Revision.Reserved
	return cluster
}

// Sentences gives each finding on a line, with its severity.
func Sentences(findings finding.List) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, string(f.Severity)+" "+finding.Sentence(f))
	}
	return strings.Join(lines, "\n")
}

// RequireFindings wants one finding for each text, in order, and each with a cure.
func RequireFindings(t testing.TB, findings finding.List, want ...string) {
	t.Helper()
	require.Len(t, findings, len(want), Sentences(findings))
	for i, text := range want {
		require.Contains(t, Sentences(findings[i:i+1]), text)
		require.NotEmpty(t, findings[i].Cure)
	}
}
