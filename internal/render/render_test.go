package render_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/site/all"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// The golden files for whole examples are in internal/cli/testdata.

func revisionWith(groups ...string) *v1.ClusterRevisionSpec {
	cluster := v1.ManagedClusterSpec{Site: "here", Version: "1.34"}
	for _, group := range groups {
		cluster.NodeGroups = append(cluster.NodeGroups, v1.NodeGroup{Name: group})
	}
	_, settings := all.Providers().For(&v1.SiteSpec{Local: &v1.LocalSite{}})
	return &v1.ClusterRevisionSpec{
		ID: "0123456789", Cluster: spec.DefaultCluster(&cluster), Site: *settings, Image: v1.NodeImageSpec{Ref: "image", Version: "1.34.3"},
	}
}

func objectsOf(cluster string, revision *v1.ClusterRevisionSpec) []*unstructured.Unstructured {
	provider, _ := all.Providers().For(&revision.Site)
	objects, err := render.Renderer{Key: types.NamespacedName{Namespace: "team", Name: cluster}, Revision: revision, Provider: provider}.All()
	if err != nil {
		panic(err)
	}
	return objects
}

func namesOf(cluster string, revision *v1.ClusterRevisionSpec) (all []string) {
	for _, object := range objectsOf(cluster, revision) {
		all = append(all, object.GetKind()+"/"+object.GetName())
	}
	return all
}

func TestATemplateIsRenamedOnlyWhenItsMachinesChange(t *testing.T) {
	type revision = v1.ClusterRevisionSpec
	for name, test := range map[string]struct {
		change  func(*revision)
		renamed []string
	}{
		"workers":       {change: func(r *revision) { *r.Cluster.NodeGroups[0].Replicas = 9 }},
		"control plane": {change: func(r *revision) { *r.Cluster.ControlPlane.Replicas = 3 }},
		"group order":   {change: func(r *revision) { slices.Reverse(r.Cluster.NodeGroups) }},
		"another group": {change: func(r *revision) { r.Cluster = revisionWith("new", "web", "batch").Cluster }},
		"size in Mi":    {change: func(r *revision) { r.Cluster.NodeGroups[0].Size.Memory = "4096Mi" }},
		"size with dot": {change: func(r *revision) { r.Cluster.ControlPlane.Size.Memory = "4.0Gi" }},
		"exact version": {change: func(r *revision) { r.Cluster.Version = "1.34.3" }},
		"labels and taints": {change: func(r *revision) {
			group := &r.Cluster.NodeGroups[0]
			group.Role, group.Labels, group.Taints = "edge", map[string]string{"a": "b"}, []v1.Taint{{Key: "a", Effect: "NoSchedule"}}
		}},
		"healing":        {change: func(r *revision) { r.Cluster.Healing.DrainTimeout = "1m" }},
		"renderer 2":     {change: func(r *revision) { r.Renderer = 2 }},
		"a request":      {func(r *revision) { r.Replacements = map[string]int32{"batch": 1} }, []string{"batch"}},
		"another memory": {func(r *revision) { r.Cluster.NodeGroups[0].Size.Memory = "4G" }, []string{"web"}},
		"another cpu":    {func(r *revision) { *r.Cluster.ControlPlane.Size.CPU = 4 }, []string{"control-plane"}},
		"another image":  {func(r *revision) { r.Image.Ref = "other" }, []string{"control-plane", "web", "batch"}},
	} {
		t.Run(name, func(t *testing.T) {
			changed := revisionWith("web", "batch")
			before := namesOf("demo", changed)
			test.change(changed)
			after := namesOf("demo", changed)

			gone := slices.DeleteFunc(before, func(name string) bool { return slices.Contains(after, name) })
			require.Len(t, gone, len(test.renamed), "a renamed template replaces its machines")
			for i, group := range test.renamed {
				require.Contains(t, gone[i], "MachineTemplate/demo-"+group+"-")
			}
		})
	}
}

func TestNamesOfDifferentClustersNeverCollide(t *testing.T) {
	owners := map[string]string{}
	for cluster, groups := range map[string][]string{
		"a": {"b-c", "b", "b-control-plane"}, "a-b": {"c"}, "a-control": {"plane"}, "a-b-c": nil, "a-control-plane": nil,
	} {
		for _, name := range namesOf(cluster, revisionWith(groups...)) {
			require.NotContains(t, owners, name, "of cluster %s", cluster)
			owners[name] = cluster
		}
	}
}

func TestEveryAcceptedNameGivesLegalNames(t *testing.T) {
	accepted := func(cluster string, revision *v1.ClusterRevisionSpec) bool {
		var findings finding.List
		spec.ValidateCluster(findings.About(v1.ObjectRef{}), &v1.ManagedCluster{
			ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: cluster}, Spec: revision.Cluster,
		})
		return !findings.Refused()
	}
	tried := 0
	for length := 1; length <= validation.DNS1123LabelMaxLength; length++ {
		cluster := strings.Repeat("c", length)
		for group := strings.Repeat("g", validation.DNS1123LabelMaxLength); group != ""; group = group[1:] {
			revision := revisionWith(group)
			if !accepted(cluster, revision) {
				continue
			}
			for _, object := range objectsOf(cluster, revision) {
				requireLegalNames(t, object)
			}
			tried++
			break
		}
	}
	require.Equal(t, 39, tried, "the longest cluster name")
}

func requireLegalNames(t *testing.T, object *unstructured.Unstructured) {
	t.Helper()
	name := object.GetName()
	if object.GroupVersionKind() == render.DeploymentKind {
		name += "-12345" // its MachineSets, whose names become label values
	}
	require.Empty(t, validation.IsDNS1123Label(name), name)
	if pattern, ok, _ := unstructured.NestedString(object.Object, "spec", "machineNaming", "template"); ok {
		require.LessOrEqual(t, len(strings.Replace(pattern, "{{ .random }}", "12345", 1)), names.MaxNode)
	}
}
