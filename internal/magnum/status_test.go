package magnum

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

func (k *cluster) becomesReady() {
	k.object.Status.Conditions = []metav1.Condition{{Type: v1.ConditionReady, Status: metav1.ConditionTrue, ObservedGeneration: k.object.Generation}}
}

func (k *cluster) stalls(reason string, since time.Time) {
	k.object.Status.Conditions = []metav1.Condition{
		{Type: v1.ConditionReady, Status: metav1.ConditionFalse, ObservedGeneration: k.object.Generation, Message: "the cause"},
		{Type: v1.ConditionStalled, Status: metav1.ConditionTrue, Reason: reason, LastTransitionTime: metav1.NewTime(since)},
	}
}

func (k *cluster) statusAt(now time.Time) string {
	k.advance(now)
	return string(k.status())
}

func TestAnOperationEndsOnlyWithAVerdictOnItsOwnSpec(t *testing.T) {
	k, now := composed(t, ""), time.Now()
	require.Error(t, k.mayChange())
	k.becomesReady()
	require.Equal(t, "CREATE_COMPLETE", k.statusAt(now))

	k.begin(k.group(workers))
	k.object.Generation++
	assert.Equal(t, "UPDATE_IN_PROGRESS", k.statusAt(now.Add(24*time.Hour)))
	k.becomesReady()
	assert.Equal(t, "UPDATE_COMPLETE", k.statusAt(now))
	assert.Equal(t, []status{"CREATE_COMPLETE", "UPDATE_COMPLETE"}, []status{k.Groups[0].Status, k.Groups[1].Status})
}

func TestAStallFailsItAfterAGraceAndItMayYetComplete(t *testing.T) {
	k := composed(t, "")
	now := k.Created.Time
	k.stalls(v1.ReasonRefused, now)
	assert.Equal(t, stallGrace, k.advance(now))
	assert.Equal(t, "CREATE_FAILED", k.statusAt(now.Add(stallGrace)))
	assert.EqualValues(t, "the cause", k.reason())
	k.becomesReady()
	assert.Equal(t, "CREATE_COMPLETE", k.statusAt(now.Add(2*time.Hour)))
}

func TestAPausedCreationFailsOnlyAtItsTimeout(t *testing.T) {
	k := composed(t, "")
	k.stalls(v1.ReasonPaused, k.Created.Time)
	assert.Equal(t, time.Hour, k.advance(k.Created.Time))
	assert.Equal(t, "CREATE_FAILED", k.statusAt(k.Created.Add(time.Hour)))
	assert.EqualValues(t, "the create_timeout of 60 minutes has passed: the cause", k.reason())
}

func TestAGroupAutoscalesOnceItHasItsCount(t *testing.T) {
	k := composed(t, "auto_scaling_enabled=true max_node_count=5")
	own := k.specOf(workers)
	require.Nil(t, own.Autoscale)
	k.becomesReady()
	assert.Equal(t, "CREATE_IN_PROGRESS", k.statusAt(time.Now()), "the spec has changed again")
	assert.Equal(t, &v1.Autoscale{Min: new(int32(0)), Max: new(int32(5))}, own.Autoscale)
	require.ErrorContains(t, k.setCount(k.group(workers), 6, nil), "raise that first")
}

func TestARecordCountsOnlyInItsProjectsNamespace(t *testing.T) {
	k := composed(t, "")
	writeRecord(&k.object.ObjectMeta, k)
	require.NotNil(t, readCluster(k.object))
	k.object.Namespace = namespaceOf("another")
	assert.Nil(t, readCluster(k.object))
	assert.NotEqual(t, namespaceOf("Project"), namespaceOf("project"))
}
