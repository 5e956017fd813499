package all_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/addon"
	"github.com/slipway-k8s/slipway/internal/crdschema"
	"github.com/slipway-k8s/slipway/internal/plan"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/site/proxmox"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/test/harness"
)

var hostRef = v1.ObjectRef{Kind: v1.KindManagedCluster, Namespace: "default", Name: "hosting"}

func textOf(objects render.Objects) (text string) {
	for _, object := range objects {
		text += fmt.Sprintln(object.Object)
	}
	return text
}

func kamajiCRDs(t *testing.T) *crdschema.Set {
	return crdschema.New(os.DirFS(harness.Assets(t, "upstream", "cluster-api-control-plane-provider-kamaji", "crds")))
}

// onManager puts the lab on an embedded plane, where the host, if any, runs.
func (l lab) onManager(host *v1.ClusterRevisionSpec) lab {
	l.Held.Stack.BuiltIn, l.Held.Hosts = "v1.14.2", map[v1.ObjectRef]*v1.ClusterRevisionSpec{hostRef: host}
	return l
}

func hostAt(t *testing.T, example, asked string) *v1.ClusterRevisionSpec {
	return newLab(t, example).with("{addons: {kamaji: {enabled: true}}}").with(asked).next().Revision
}

func TestEveryOptionReachesKamaji(t *testing.T) {
	t.Parallel()
	objects := hostedLab(t, "proxmox").withEveryOption().render()
	violations, err := kamajiCRDs(t).Violations(objects.Owner())
	require.NoError(t, err)
	require.Empty(t, violations)
	for _, want := range []string{
		"--oidc-ca-file=/etc/slipway/oidc-ca.crt", "slipway.dev/oidc-ca.crt:-----BEGIN", "metadata.annotations['slipway.dev/audit-policy.yaml']", "--audit-log-path=-",
		"[AlwaysPullImages NodeRestriction]", "certSANs:[api.example.org]", "--v=2", "--v=3", "--v=4", "serviceAddress:192.0.2.10", "lbipam.cilium.io/ips:192.0.2.10",
		"registry:mirror.example.org:5000/cache/registry.k8s.io", "cache/registry.k8s.io/kas-network-proxy/proxy-agent", "kubeProxy:", "kubeconfigSecretName:hosting-kubeconfig",
	} {
		assert.Contains(t, fmt.Sprint(objects.Owner().Object["spec"]), want)
	}
	assert.NotContains(t, textOf(objects), "kube-vip.yaml")
	assert.NotContains(t, fmt.Sprint(hostedLab(t, "proxmox").render().Owner()), "kubeProxy", "Cilium takes its place")
}

func TestKamajiRendersAsBefore(t *testing.T) {
	sitetest.FrozenIn(t, "testdata/kamaji", proxmox.Provider{}, "prod", 3)
}

func TestEachAdmissionPluginIsRefusedOrFitsKamajisCRD(t *testing.T) {
	t.Parallel()
	crds, refused := kamajiCRDs(t), 0
	for _, plugin := range spec.KnownPlugins() {
		l := hostedLab(t, "proxmox").with("{apiServer: {admissionPlugins: [" + plugin + "], extraArgs: {admission-control-config-file: /etc/admission}}}")
		if l.Review(t.Context()).Findings.Refused() {
			refused++
			continue
		}
		violations, err := crds.Violations(l.render().Owner())
		require.NoError(t, err)
		require.Empty(t, violations, plugin)
	}
	require.Less(t, refused, len(spec.KnownPlugins())/2)
}

func TestWhatKamajiCannotHonourIsRefusedByName(t *testing.T) {
	t.Parallel()
	for asked, want := range map[string]string{
		"{controlPlane: {size: {cpu: 4}}}":                                                   "spec.controlPlane.size: a hosted control plane has no machines",
		"{controlPlane: {proxmox: {nodes: [pve1]}}}":                                         "spec.controlPlane.proxmox",
		"{controlPlane: {replicas: 0}}":                                                      "cannot have 0 pods",
		"{files: [{path: /etc/motd, groups: [control-plane]}]}":                              "spec.files[0].groups[0]",
		"{apiServer: {audit: {maxBackups: 1}}}":                                              "spec.apiServer.audit.maxBackups",
		"{apiServer: {extraArgs: {etcd-prefix: /other}}}":                                    "Kamaji sets this flag",
		"{network: {endpointName: api.example.org}}":                                         "move the name to apiServer.certSANs",
		"{nodeGroups: [{name: web, replicas: 0}]}":                                           "only workers can run DNS",
		"{patches: [{kind: KamajiControlPlane, path: /spec/dataStoreSchema, value: other}]}": "which is Slipway's to set",
	} {
		hostedLab(t, "proxmox").with(asked).Refuses(want)
	}
	newLab(t, "proxmox").with("{controlPlane: {type: kamaji}}").Refuses("hosts no control planes")

	running := hostedLab(t, "proxmox")
	running.run()
	running.with("{controlPlane: {type: machines, replicas: 1}}").Refuses(`cannot go from "kamaji" to "machines"`)
}

func TestAHostedControlPlaneNeedsAHostThatCanRunIt(t *testing.T) {
	t.Parallel()
	host := hostAt(t, "proxmox", "{}")
	hostedLab(t, "proxmox").onManager(host).next()
	hostedLab(t, "openstack").onManager(hostAt(t, "openstack", "{}")).next()

	hostedLab(t, "proxmox").at(`{kamaji: {host: ""}}`).onManager(nil).Refuses("the embedded plane runs no pods")
	hostedLab(t, "proxmox").at("{kamaji: {host: default/prod}}").Refuses("it cannot host itself")
	hostedLab(t, "proxmox").onManager(nil).Refuses("default/hosting, which has not started")
	hostedLab(t, "proxmox").onManager(hostAt(t, "proxmox", "{addons: {kamaji: {enabled: false}}}")).Refuses("has no Kamaji")
	calico := hostAt(t, "proxmox", "{addons: {network: {plugin: calico}}}")
	hostedLab(t, "proxmox").onManager(calico).Refuses("does not announce Services")
	bare := hostAt(t, "openstack", "{}")
	bare.Site.OpenStack.LoadBalancer = new(false)
	hostedLab(t, "openstack").onManager(bare).Refuses("its Services of type LoadBalancer get none")

	elsewhere := host.DeepCopy()
	elsewhere.Site.Networks[0].CIDR = "198.51.100.0/24"
	hostedLab(t, "proxmox").onManager(elsewhere).Refuses("it is on 198.51.100.0/24")

	tooNew := hostedLab(t, "proxmox").onManager(host).with(`{version: "1.37"}`)
	tooNew.Image.Spec.Version = "1.37.1"
	tooNew.Refuses("kamaji-operator 26.8.2-edge supports workload clusters up to 1.36")
}

func TestAControlPlaneStaysWithItsHost(t *testing.T) {
	t.Parallel()
	guest := hostedLab(t, "proxmox")
	guest.run()
	require.Equal(t, "default/hosting", guest.at("{kamaji: {host: default/other}}").with("{revision: again}").next().Revision.Site.Kamaji.Host)

	host := newLab(t, "proxmox").with("{addons: {kamaji: {enabled: true}}}")
	_, addons := host.run().Addons()
	require.Contains(t, string(addon.Find(addons, "kamaji").Defaults.Raw), `"tag":"26.8.2-edge"`)
	require.NotNil(t, addon.Find(addons, "cert-manager"))
	require.Contains(t, addon.Find(addons, "hosted-control-planes").Manifest.Content,
		`[{"start":"192.0.2.0","stop":"192.0.2.199"},{"start":"192.0.2.208","stop":"192.0.2.255"}]`, "Cilium takes no pools that overlap")
	host.Held.Guests = map[v1.ObjectRef][]string{spec.Ref(host.Cluster): {"team/web"}}
	host.with("{addons: {kamaji: {enabled: false}}}").Refuses("hosts the control planes of team/web")

	plain := newLab(t, "proxmox")
	plain.run()
	require.Nil(t, plain.at("{kamaji: {}}").with("{revision: again}").next().Revision.Site.Kamaji, "others have no update waiting")
}

func TestAHostedClusterTakesNothingForControlPlaneMachines(t *testing.T) {
	t.Parallel()
	cluster := hostedLab(t, "vsphere").next()
	require.Equal(t, []string{"192.0.2.20-192.0.2.22"}, cluster.Revision.Reserved.NodeAddresses)
	require.Equal(t, []string{"web"}, slices.Collect(maps.Keys(spec.Counts(cluster.Revision))))
	_, addons := cluster.Addons()
	for _, name := range []string{"vsphere-cloud-controller", "vsphere-csi"} {
		require.True(t, addon.Find(addons, name).Pods.OnWorkers, name)
	}

	objects := textOf(hostedLab(t, "openstack").render())
	require.NotContains(t, objects, "apiServerLoadBalancer")
	require.Contains(t, objects, "disableAPIServerFloatingIP:true")
}

// planOf takes every worker for out of date if its version is.
func planOf(cluster review.Cluster) (plan.Plan, []string) {
	judgements := map[string]plan.Judgement{}
	for _, machine := range cluster.Machines {
		if machine.Version != cluster.Revision.ImageOf(machine.Group).Spec.Version {
			judgements[machine.Group] = plan.Judgement{Outdated: []string{machine.Name}, Surge: 1}
		}
	}
	p := plan.Make(plan.Change{Renderer: cluster.Renderer(), Running: cluster.Running, Hops: cluster.Hops, Machines: cluster.Machines}, judgements)
	var lines []string
	for _, change := range p.Changes {
		lines = append(lines, fmt.Sprintf("%d %s: %s, %s, %v", change.Step, change.Group, plan.Total([]v1.MachineChange{change}), change.Version, change.Causes))
	}
	return p, lines
}

func TestAHostedControlPlaneIsPlannedAsPods(t *testing.T) {
	t.Parallel()
	start := func() lab {
		l := hostedLab(t, "proxmox").with(`{version: "1.33", nodeGroups: [{name: web, replicas: 1}]}`)
		older := l.Image.DeepCopy()
		older.Name, older.Spec.Ref, older.Spec.Version = "older", "older", "1.33.4"
		l.More = []spec.Object{older}
		l.run()
		return l
	}
	for asked, want := range map[string][]string{
		"{}":                             nil,
		"{kubelet: {extraArgs: {v: a}}}": nil,
		"{controlPlane: {replicas: 3}}":  {"1 control-plane: roll out 3 control-plane pods, 1.33.4, [{spec.controlPlane.replicas 2 to 3}]"},
		"{apiServer: {audit: {}}}":       {"1 control-plane: roll out 2 control-plane pods, 1.33.4, [{spec.apiServer.audit changed}]"},
		// No image of 1.34 is needed.
		`{version: "1.35"}`: {
			"1 control-plane: roll out 2 control-plane pods, 1.34.11, [{spec.version 1.33.4 to 1.34.11}]",
			"2 control-plane: roll out 2 control-plane pods, 1.35.9, [{spec.version 1.34.11 to 1.35.9}]",
			"3 web: replace 1 machine, 1.35.9, [{spec.version 1.33.4 to 1.35.9}]",
		},
	} {
		_, lines := planOf(start().with(asked).next())
		require.Equal(t, want, lines, asked)
	}

	l := start()
	upgrade := l.with(`{version: "1.35"}`).next()
	p, before := planOf(upgrade)
	l.Held.Running[spec.Ref(l.Cluster)] = p.Begin(upgrade.Running, upgrade.Revision, time.Now())
	_, after := planOf(l.with("{deletionProtection: true}").next())
	require.Equal(t, before, after, "an edit on the way must not let the control plane skip a minor")
	require.Equal(t, 33, addon.MinorOf(l.next().Revision.HostedVersion))
	l.with(`{version: "1.33"}`).Refuses("going back to 1.33 is a downgrade")
}
