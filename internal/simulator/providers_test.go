package simulator

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/simulator/workload"
	"github.com/slipway-k8s/slipway/internal/site"
)

func TestASimulatedSiteNeverAsksTheRealOne(t *testing.T) {
	fleet, err := workload.Open(filepath.Join(t.TempDir(), "simulator.db"))
	require.NoError(t, err)
	defer fleet.Close()
	cluster, err := fleet.Create(t.Context(), workload.Identity{Key: types.NamespacedName{Name: "demo"}, ID: "ours"})
	require.NoError(t, err)
	_, err = cluster.Boot(workload.Order{Name: "cp", ControlPlane: true, Version: "v1.34.3"})
	require.NoError(t, err)
	// Any call to the real provider would panic.
	simulated := (&Simulator{fleet: fleet}).Providers(site.Providers{nil})[0].Connect(nil)

	var findings finding.List
	simulated.CheckSite(t.Context(), findings.About(v1.ObjectRef{}), nil)
	simulated.CheckImage(t.Context(), findings.About(v1.ObjectRef{}), nil, v1.NodeImageSpec{})
	require.Len(t, findings, 2)
	assert.False(t, findings.Refused())
	for _, f := range findings {
		assert.Contains(t, f.Problem, "not checked")
	}
	assert.NotEmpty(t, simulated.BootLog(t.Context(), &v1.ClusterRevisionSpec{ID: "ours"}, "cp"))
	assert.Empty(t, simulated.BootLog(t.Context(), &v1.ClusterRevisionSpec{ID: "theirs"}, "cp"))
}

// siteWithEndpoint renders an address that the simulator must not let Cluster API see.
type siteWithEndpoint struct{ site.Provider }

func (siteWithEndpoint) Render(*v1.ClusterRevisionSpec) site.Infrastructure {
	return site.Infrastructure{Cluster: site.Object{Spec: map[string]any{"controlPlaneEndpoint": map[string]any{"host": "192.0.2.10"}, "prefix": 24}}}
}

func TestASimulatedClusterNeverHasItsSitesEndpoint(t *testing.T) {
	spec, err := json.Marshal(new(Simulator).Providers(site.Providers{siteWithEndpoint{}})[0].Render(nil).Cluster.Spec)
	require.NoError(t, err)
	require.JSONEq(t, `{"prefix": 24}`, string(spec))
}
