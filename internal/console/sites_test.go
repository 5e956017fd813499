package console

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

func TestAPoolCountsOnlyItsOwnAddresses(t *testing.T) {
	holding := func(reserved v1.Reservation) v1.ClusterRevision {
		return v1.ClusterRevision{Spec: v1.ClusterRevisionSpec{Reserved: reserved}}
	}
	networks := networksOf(
		[]v1.SiteNetwork{{EndpointAddresses: []string{"192.0.2.10-192.0.2.11"}, NodeAddresses: []string{"192.0.2.32/28", "192.0.2.99"}}},
		[]v1.ClusterRevision{
			holding(v1.Reservation{Endpoint: "192.0.2.10", NodeAddresses: []string{"192.0.2.32-192.0.2.34"}}),
			holding(v1.Reservation{Endpoint: "192.0.2.11", NodeAddresses: []string{"192.0.2.99", "198.51.100.7"}}),
			holding(v1.Reservation{}),
		},
	)
	var pools []string
	for _, p := range networks[0].Pools {
		pools = append(pools, fmt.Sprintf("%s %d/%d %s", p.Label, p.Taken, p.Size, p.Tone))
	}
	assert.Equal(t, []string{"API endpoints 2/2 bad", "Machines 4/17 busy"}, pools)
}
