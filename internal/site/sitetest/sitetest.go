// Package sitetest is the conformance suite that every kind of site must pass.
package sitetest

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/crdschema"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/install"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Run checks a provider, given a valid Site of its kind that allows the default
// namespace, and a valid NodeImage there. It asks the site nothing. CRDs
// that Slipway does not install itself are looked for in crdFolders.
func Run(t *testing.T, provider site.Provider, sample *v1.Site, image *v1.NodeImage, crdFolders ...string) {
	t.Helper()
	s := suite{provider: provider, site: sample, image: image, crdFolders: crdFolders}
	t.Run("handles only its own block", s.handlesOwnBlock)
	t.Run("defaults are idempotent", s.defaultsAreIdempotent)
	t.Run("the sample is valid", func(t *testing.T) { s.revision(t) })
	t.Run("validation takes a faulty cluster", s.takesFaultyCluster)
	t.Run("rendering is pure", s.renderingIsPure)
	t.Run("size and image reach the machine template", s.machineFollowsRequest)
	t.Run("a refresh keeps an unchanged Site", s.refreshKeepsAnUnchangedSite)
	t.Run("objects fit their CRDs", s.objectsFitCRDs)
	t.Run("a refresh takes the mirror, proxy, authorities and time servers", s.refreshTakesEgress)
	t.Run("those reach every machine of every system", s.egressReachesEveryMachine)
	t.Run("the cloud controller fits the kubelets", s.cloudControllerFitsKubelets)
	t.Run("no kubelet gets a flag twice", s.kubeletFlagsComeOnce)
}

type suite struct {
	provider   site.Provider
	site       *v1.Site
	image      *v1.NodeImage
	crdFolders []string
}

func (s suite) review(t *testing.T, kubelet v1.Kubelet) *review.Result {
	t.Helper()
	version, bootstrap := bootOf(s.image)
	cluster := &v1.ManagedCluster{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "sample"},
		Spec: v1.ManagedClusterSpec{
			Site: s.site.Name, Version: version, Bootstrap: bootstrap, Kubelet: kubelet,
			ControlPlane: v1.ControlPlane{Replicas: new(int32(3))},
			NodeGroups: []v1.NodeGroup{
				{Name: "plain"},
				{Name: "empty", Replicas: new(int32(0)), Size: v1.MachineSize{CPU: new(int32(8)), Memory: "1.5Gi", Disk: "40Gi"}},
			},
		},
	}
	set := &spec.Set{Sites: []*v1.Site{s.site.DeepCopy()}, Images: []*v1.NodeImage{s.image.DeepCopy()}, Clusters: []*v1.ManagedCluster{cluster}}
	result := review.Documents(set, review.Options{Providers: site.Providers{s.provider}})
	require.Equal(t, s.site, set.Sites[0], "the review changed the Site")
	return result
}

func (s suite) revision(t *testing.T) *v1.ClusterRevisionSpec {
	t.Helper()
	result := s.review(t, v1.Kubelet{})
	require.Empty(t, result.Findings.Errors())
	require.Len(t, result.Clusters, 1)
	return result.Clusters[0].Revision
}

func (s suite) render(t *testing.T, revision *v1.ClusterRevisionSpec) render.Objects {
	t.Helper()
	key := types.NamespacedName{Namespace: metav1.NamespaceDefault, Name: "sample"}
	objects, err := render.Renderer{Key: key, Revision: revision, Provider: s.provider}.All()
	require.NoError(t, err)
	return objects
}

func (s suite) handlesOwnBlock(t *testing.T) {
	require.True(t, s.provider.Handles(&s.site.Spec))
	require.False(t, s.provider.Handles(&v1.SiteSpec{AllowedNamespaces: []string{"a"}}))
	require.Contains(t, encode(t, s.site.Spec), `"`+s.provider.Kind()+`":{`, "Kind must be the block's key")
}

func (s suite) defaultsAreIdempotent(t *testing.T) {
	once := s.site.Spec.DeepCopy()
	s.provider.Default(once)
	twice := once.DeepCopy()
	s.provider.Default(twice)
	require.Equal(t, once, twice)
	require.True(t, s.provider.Handles(twice))
}

func (s suite) takesFaultyCluster(t *testing.T) {
	size := v1.MachineSize{CPU: new(int32(-1)), Memory: "junk", Disk: "junk"}
	faulty := spec.DefaultCluster(&v1.ManagedClusterSpec{
		ControlPlane: v1.ControlPlane{Replicas: new(int32(-1)), Size: size},
		NodeGroups:   []v1.NodeGroup{{Size: size}},
		Network:      v1.ClusterNetwork{Pods: "junk", Services: "fd00::/8"},
	})
	var findings finding.List
	s.provider.ValidateCluster(findings.About(v1.ObjectRef{}), &s.revision(t).Site, &faulty)
	for _, f := range findings {
		require.NotEmpty(t, f.Cure, f.Problem)
	}
}

func (s suite) renderingIsPure(t *testing.T) {
	revision := s.revision(t)
	first := s.render(t, revision)
	require.Equal(t, s.revision(t), revision, "Render changed its input")

	var stored v1.ClusterRevisionSpec
	require.NoError(t, json.Unmarshal([]byte(encode(t, revision)), &stored))
	// Several rounds give the order of a map its chance to show.
	for range 10 {
		require.Equal(t, first, s.render(t, &stored), "the same revision rendered differently, which replaces machines")
	}
}

func (s suite) machineFollowsRequest(t *testing.T) {
	revision := s.revision(t)
	machine := func(cpu int32, memory string) string {
		return encode(t, s.provider.Render(revision).MachineSpec("plain", v1.MachineSize{CPU: &cpu, Memory: memory}))
	}
	plain := machine(2, "4Gi")
	_, takesWholeHosts := s.provider.Connect(nil).(site.HostCounter)
	require.Equal(t, takesWholeHosts, plain == machine(4, "4Gi"), "cpu belongs in the template of a VM, and of nothing else")
	require.Equal(t, takesWholeHosts, plain == machine(2, "8Gi"), "so does memory")
	require.Equal(t, plain, machine(2, "4096Mi"), "respelling a size would replace machines")
	if site.TalosOf(s.provider, revision).InstallDisk != "" {
		require.Contains(t, encode(t, s.render(t, revision)), render.TalosInstaller(revision.Image.Talos))
	} else {
		require.Contains(t, plain, strings.Trim(encode(t, cmp.Or(s.image.Spec.Source.URL, s.image.Spec.Ref)), `"`))
	}
}

func (s suite) objectsFitCRDs(t *testing.T) { s.requireFit(t, s.render(t, s.revision(t))) }

func (s suite) requireFit(t *testing.T, objects render.Objects) {
	t.Helper()
	folders := []fs.FS{install.CRDs()}
	for _, folder := range s.crdFolders {
		folders = append(folders, os.DirFS(folder))
	}
	crds := crdschema.New(folders...)
	for _, object := range objects {
		violations, err := crds.Violations(object)
		require.NoError(t, err)
		require.Empty(t, violations, "%s %s", object.GetKind(), object.GetName())

		// A schema that takes anything would prove nothing.
		require.NoError(t, unstructured.SetNestedField(object.Object, true, "spec", "noSuchField"))
		violations, _ = crds.Violations(object)
		require.NotEmpty(t, violations, object.GetKind())
	}
}

func (s suite) refreshKeepsAnUnchangedSite(t *testing.T) {
	recorded := s.revision(t).Site
	require.Equal(t, recorded, s.provider.Refresh(recorded.DeepCopy(), recorded.DeepCopy()))
}

func encode(t *testing.T, value any) string {
	t.Helper()
	data, err := json.Marshal(value)
	require.NoError(t, err)
	return string(data)
}
