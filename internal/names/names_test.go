package names_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/names"
)

func TestClusterIDTellsClustersApart(t *testing.T) {
	seen := map[string]bool{}
	for _, parts := range [][3]string{{"a", "b", "1"}, {"a", "b", "2"}, {"b", "a", "1"}, {"a-b", "c", "1"}, {"a", "b-c", "1"}, {"ab", "", "1"}} {
		id := names.ClusterID(parts[0], parts[1], parts[2])
		require.Regexp(t, "^[a-z0-9]{10}$", id)
		require.False(t, seen[id], parts)
		seen[id] = true
	}
}

func TestNodeLengthIsThatOfThePattern(t *testing.T) {
	require.Len(t, strings.Replace(names.NodePattern("demo", "web"), "{{ .random }}", "x7k2p", 1), names.NodeLength("demo", "web"))
}

func TestControlPlaneSortsFirst(t *testing.T) {
	groups := []string{"web", names.ControlPlane, "0"}
	slices.SortFunc(groups, names.CompareGroups)
	require.Equal(t, []string{names.ControlPlane, "0", "web"}, groups)
}
