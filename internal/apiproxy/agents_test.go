package apiproxy

import (
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const east, west = "https://192.0.2.1:6444", "https://192.0.2.2:6444"

// leases are those of the two agents, each after so many renewals.
func leases(serves string, renewals ...int) (all []coordinationv1.Lease) {
	for i, count := range renewals {
		all = append(all, coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{
			Name: fmt.Sprint(i), ResourceVersion: fmt.Sprint(count),
			Annotations: map[string]string{annotationAddress: fmt.Sprintf("192.0.2.%d:6444", i+1), annotationServes: serves},
		}})
	}
	return all
}

func TestAnAgentIsKeptUntilItFallsSilent(t *testing.T) {
	now := time.Now()
	agents := roll{}.after(leases("a,b", 1, 1), now)
	assert.Empty(t, agents.choose("a", "", now), "a Lease that was never seen to change may be a dead agent's")

	agents = agents.after(leases("a,b", 2, 2), now)
	assert.Equal(t, []string{east, west, ""}, []string{agents.choose("a", east, now), agents.choose("a", west, now), agents.choose("c", east, now)})

	now = now.Add(staleAfter)
	agents = agents.after(leases("a,b", 2, 3), now)
	assert.Equal(t, west, agents.choose("a", east, now))
	assert.Empty(t, agents.after(leases("b", 2, 4), now).choose("a", west, now), "its route has stopped working")
}

func TestClustersAreSpreadOverTheAgents(t *testing.T) {
	now, shares := time.Now(), map[string]int{}
	for i := range 100 {
		cluster := fmt.Sprint("cluster", i)
		shares[roll{}.after(leases(cluster, 1, 1), now).after(leases(cluster, 2, 2), now).choose(cluster, "", now)]++
	}
	assert.InDelta(t, 50, shares[east], 15)
	assert.InDelta(t, 50, shares[west], 15)
}

func TestARouteNamesOneWholeNetwork(t *testing.T) {
	id := uuid.NewString()
	for network, valid := range map[string]bool{id: true, "": false, id[24:]: false, "urn:uuid:" + id: false, "../" + id[3:]: false} {
		assert.Equal(t, valid, Route{"a", network, netip.MustParseAddrPort("10.0.0.1:6443")}.isValid(), network)
	}
}
