package simulated

import (
	"fmt"
	"math/rand/v2"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// documents are the files of a user who keeps editing them.
type documents struct {
	site     v1.Site
	template v1.ClusterTemplate
	cluster  v1.ManagedCluster

	random *rand.Rand
	minor  int
	// edits makes each edit's value a new one.
	edits int
}

func newDocuments(name string, random *rand.Rand) *documents {
	kind := func(kind string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: v1.GroupVersion.String(), Kind: kind}
	}
	named := metav1.ObjectMeta{Name: name}
	return &documents{
		random: random, minor: 31,
		site: v1.Site{TypeMeta: kind(v1.KindSite), ObjectMeta: metav1.ObjectMeta{Name: "local"}, Spec: v1.SiteSpec{
			Local: &v1.LocalSite{}, AllowedPatches: []v1.AllowedPatch{
				{Kind: "KubeadmControlPlane", Path: "/spec"}, {Kind: "KubeadmConfigTemplate", Path: "/spec"}, {Kind: "MachineDeployment", Path: "/spec"},
			},
		}},
		template: v1.ClusterTemplate{TypeMeta: kind(v1.KindClusterTemplate), ObjectMeta: named, Spec: v1.ManagedClusterSpec{Site: "local"}},
		cluster: v1.ManagedCluster{TypeMeta: kind(v1.KindManagedCluster), ObjectMeta: named, Spec: v1.ManagedClusterSpec{
			ClusterTemplate: name, Version: "1.31", NodeGroups: []v1.NodeGroup{{Name: "a", Replicas: new(int32(2))}},
		}},
	}
}

func (d *documents) anyGroup() *v1.NodeGroup {
	return &d.cluster.Spec.NodeGroups[d.random.IntN(len(d.cluster.Spec.NodeGroups))]
}

// fresh returns a value that no earlier edit used.
func (d *documents) fresh() string {
	d.edits++
	return fmt.Sprint("v", d.edits)
}

func (d *documents) patch(kind, group, path, value string) {
	d.cluster.Spec.Patches = []v1.Patch{{Kind: kind, Group: group, Path: path, Value: &runtime.RawExtension{Raw: []byte(value)}}}
}

type edit struct {
	name   string
	change func(*documents)
}

// gentleEdits must never replace a machine.
var gentleEdits = []edit{
	{"replicas", func(d *documents) { d.anyGroup().Replicas = new(d.random.Int32N(4)) }},
	{"control-plane replicas", func(d *documents) {
		d.cluster.Spec.ControlPlane.Replicas = new(4 - *spec.DefaultCluster(&d.cluster.Spec).ControlPlane.Replicas)
	}},
	{"new group", func(d *documents) {
		groups := &d.cluster.Spec.NodeGroups
		*groups = slices.Insert(*groups, 0, v1.NodeGroup{Name: d.fresh(), Replicas: new(1 + d.random.Int32N(2))})
		// With a third, the oldest group goes, as in a rename.
		*groups = (*groups)[:min(len(*groups), 2)]
	}},
	{"labels and taints", func(d *documents) {
		group := d.anyGroup()
		group.Role, group.Labels, group.Taints = d.fresh(), map[string]string{d.fresh(): "x"}, []v1.Taint{{Key: d.fresh(), Effect: "NoSchedule"}}
	}},
	{"site", func(d *documents) {
		d.site.Spec.Region, d.site.Spec.Local.Egress = d.fresh(), !d.site.Spec.Local.Egress
	}},
	{"template", func(d *documents) { d.template.Spec.Scheduler.ExtraArgs = map[string]string{"flag": d.fresh()} }},
	{"timeouts", func(d *documents) { d.cluster.Spec.Healing.DrainTimeout = fmt.Sprint(10+d.random.IntN(50), "m") }},
}

// roughEdits may.
var roughEdits = []edit{
	{"size", func(d *documents) { d.anyGroup().Size.CPU = new(1 + d.random.Int32N(64)) }},
	{"control-plane size", func(d *documents) { d.cluster.Spec.ControlPlane.Size.Memory = fmt.Sprint(2+d.random.IntN(64), "Gi") }},
	{"disk, which this site ignores", func(d *documents) { d.anyGroup().Size.Disk = fmt.Sprint(5+d.random.IntN(64), "Gi") }},
	{"zone", func(d *documents) { d.anyGroup().Zone = d.fresh() }},
	{"kubelet flag", func(d *documents) { d.cluster.Spec.Kubelet.ExtraArgs = map[string]string{"flag": d.fresh()} }},
	{"API server flag", func(d *documents) { d.cluster.Spec.APIServer.ExtraArgs = map[string]string{"flag": d.fresh()} }},
	{"file", func(d *documents) {
		d.cluster.Spec.Files = []v1.File{{Path: "/etc/motd", Content: d.fresh(), Groups: []string{"control-plane"}}}
	}},
	{"worker patch", func(d *documents) {
		d.patch("KubeadmConfigTemplate", "", "/spec/template/spec/postKubeadmCommands/-", fmt.Sprintf("%q", d.fresh()))
	}},
	{"size, with a wider surge", func(d *documents) {
		d.anyGroup().Size.CPU = new(1 + d.random.Int32N(64))
		d.patch("MachineDeployment", "", "/spec/rollout/strategy/rollingUpdate/maxSurge", `"60%"`)
	}},
	// Only Cluster API knows that this one, unlike its neighbours, is no reason for a rollout.
	{"patch that Cluster API overlooks", func(d *documents) {
		d.patch("KubeadmControlPlane", "control-plane", "/spec/kubeadmConfigSpec/joinConfiguration/discovery/tlsBootstrapToken", fmt.Sprintf("%q", d.fresh()))
	}},
	{"upgrade", func(d *documents) {
		d.minor = min(d.minor+1+d.random.IntN(2), 35)
		d.cluster.Spec.Version = fmt.Sprint("1.", d.minor)
		for i := range d.cluster.Spec.NodeGroups {
			d.cluster.Spec.NodeGroups[i].Version = ""
		}
	}},
	{"upgrade but for one group", func(d *documents) {
		for i := range d.cluster.Spec.NodeGroups {
			d.cluster.Spec.NodeGroups[i].Version = ""
		}
		d.anyGroup().Version, d.minor = d.cluster.Spec.Version, min(d.minor+1, 35)
		d.cluster.Spec.Version = fmt.Sprint("1.", d.minor)
	}},
	{"refresh", func(d *documents) { d.cluster.Spec.Revision = d.fresh() }},
}
