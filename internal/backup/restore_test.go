package backup

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/records"
)

func clusterWith(name, id string, hold v1.HoldState, reserved v1.Reservation) *Cluster {
	c := &Cluster{Key: types.NamespacedName{Namespace: "default", Name: name}, Revision: &v1.ClusterRevision{Spec: v1.ClusterRevisionSpec{ID: id, Reserved: reserved}}}
	if hold != "" {
		c.Revision.Hold = v1.NewHold(hold)
	}
	return c
}

func TestWhatAManagerHasDecidesWhetherAClusterIsRestored(t *testing.T) {
	saved := clusterWith("prod", "one", "", v1.Reservation{Endpoint: "192.0.2.10", NodeAddresses: []string{"192.0.2.20-192.0.2.29"}, MachineIDs: "100-109"})
	for name, c := range map[string]struct {
		present  *Cluster
		restored bool
		refusal  string
	}{
		"a neighbour":           {present: clusterWith("dev", "two", "", v1.Reservation{Endpoint: "192.0.2.11", MachineIDs: "110-119"}), restored: true},
		"half of itself":        {present: clusterWith("prod", "one", v1.HoldRestoring, saved.Revision.Spec.Reserved), restored: true},
		"itself":                {present: clusterWith("prod", "one", "", v1.Reservation{})},
		"itself, lost":          {present: clusterWith("prod", "one", v1.HoldLost, v1.Reservation{}), refusal: "slipway forget"},
		"a namesake":            {present: clusterWith("prod", "two", "", v1.Reservation{}), refusal: "another cluster called"},
		"an unstarted namesake": {present: &Cluster{Key: saved.Key}, refusal: "another cluster called"},
		"one with its address":  {present: clusterWith("dev", "two", "", v1.Reservation{Endpoint: "192.0.2.25"}), refusal: "192.0.2.25"},
		"one with its IDs":      {present: clusterWith("dev", "two", "", v1.Reservation{MachineIDs: "109-118"}), refusal: "machine IDs 109-109"},
	} {
		t.Run(name, func(t *testing.T) {
			restored, err := saved.isMissingFrom(map[types.NamespacedName]*Cluster{c.present.Key: c.present})
			if assert.Equal(t, c.restored, restored); c.refusal == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, c.refusal)
			}
		})
	}
}

func TestEveryClusterIsRestoredPausedAndOnlySlipwaysOwnPauseIsMarkedToEnd(t *testing.T) {
	for name, c := range map[string]struct {
		of                *Cluster
		annotations, spec string
		ends              bool
	}{
		"at work":             {clusterWith("a", "one", "", v1.Reservation{}), `{}`, `{}`, true},
		"paused by the Stack": {clusterWith("a", "one", "", v1.Reservation{}), `{"slipway.dev/stack-change":"busy"}`, `{"paused":true}`, true},
		"paused by another":   {clusterWith("a", "one", "", v1.Reservation{}), `{}`, `{"paused":true}`, false},
		"not Slipway's":       {&Cluster{}, `{}`, `{}`, false},
	} {
		t.Run(name, func(t *testing.T) {
			prepared, err := c.of.prepare(objectOf(t, `{"apiVersion":"cluster.x-k8s.io/v1beta2","kind":"Cluster","metadata":{"name":"a","annotations":`+c.annotations+`},"spec":`+c.spec+`}`))
			require.NoError(t, err)
			cluster, err := records.As[clusterv1.Cluster](prepared)
			require.NoError(t, err)
			_, ends := cluster.Annotations[v1.AnnotationPaused]
			assert.True(t, *cluster.Spec.Paused)
			assert.Equal(t, c.ends, ends)
			assert.NotContains(t, cluster.Annotations, v1.AnnotationStackChange)
		})
	}
}

func TestAClusterThatHadNotStartedIsRestoredPaused(t *testing.T) {
	prepared, err := new(Cluster).prepare(objectOf(t, `{"apiVersion":"slipway.dev/v1","kind":"ManagedCluster","metadata":{"name":"a"},"spec":{"site":"local"}}`))
	require.NoError(t, err)
	assert.JSONEq(t, `{"site":"local","paused":true}`, string(prepared.Fields["spec"]))
}
