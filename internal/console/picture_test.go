package console

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
)

func TestARolloutIsDrawnAsOldAndNew(t *testing.T) {
	cluster := ready("demo", "1.34.3")
	cluster.Status.ControlPlane = v1.MachineCounts{Desired: 2, Current: 2, Ready: 1}
	cluster.Status.NodeGroups = []v1.NodeGroupStatus{{Name: "web", Version: "1.34.3", MachineCounts: v1.MachineCounts{Desired: crowd + 5}}}
	machines := append(slices.Repeat([]explain.Machine{{Group: "web", Version: "1.33.4", Phase: explain.Ready}}, crowd),
		explain.Machine{Group: "web", Version: "1.34.3", Phase: explain.Ready},
		explain.Machine{Group: "web", Version: "1.34.3", Phase: explain.Booting},
		explain.Machine{Group: "dropped", Version: "1.34.3", Phase: explain.Ready},
	)
	lanes := lanesOf(cluster, machines)
	require.Len(t, lanes, 3)
	hosted, web, dropped := lanes[0], lanes[1], lanes[2]

	assert.Equal(t, []bool{true, false}, hosted.Pods)
	assert.Zero(t, hosted.Vacant)
	assert.Equal(t, []int{crowd, 1, 3}, []int{web.Old, web.Done, web.Vacant})
	assert.True(t, web.Tiles[0].IsDot)
	assert.False(t, web.Tiles[crowd+1].IsDot, "a machine that is not ready keeps its tile")
	assert.True(t, dropped.Tiles[0].IsOld)

	response := httptest.NewRecorder()
	newConsole(t).render(response, http.StatusOK, page{Template: "cluster", Content: clusterPage{summary: summary{ManagedCluster: cluster}, Lanes: lanes}})
	for _, text := range []string{"Hosted pod", "1 of 23 new", "3 machines to come", "being removed"} {
		assert.Contains(t, response.Body.String(), text)
	}
}
