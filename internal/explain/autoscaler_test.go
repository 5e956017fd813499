package explain_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
)

func TestAnAutoscalerThatHasNotStartedIsReported(t *testing.T) {
	now, whole := time.Unix(1e9, 0), explain.Verdict{State: explain.Settled, Reason: v1.ReasonReady}
	o := explain.Observed{Now: now, Revision: &v1.ClusterRevisionSpec{Cluster: v1.ManagedClusterSpec{NodeGroups: []v1.NodeGroup{{Autoscale: &v1.Autoscale{}}}}}}
	status := func(state v1.AutoscalerState, age time.Duration) *v1.AutoscalerStatus {
		return &v1.AutoscalerStatus{State: state, Since: metav1.NewTime(now.Add(-age)), Message: "cause", Cure: "cure"}
	}
	require.Equal(t, whole, o.WithAutoscaler(whole, status(v1.AutoscalerRunning, 0)))
	require.Equal(t, "the autoscaler has not started: cause", o.WithAutoscaler(whole, status(v1.AutoscalerStarting, time.Minute)).Line())

	for line, stuck := range map[string]*v1.AutoscalerStatus{
		"the autoscaler has not started: cause; cure": status(v1.AutoscalerStarting, time.Hour),
		"the autoscaler does not run: cause; cure":    status(v1.AutoscalerFailing, 0),
	} {
		verdict := o.WithAutoscaler(whole, stuck)
		require.Equal(t, []any{explain.Stalled, v1.ReasonAutoscaler, line}, []any{verdict.State, verdict.Reason, verdict.Line()})
	}
	other := explain.Verdict{Reason: v1.ReasonNodeDown}
	require.Equal(t, other, o.WithAutoscaler(other, status(v1.AutoscalerFailing, 0)))
}
