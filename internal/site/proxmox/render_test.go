package proxmox_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/crdschema"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/test/harness"
)

func TestConformance(t *testing.T) {
	sitetest.Run(t, provider, sampleSite(), sampleImage("1.34.3"), harness.Assets(t, "upstream", "cluster-api-provider-proxmox", "crds"))
}

func frozen(t *testing.T) render.Objects {
	t.Helper()
	stored, err := os.ReadFile("testdata/renderer-2.revision.yaml")
	require.NoError(t, err)
	var revision v1.ClusterRevisionSpec
	require.NoError(t, yaml.UnmarshalStrict(stored, &revision))
	objects, err := render.Renderer{Key: types.NamespacedName{Namespace: "default", Name: "prod"}, Revision: &revision, Provider: provider}.All()
	require.NoError(t, err)
	return objects
}

func example(t *testing.T) render.Objects {
	t.Helper()
	reader := spec.Reader{Namespace: "default"}
	for _, name := range []string{"site.yaml", "cluster.yaml"} {
		data, err := os.ReadFile(filepath.Join(harness.Root(), "examples", "proxmox", name))
		require.NoError(t, err)
		reader.ReadFile(name, data)
	}
	result := review.Documents(&reader.Set, review.Options{Providers: site.Providers{provider}})
	requireFindings(t, reader.With(result.Findings))
	objects, err := result.Clusters[0].Renderer().All()
	require.NoError(t, err)
	return objects
}

// No flag rewrites the objects.
func TestAStoredRevisionRendersAsItAlwaysDid(t *testing.T) {
	var got strings.Builder
	for _, object := range frozen(t) {
		text, err := yaml.Marshal(object)
		require.NoError(t, err)
		got.WriteString("---\n" + string(text))
	}
	want, err := os.ReadFile("testdata/renderer-2.objects.yaml")
	require.NoError(t, err)
	require.Equal(t, string(want), got.String(), "THIS WOULD REPLACE THE MACHINES of clusters that nobody changed: see render.Revision")
}

// The provider checks most of a template only once a machine is made of it.
func TestObjectsAndTheirMachinesFitUpstreamsCRDs(t *testing.T) {
	crds := crdschema.New(os.DirFS(harness.Assets(t, "upstream", "cluster-api", "crds")), os.DirFS(harness.Assets(t, "upstream", "cluster-api-provider-proxmox", "crds")))
	objects := append(frozen(t), example(t)...)
	for _, object := range objects {
		if object.GetKind() == "ProxmoxMachineTemplate" {
			machine := object.DeepCopy()
			machine.SetKind("ProxmoxMachine")
			machine.Object["spec"], _, _ = unstructured.NestedMap(object.Object, "spec", "template", "spec")
			objects = append(objects, machine)
		}
	}
	for _, object := range objects {
		violations, err := crds.Violations(object)
		require.NoError(t, err)
		require.Empty(t, violations, "%s %s", object.GetKind(), object.GetName())
	}
}

// machineSources is all that machines are made from.
func machineSources(t *testing.T, cluster review.Cluster) (sources []any) {
	t.Helper()
	objects, err := cluster.Renderer().All()
	require.NoError(t, err)
	for _, object := range objects {
		if config, ok, _ := unstructured.NestedMap(object.Object, "spec", "kubeadmConfigSpec"); ok {
			sources = append(sources, config)
		} else if strings.HasSuffix(object.GetKind(), "Template") {
			sources = append(sources, object.GetName())
		}
	}
	return sources
}

func TestWhichChangesReplaceMachines(t *testing.T) {
	for name, test := range map[string]struct {
		edit     func(*lab)
		replaces bool
	}{
		"more machines and addresses": {func(l *lab) { l.web.Replicas = new(int32(20)) }, false},
		"the cluster's hosts":         {func(l *lab) { l.cluster.Spec.Proxmox = on("pve1", "pve3") }, false},
		"the order of a group's":      {func(l *lab) { l.web.Proxmox = on("pve2", "pve1") }, false},
		"URL, hosts, DNS, memory and IDs of the Site": {func(l *lab) {
			settings := l.site.Spec.Proxmox
			settings.URL, settings.Nodes, settings.MaxMemoryPercent = "https://127.0.0.1:9", append(settings.Nodes, "pve4"), new(int32(200))
			settings.VMIDs, l.site.Spec.Networks[0].DNS = "5000-9999", []string{"192.0.2.9"}
		}, false},
		"a group's hosts":    {func(l *lab) { l.web.Proxmox = on("pve3") }, true},
		"the Site's storage": {func(l *lab) { l.site.Spec.Proxmox.Storage = "nfs" }, true},
		"the network's VLAN": {func(l *lab) { l.site.Spec.Networks[0].Proxmox = &v1.ProxmoxNetwork{VLAN: new(int32(7))} }, true},
	} {
		l := offlineLab(t)
		l.web.Proxmox = on("pve1", "pve2")
		before := machineSources(t, l.start())
		test.edit(l)
		l.cluster.Spec.Revision = "refreshed"
		if after := machineSources(t, l.start()); test.replaces {
			require.NotEqual(t, before, after, name)
		} else {
			require.Equal(t, before, after, name)
		}
	}
}
