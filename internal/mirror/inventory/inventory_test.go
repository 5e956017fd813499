package inventory_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/installer"
	"github.com/slipway-k8s/slipway/internal/mirror/inventory"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/site/all"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// resolve gives a cluster with Cilium, at a site with three minors.
func resolve(t *testing.T, version string, running *v1.ClusterRevisionSpec) review.Cluster {
	t.Helper()
	reader := spec.Reader{Namespace: "default"}
	read := func(kind, name, fields string) {
		reader.ReadFile(name, fmt.Appendf(nil, "{apiVersion: slipway.dev/v1, kind: %s, metadata: {name: %s}, spec: {%s}}", kind, name, fields))
	}
	read(v1.KindSite, "local", "local: {}")
	for minor := 32; minor <= 34; minor++ {
		read(v1.KindNodeImage, fmt.Sprint("v", minor), fmt.Sprintf("site: local, ref: v%d, version: 1.%[1]d.3, os: debian", minor))
	}
	read(v1.KindManagedCluster, "demo", fmt.Sprintf("site: local, version: %q, addons: {network: {plugin: cilium}}", version))
	held := review.Held{Running: map[v1.ObjectRef]*v1.ClusterRevisionSpec{spec.Ref(reader.Set.Clusters[0]): running}}
	result := review.Documents(&reader.Set, review.Options{Providers: all.Providers(), Held: held})
	require.Len(t, result.Clusters, 1, result.Findings.Summary())
	return result.Clusters[0]
}

func listed(t *testing.T, cluster review.Cluster) (items []string) {
	t.Helper()
	finder := inventory.Finder{
		Kubeadm: func(_ context.Context, version string) ([]string, error) {
			return []string{"registry.k8s.io/kube-apiserver:v" + version}, nil
		},
		Render: func(_ context.Context, addon v1.ClusterAddonSpec) (installer.Result, error) {
			return installer.Result{Images: []string{"a.example/cilium:" + addon.Version()}}, nil
		},
	}
	for _, item := range finder.Cluster(t.Context(), new(finding.List), cluster) {
		items = append(items, item.Name)
	}
	return items
}

func TestAnUpgradeListsEveryStopBeforeAndAfterItHasBegun(t *testing.T) {
	upgrade := resolve(t, "1.34", resolve(t, "1.32", nil).Revision)
	want := []string{"registry.k8s.io/kube-apiserver:v1.33.3", "registry.k8s.io/kube-apiserver:v1.34.3"}
	assert.Subset(t, listed(t, upgrade), want)

	upgrade.Revision.Rollout = &v1.Rollout{Steps: []v1.RolloutStep{{Group: names.ControlPlane, Image: &upgrade.Hops[0].Image}}}
	assert.Subset(t, listed(t, resolve(t, "1.34", upgrade.Revision)), want)
}

func TestAnUpgradeListsTheAddonsThatItsFirstMachinesRun(t *testing.T) {
	upgrade := resolve(t, "1.33", resolve(t, "1.32", nil).Revision)
	running, next := upgrade.Addons()
	require.NotEqual(t, running[0].Version(), next[0].Version())
	assert.Subset(t, listed(t, upgrade), []string{"a.example/cilium:" + running[0].Version(), "a.example/cilium:" + next[0].Version()})
}
