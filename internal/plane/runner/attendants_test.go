package runner

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"

	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/plane"
)

func TestAnAttendantRestartsOnlyWhenItChangesAndOutlastsTheStack(t *testing.T) {
	r := &Runner{Home: plane.Home(t.TempDir())}
	attendant := component.Attendant{
		Cluster: types.NamespacedName{Namespace: "team", Name: "a"}, Name: "tool-a", Image: component.Image{Ref: "upstream.invalid/tool:v1"}, Kubeconfig: []byte("first"),
		Args: func(_, cluster, _ string) []string { return []string{cluster} },
	}
	// Another cluster has fetched the image, so no registry is asked.
	neighbour := plane.RosterEntry{
		Cluster: types.NamespacedName{Namespace: "team", Name: "b"}, Source: digest(attendant.Image),
		Manager: component.Manager{Name: "tool-b", Image: "tool@sha256:0", ClusterKubeconfig: []byte("another's")},
	}
	require.NoError(t, os.MkdirAll(r.Home.Image(neighbour.Image), 0o700))
	require.NoError(t, r.Home.SetRoster(plane.Roster{Managers: []plane.RosterEntry{neighbour}}))
	attend := func() plane.RosterEntry {
		_, err := r.Attend(t.Context(), attendant)
		require.NoError(t, err)
		roster, err := r.Home.Roster()
		require.NoError(t, err)
		require.Len(t, roster.Managers, 2)
		return roster.Managers[1]
	}
	first := attend()
	require.Equal(t, "first", string(first.ClusterKubeconfig))
	require.NoError(t, r.Run(nil))
	require.NoError(t, r.Keep(nil))
	require.Equal(t, first, attend())

	attendant.Kubeconfig = []byte("renewed")
	require.NotEqual(t, first.Release, attend().Release)

	credentials := filepath.Join(r.Home.Runs(), attendant.Name)
	require.NoError(t, os.MkdirAll(credentials, 0o700))
	require.NoError(t, r.Dismiss(attendant.Cluster))
	require.NoDirExists(t, credentials)
	attended, err := r.Attended()
	require.NoError(t, err)
	require.Equal(t, []types.NamespacedName{neighbour.Cluster}, attended)
}
