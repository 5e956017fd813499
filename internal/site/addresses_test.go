package site_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"go4.org/netipx"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
)

func TestARangeOfAnySizeIsSplitIntoThreePools(t *testing.T) {
	for free, want := range map[string][3][]string{
		"10.0.0.1-10.0.0.1":       {{"10.0.0.1"}},
		"10.0.0.1-10.0.0.5":       {{"10.0.0.1"}, {"10.0.0.2-10.0.0.5"}},
		"10.0.0.1-10.0.0.6":       {{"10.0.0.1"}, {"10.0.0.2-10.0.0.5"}, {"10.0.0.6"}},
		"10.0.0.2-10.255.255.254": {{"10.0.0.2-10.0.0.21"}, {"10.0.0.22-10.255.255.94"}, {"10.255.255.95-10.255.255.254"}},
	} {
		var network v1.SiteNetwork
		site.SplitAddresses(&network, netipx.MustParseIPRange(free))
		require.Equal(t, want, [3][]string{network.EndpointAddresses, network.NodeAddresses, network.ServiceAddresses}, free)
	}
}
