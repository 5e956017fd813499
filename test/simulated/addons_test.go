package simulated

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/test/harness"
	"github.com/slipway-k8s/slipway/test/releases"
)

// TestAddons has real charts checked, and none installed.
func TestAddons(t *testing.T) {
	repository := releases.ServeCharts(t,
		releases.Chart{Name: "cilium", Version: "1.19.6"}, releases.Chart{Name: "cilium", Version: "1.20.4"},
		releases.Chart{Name: "app", Version: "1.0.0", Files: map[string]string{
			"values.yaml": "replicas: 1", "values.schema.json": `{"properties": {"replicas": {"type": "integer"}}}`,
		}})
	from := func(test func(*testing.T, *harness.Plane, string)) func(*testing.T, *harness.Plane) {
		return func(t *testing.T, p *harness.Plane) {
			require.NoError(t, p.Client(t).Patch(t.Context(), &v1.Site{ObjectMeta: inDefault("local")},
				client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": {"allowedRepositories": [%q]}}`, repository))))
			test(t, p, repository)
		}
	}
	inParallel(t, map[string]func(*testing.T, *harness.Plane){
		"mistakes are refused, and a failure holds up nothing": from(addonsFailAlone),
		"the control plane waits for its network":              from(addonsFollowAnUpgrade),
		"the GitOps example":                                   gitOpsExample,
	})
}

// offer stores values that add-ons may read, or takes that right away.
func (c cluster) offer(values string, readable bool) {
	c.Helper()
	c.storeSecret(c.name+"-values", values, readable)
}

func (c cluster) storeSecret(name, values string, readable bool) {
	c.Helper()
	secret := &corev1.Secret{ObjectMeta: inDefault(name), StringData: map[string]string{"values.yaml": values}}
	secret.Labels = map[string]string{v1.LabelAddonSecret: fmt.Sprint(readable)}
	require.NoError(c, client.IgnoreAlreadyExists(c.admin.Create(c.Context(), secret.DeepCopy())))
	require.NoError(c, c.admin.Update(c.Context(), secret))
}

func (c cluster) awaitAddons(want ...string) {
	c.Helper()
	harness.Eventually(c, func(t *assert.CollectT) {
		var got []string
		for _, addon := range c.stored().Status.Addons {
			got = append(got, fmt.Sprint(addon.Name, " ", addon.Version, " ", addon.State))
		}
		assert.Equal(t, want, got)
	})
}

func addonsFailAlone(t *testing.T, p *harness.Plane, repository string) {
	c := create(t, p, "alone", "addons: {metricsServer: {enabled: true}}")
	with := func(fields, others string) string {
		return c.file(fmt.Sprintf("addons: {charts: [{name: app, repository: %q, %s}], %s}", repository, fields, others))
	}
	const secretly = "version: 1.0.0, valuesFrom: [{secret: alone-values}]"
	c.refused("spec.addons.charts[0].values", "apply", "--yes", "-f", with("version: 1.0.0, values: {replicas: many}", ""))
	c.refused("2.0.0", "apply", "--yes", "-f", with("version: 2.0.0", ""))
	c.offer("replicas: hunter2", false)
	c.refused("no Secret alone-values that add-ons may read", "apply", "--yes", "-f", with(secretly, ""))
	c.offer("replicas: hunter2", true)
	refusal := p.Run(t, "plan", "-f", with(secretly, ""))
	assert.Contains(t, refusal.Stderr, "replicas")
	assert.NotContains(t, refusal.Stderr+refusal.Stdout, "hunter2")

	c.offer("replicas: 2", true)
	c.refused("uninstall 1 add-on", "apply", "-f", with(secretly, ""))
	c.patch(`{"spec": {"approval": "Manual"}}`)
	c.awaitReady()
	promise := harness.Decode[planned](t, c.must("apply", "-f", with(secretly, ""), "-o", "json", "--yes"))
	assert.Equal(t, []v1.AddonChange{{Name: "metrics-server", Action: v1.ActionRemove, From: "3.13.1"}, {Name: "app", Action: v1.ActionInstall, To: "1.0.0"}}, promise.Clusters[0].Addons)
	assert.Contains(t, c.await(v1.ConditionStalled, v1.ReasonAwaitingApproval).Cause, "to uninstall 1 add-on")
	c.awaitAddons("metrics-server 3.13.1 Ready")
	c.must("approve", c.name, promise.Clusters[0].ID, "--wait")
	c.awaitAddons("app 1.0.0 Ready")

	c.must("pause", c.name)
	c.offer("replicas: 2", false)
	c.must("resume", c.name, "--yes")
	assert.Contains(t, c.await(v1.ConditionStalled, v1.ReasonAddonFailed).Cure, "kubectl label secret -n default alone-values")
	c.must("apply", "-f", with(secretly, "csrApprover: {enabled: true}, ingress: {enabled: true, unmanaged: true}"), "--yes")
	c.awaitAddons("csr-approver 1.2.14 Ready", "traefik  Unmanaged", "app 1.0.0 Failed")

	c.must("delete", c.name, "--yes")
	harness.Eventually(t, func(collect *assert.CollectT) {
		assert.ErrorContains(collect, c.admin.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: names.Addon(c.name, "app")}, &v1.ClusterAddon{}), "not found")
	})
}

func addonsFollowAnUpgrade(t *testing.T, p *harness.Plane, repository string) {
	c := clusterOn(t, p, "skew")
	c.offer("debug: true", true)
	c.must("apply", "-f", p.Write(t, "skew.yaml", fmt.Sprintf(`{apiVersion: slipway.dev/v1, kind: ManagedCluster, metadata: {name: skew},
  spec: {site: local, version: "1.32", addons: {network: {plugin: cilium, repository: %q, valuesFrom: [{secret: skew-values}]}}}}`, repository)), "--wait")
	c.awaitAddons("cilium 1.19.6 Ready")

	c.fault("blocked-drain", "--machine", c.names("")[0])
	c.must("upgrade", c.name, "--to", "1.34", "--yes")
	harness.Eventually(t, func(collect *assert.CollectT) { assert.Len(collect, c.names(""), 2) })
	c.awaitAddons("cilium 1.19.6 Ready")

	// The first step can now end, and Cilium cannot follow it.
	c.offer("debug: true", false)
	c.must("fault", "clear", c.name)
	var controlPlane controlplanev1.KubeadmControlPlane
	key := client.ObjectKey{Namespace: "default", Name: names.Group(c.name, names.ControlPlane)}
	harness.Eventually(t, func(collect *assert.CollectT) {
		require.NoError(collect, c.admin.Get(t.Context(), key, &controlPlane))
		assert.NotContains(collect, fmt.Sprint(controlPlane.Status.Versions), "v1.32.3")
	})
	c.await(v1.ConditionStalled, v1.ReasonAddonFailed)
	require.NoError(t, c.admin.Get(t.Context(), key, &controlPlane))
	assert.Equal(t, "v1.33.4", controlPlane.Spec.Version)

	// An edit makes a new plan, whose first step is the one that was held.
	c.patch(`{"spec": {"addons": {"metricsServer": {"enabled": true}}}}`)
	c.awaitAddons("cilium 1.19.6 Failed", "metrics-server 3.13.1 Ready")
	require.NoError(t, c.admin.Get(t.Context(), key, &controlPlane))
	assert.Equal(t, "v1.33.4", controlPlane.Spec.Version)

	c.offer("debug: true", true)
	c.awaitReady()
	c.awaitAddons("cilium 1.20.4 Ready", "metrics-server 3.13.1 Ready")
	assert.Equal(t, "1.34.3", c.machines("")[0].Kubelet)
}
