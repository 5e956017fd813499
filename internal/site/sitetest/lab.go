package sitetest

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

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
	version, bootstrap := bootOf(image)
	cluster := &v1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "prod"}, Spec: v1.ManagedClusterSpec{
		Site: at.Name, Version: version, Bootstrap: bootstrap, ControlPlane: v1.ControlPlane{Replicas: new(int32(3))},
		NodeGroups: []v1.NodeGroup{{Name: "web", Replicas: new(int32(2))}},
	}}
	return &Lab{T: t, Provider: provider, Site: at, Image: image, Cluster: cluster, Web: &cluster.Spec.NodeGroups[0], Held: review.Held{
		Running: map[v1.ObjectRef]*v1.ClusterRevisionSpec{}, Reserved: map[v1.ObjectRef]v1.Reservation{}, Machines: map[v1.ObjectRef][]explain.Machine{},
	}}
}

// bootOf returns what a cluster asks for to get an image.
func bootOf(image *v1.NodeImage) (version, bootstrap string) {
	if image.Spec.OS == v1.BootstrapTalos {
		return "1.34", v1.BootstrapTalos
	}
	return image.Spec.Version, ""
}

// ExampleLab is NewLab for the Site and first image in a folder's site.yaml.
func ExampleLab(t testing.TB, providers site.Providers, folder string) *Lab {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(folder, "site.yaml"))
	require.NoError(t, err)
	reader := spec.Reader{Namespace: metav1.NamespaceDefault}
	reader.ReadFile("site.yaml", data)
	provider, _ := providers.For(&reader.Set.Sites[0].Spec)
	return NewLab(t, provider, reader.Set.Sites[0], reader.Set.Images[0])
}

// Edit is YAML to lay over a Lab's specs. Network is its Site's first, and Web its cluster's group.
type Edit struct{ Site, Network, Image, Cluster, Web string }

// Apply makes an edit.
func (l *Lab) Apply(edit Edit) *Lab {
	l.T.Helper()
	lay := func(text string, over any) {
		require.NoError(l.T, yaml.UnmarshalStrict([]byte(cmp.Or(text, "{}")), over), text)
	}
	if edit.Network != "" {
		lay(edit.Network, &l.Site.Spec.Networks[0])
	}
	lay(edit.Site, &l.Site.Spec)
	lay(edit.Image, &l.Image.Spec)
	lay(edit.Web, l.Web)
	lay(edit.Cluster, &l.Cluster.Spec)
	return l
}

// Refuses wants a review to find one error for each text, in order, whatever it warns of.
func (l *Lab) Refuses(want ...string) {
	l.T.Helper()
	RequireFindings(l.T, l.Review(l.T.Context()).Findings.Errors(), want...)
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
