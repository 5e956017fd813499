package plan_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/plan"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func withBounds(least, most int32) *v1.ClusterRevisionSpec {
	bounded := revision("1.34.3", 1, "a", int(most))
	bounded.Cluster.NodeGroups[0].Autoscale = &v1.Autoscale{Min: &least, Max: &most}
	return bounded
}

func TestAPlanTakesAnAutoscaledGroupAsItIs(t *testing.T) {
	require.Equal(t, []string{"1 control-plane +1 ~0[] -[]", "2 a +2 ~0[] -[]", "peak 3"}, lines(plan.Make(change(nil, withBounds(2, 9)), nil)))

	// The group has three machines, and the count that the autoscaler last gave it.
	planned := func(count int32, next *v1.ClusterRevisionSpec, judgement plan.Judgement) []string {
		c := change(revision("1.34.3", 1, "a", 3), next)
		c.Running, c.Scaled = withBounds(1, 9), spec.Scaled{"a": count}
		return lines(plan.Make(c, map[string]plan.Judgement{"a": judgement}))
	}
	for _, count := range []int32{2, 3, 5} {
		require.Equal(t, []string{"peak 4"}, planned(count, withBounds(1, 8), outdated()), "scaling that is under way is not the plan's")
	}
	require.Equal(t, []string{"1 a +0 ~3[a1 a2 a3] -[]", "peak 5"}, planned(3, withBounds(1, 9), outdated("a1", "a2", "a3")))
	require.Equal(t, []string{"1 a +2 ~0[] -[]", "peak 6"}, planned(3, withBounds(5, 9), outdated()))
	require.Equal(t, []string{"1 a +0 ~0[] -[a1]", "peak 4"}, planned(3, withBounds(0, 2), outdated()))
	require.Equal(t, []string{"1 a +1 ~0[] -[]", "peak 5"}, planned(3, revision("1.34.3", 1, "a", 4), outdated()))
}
