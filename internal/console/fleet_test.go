package console

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/versions"
)

// On this day Kubernetes 1.33 has ended, 1.34 is about to, and 1.36 has long to go.
var today = time.Date(2026, 10, 1, 15, 0, 0, 0, time.UTC)

func clusterIn(name, state, reason, version string) *v1.ManagedCluster {
	cluster := &v1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}}
	cluster.Status.Version, cluster.Status.Nodes = version, "1/1"
	meta.SetStatusCondition(&cluster.Status.Conditions, metav1.Condition{Type: v1.ConditionReady, Status: metav1.ConditionFalse, Reason: reason})
	meta.SetStatusCondition(&cluster.Status.Conditions, metav1.Condition{Type: state, Status: metav1.ConditionTrue, Reason: reason})
	return cluster
}

func ready(name, version string) *v1.ManagedCluster {
	return clusterIn(name, v1.ConditionReady, v1.ReasonReady, version)
}

func shown(q fleetQuery, clusters ...*v1.ManagedCluster) (p fleetPage, names []string) {
	var fleet []summary
	for _, cluster := range clusters {
		fleet = append(fleet, summarize(cluster, nil, versions.Builtin(), today))
	}
	p = q.choose(fleet)
	for _, row := range p.Rows {
		names = append(names, row.Name)
	}
	return p, names
}

func TestWhatNeedsAttentionComesFirst(t *testing.T) {
	expired, lagging, updatable := ready("expired", "1.36.1"), ready("lagging", "1.36.1"), ready("updatable", "1.36.1")
	expired.Status.CertificatesExpire = "2026-09-30"
	lagging.Status.NodeGroups = []v1.NodeGroupStatus{{Version: "1.33.4"}}
	updatable.Status.Updates, updatable.Labels = []string{"a newer image"}, map[string]string{"team": "Web"}
	fleet := []*v1.ManagedCluster{
		ready("a-fine", "1.36.1"), updatable, ready("ending", "1.34.3"), lagging,
		clusterIn("rolling", v1.ConditionReconciling, v1.ReasonWaitingForNodes, "1.36.1"),
		clusterIn("held", v1.ConditionStalled, v1.ReasonAwaitingApproval, "1.36.1"), expired,
		clusterIn("stalled", v1.ConditionStalled, v1.ReasonDrainBlocked, "1.36.1"),
	}
	for query, want := range map[fleetQuery]string{
		{}:                            "stalled expired held rolling lagging ending updatable a-fine",
		{Filter: "attention"}:         "stalled expired held",
		{Filter: "end-of-life"}:       "lagging ending",
		{Search: "TEAM=web ready"}:    "updatable",
		{Search: "approval"}:          "held",
		{Search: "1.34", Page: 7}:     "ending",
		{Search: "nothing", Page: -1}: "",
	} {
		_, names := shown(query, fleet...)
		assert.Equal(t, want, strings.Join(names, " "), query)
	}
}

func TestPagesHoldEachClusterOnce(t *testing.T) {
	var fleet []*v1.ManagedCluster
	var all, seen []string
	for i := range 2*rowsPerPage + 1 {
		all = append(all, fmt.Sprintf("c%04d", i))
		fleet = append(fleet, ready(all[i], "1.36.1"))
	}
	for i, next := range []string{"?page=2&q=c", "?page=3&q=c", ""} {
		p, names := shown(fleetQuery{Search: "c", Page: i + 1}, fleet...)
		seen = append(seen, names...)
		assert.Equal(t, next, p.Next)
	}
	assert.Equal(t, all, seen)
}

func TestUpgradesAreThoseWithAnImageForEveryMinor(t *testing.T) {
	var images []v1.NodeImage
	for _, text := range []string{"here talos ", "here debian 1.32.3", "here debian 1.32.9", "here debian 1.33.1", "here debian 1.33.4", "here ubuntu 1.34.1", "there debian 1.34.1", "here debian 1.35.1"} {
		words := strings.Split(text, " ")
		images = append(images, v1.NodeImage{ObjectMeta: metav1.ObjectMeta{Name: text}, Spec: v1.NodeImageSpec{Site: words[0], OS: words[1], Version: words[2]}})
	}
	cluster := &v1.ManagedCluster{Spec: v1.ManagedClusterSpec{Version: "1.32"}, Status: v1.ManagedClusterStatus{Image: images[1].Name}}
	assert.Equal(t, []string{"1.33"}, upgradesOf(cluster, images))
	cluster.Spec.Version = "1.32.3"
	assert.Equal(t, []string{"1.32.9", "1.33.1", "1.33.4"}, upgradesOf(cluster, images))
	cluster.Status.Image = images[0].Name
	assert.Empty(t, upgradesOf(cluster, images))
}
