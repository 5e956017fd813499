package review_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// withMinors returns a manager that has the image mN of 1.N.1 for each minor.
func withMinors(minors ...int) *manager {
	objects := []spec.Object{newSite("here")}
	for _, minor := range minors {
		objects = append(objects, newImage(fmt.Sprint("m", minor), fmt.Sprintf("1.%d.1", minor)))
	}
	return holding(objects...)
}

func hops(cluster review.Cluster) (all []string) {
	for _, hop := range cluster.Hops {
		all = append(all, hop.Group+" "+hop.Image.Name)
	}
	return all
}

func TestUpgradeTakesOneMinorAtATime(t *testing.T) {
	m := withMinors(31, 32, 33, 34, 35, 36).start(t, newCluster("1.31"))
	require.Empty(t, hops(accepted(t, m.review(newCluster("1.32")))))
	require.Equal(t, []string{"control-plane m32", "control-plane m33"}, hops(accepted(t, m.review(newCluster("1.34")))), "workers move once")
	require.Equal(t, []string{"control-plane m32", "control-plane m33", "control-plane m34", "web m34", "control-plane m35"},
		hops(accepted(t, m.review(newCluster("1.36")))), "and earlier only to stay within three minors")

	withoutWorkers := newCluster("1.35")
	withoutWorkers.Spec.NodeGroups = nil
	require.Contains(t, refused(t, m.review(withoutWorkers)), "remove the group first")
}

func TestUpgradeIsRefused(t *testing.T) {
	m := withMinors(31, 32, 34, 38).start(t, newCluster("1.32"))
	require.Contains(t, refused(t, m.review(newCluster("1.34"))), "one minor at a time (1.33, 1.34), and the site has no usable debian/amd64 NodeImage for 1.33")
	require.Contains(t, refused(t, m.review(newCluster("1.31"))), "going back to 1.31 is a downgrade")
	require.Contains(t, refused(t, m.review(newImage("patch", "1.32.0"), newCluster("1.32.0"))), "going back to 1.32.0 is a downgrade")
	require.Contains(t, m.review(newCluster("1.38")).Findings.Summary(), "1.37", "the catalogue's ceiling")
}

func TestDowngradeIsJudgedByWhatRuns(t *testing.T) {
	m, ref := withMinors(32, 33).start(t, newCluster("1.32")), spec.Ref(newCluster(""))
	m.Held.Running[ref] = accepted(t, m.review(newCluster("1.33"))).Revision
	m.Held.Machines[ref] = append(m.Held.Machines[ref], explain.Machine{Name: "new", Group: "control-plane", Version: "1.33.1", Phase: explain.Booting})
	withdrawn := accepted(t, m.review(newImage("newer", "1.32.9"), newCluster("1.32")))
	require.Equal(t, "m32", withdrawn.Revision.ImageName, "it goes back to the patch that runs")

	m.Held.Machines[ref][2].Node = "new"
	require.Contains(t, refused(t, m.review(newCluster("1.32"))), "downgrade")
}

func TestGroupMayLagWithinTheSkewPolicy(t *testing.T) {
	lagging := func(version string) *v1.ManagedCluster {
		cluster := newCluster(version)
		cluster.Spec.NodeGroups[0].Version = "1.31"
		return cluster
	}
	m := withMinors(31, 32, 33, 34, 35).start(t, newCluster("1.31"))
	result := m.review(newImage("newer", "1.31.9"), lagging("1.34"))
	require.Equal(t, "m31", accepted(t, result).Revision.ImageOf("web").Name, "pinning a group replaces none of it")
	require.Contains(t, places(result.Findings), "warning demo spec.nodeGroups[0].version")
	require.Contains(t, refused(t, m.review(lagging("1.35"))), "4 minors behind")
}

func TestRefreshTakesWhatWaits(t *testing.T) {
	template := func(flag string) *v1.ClusterTemplate {
		return &v1.ClusterTemplate{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "base"}, Spec: v1.ManagedClusterSpec{
			Site: "here", Kubelet: v1.Kubelet{Component: v1.Component{ExtraArgs: map[string]string{"a": flag, "b": flag}}},
			NodeGroups: []v1.NodeGroup{{Name: "other"}, {Name: "web", Role: flag, Replicas: new(int32(5))}},
		}}
	}
	cluster := newCluster("1.34")
	cluster.Spec.Site, cluster.Spec.ClusterTemplate, cluster.Spec.Kubelet.ExtraArgs = "", "base", map[string]string{"b": "own"}
	cluster.Spec.NodeGroups[0].Replicas = new(int32(0))
	m := holding(newSite("here"), newImage("first", "1.34.3"), template("old")).start(t, cluster)

	edited, otherSystem := newSite("here"), newImage("ubuntu", "1.34.9")
	edited.Spec.Local, otherSystem.Spec.OS = &v1.LocalSite{CIDR: "10.9.0.0/16", Egress: true}, "ubuntu"
	documents := []spec.Object{edited, template("new"), newImage("patch", "1.34.4"), otherSystem, cluster}
	result := m.review(documents...)
	require.False(t, accepted(t, result).Changed())
	require.Equal(t, []string{"image patch (Kubernetes 1.34.4)", "new settings of Site here", "new values of ClusterTemplate base"}, result.Updates(result.Clusters[0]))

	cluster.Annotations = map[string]string{v1.AnnotationRequest: `{"serial": 1, "refresh": true}`}
	next := accepted(t, m.review(documents...)).Revision
	require.Equal(t, "patch", next.ImageName)
	require.Equal(t, &v1.LocalSite{CIDR: "10.213.0.0/16", Directory: "/var/lib/slipway-local", Egress: true}, next.Site.Local)
	require.Equal(t, map[string]string{"a": "new", "b": "own"}, next.Cluster.Kubelet.ExtraArgs)
	require.Len(t, next.Cluster.NodeGroups, 1)
	require.Equal(t, []any{"new", int32(0)}, []any{next.Cluster.NodeGroups[0].Role, *next.Cluster.NodeGroups[0].Replicas})

	m.Held.Running[spec.Ref(cluster)] = next
	require.False(t, accepted(t, m.review(append(documents, newImage("later", "1.34.5"))...)).Changed(), "a request is taken up once")
}
