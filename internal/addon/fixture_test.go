package addon_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/addon"
	"github.com/slipway-k8s/slipway/internal/site/all"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/test/harness"
)

const withBGP = `{bgp: {asn: 64512, peers: [{address: 192.0.2.1, asn: 4200000000}]}, endpointAddresses: [198.51.100.1-198.51.100.9], serviceAddresses: [203.0.113.0/24]}`

// lab is the example Site of a kind, with the cluster prod.
type lab struct{ *sitetest.Lab }

func newLab(t *testing.T, kind string) lab {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(harness.Root(), "examples", kind, "site.yaml"))
	require.NoError(t, err)
	reader := spec.Reader{Namespace: "default"}
	reader.ReadFile("site.yaml", data)
	at := reader.Set.Sites[0]
	provider, _ := all.Providers().For(&at.Spec)
	return lab{sitetest.NewLab(t, provider, at, reader.Set.Images[0])}
}

func (l lab) lay(text string, over any) lab {
	l.T.Helper()
	require.NoError(l.T, yaml.UnmarshalStrict([]byte(text), over))
	return l
}

// with lays fields over the cluster's spec.
func (l lab) with(text string) lab { return l.lay(text, &l.Cluster.Spec) }

// on lays fields over the Site's network.
func (l lab) on(text string) lab { return l.lay(text, &l.Site.Spec.Networks[0]) }

// at offers an image of a version, and asks for it.
func (l lab) at(version string) lab {
	image := l.Image.DeepCopy()
	image.Name, image.Spec.Ref, image.Spec.Version = "v"+strings.ReplaceAll(version, ".", "-"), "kube-v"+version, version
	l.More, l.Cluster.Spec.Version = append(l.More, image), version
	return l
}

// planned starts the cluster, at a cloud that has told it some facts.
func (l lab) planned(facts v1.SiteFacts) addon.Cluster {
	l.T.Helper()
	cluster := l.Start()
	cluster.Revision.Facts = facts
	return addon.Planned(cluster.Object.Name, cluster.Revision, cluster.Provider)
}

func (l lab) addons() []v1.ClusterAddonSpec { return l.planned(v1.SiteFacts{}).Addons() }

// changes starts the cluster, and says what that does to its add-ons.
func (l lab) changes() (lines []string) {
	l.T.Helper()
	for _, change := range addon.Changes(l.Start().Addons()) {
		lines = append(lines, change.Action+" "+change.Name)
	}
	return lines
}

func namesOf(addons []v1.ClusterAddonSpec) (names []string) {
	for _, a := range addons {
		names = append(names, a.Name)
	}
	return names
}

func find(t *testing.T, addons []v1.ClusterAddonSpec, name string) v1.ClusterAddonSpec {
	t.Helper()
	require.Contains(t, namesOf(addons), name)
	return *addon.Find(addons, name)
}

func defaultsOf(t *testing.T, a v1.ClusterAddonSpec) (values map[string]any) {
	t.Helper()
	if a.Defaults != nil {
		require.NoError(t, json.Unmarshal(a.Defaults.Raw, &values))
	}
	return values
}

func objectsOf(t *testing.T, a v1.ClusterAddonSpec) (objects []*unstructured.Unstructured) {
	t.Helper()
	for _, document := range strings.Split(a.Manifest.Content, "---\n")[1:] {
		object := &unstructured.Unstructured{}
		require.NoError(t, object.UnmarshalJSON([]byte(document)))
		objects = append(objects, object)
	}
	return objects
}

func valueAt(values map[string]any, path string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(values, strings.Split(path, ".")...)
	return value
}
