package egress_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/egress"
)

func proxied() *v1.ClusterRevisionSpec {
	return &v1.ClusterRevisionSpec{
		Site: v1.SiteSpec{
			Egress:   v1.Egress{Registry: &v1.Registry{Mirror: "site.example", PlainHTTP: true}, Proxy: &v1.Proxy{HTTPS: "http://site.example:3128", NoProxy: []string{"git.example", "localhost"}}},
			Networks: []v1.SiteNetwork{{CIDR: "192.0.2.0/24"}},
		},
		Cluster:  v1.ManagedClusterSpec{Network: v1.ClusterNetwork{Pods: "10.32.0.0/16", Services: "10.33.0.0/20", Domain: "shop.test", EndpointName: "api.example"}},
		Reserved: v1.Reservation{Endpoint: "198.51.100.1", NodeAddresses: []string{"192.0.2.20-192.0.2.22"}},
	}
}

func TestExceptionsAreWholeRanges(t *testing.T) {
	revision := proxied()
	require.Equal(t, []string{
		".shop.test", ".svc", "10.32.0.0/16", "10.33.0.0/20", "127.0.0.0/8", "169.254.0.0/16", "192.0.2.0/24", "198.51.100.1", "api.example", "git.example", "localhost",
	}, egress.Of(revision).NoProxy)
	require.Equal(t, proxied(), revision)

	revision.Site.Networks = nil
	require.Subset(t, egress.Of(revision).NoProxy, []string{"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"})
}

func TestAClustersOwnSettingsTakeThePlaceOfTheSitesWhole(t *testing.T) {
	revision := proxied()
	revision.Cluster.Egress = v1.Egress{Registry: &v1.Registry{Mirror: "own.example"}, Proxy: &v1.Proxy{}}
	require.Equal(t, egress.Settings{Mirror: "own.example"}, egress.Of(revision))
}

func TestAnImageKeepsItsRegistryInTheMirror(t *testing.T) {
	for ref, want := range map[string]string{
		"nginx:1":                      "m.example/c/docker.io/library/nginx:1",
		"team/app":                     "m.example/c/docker.io/team/app",
		"git.example:5000/app@sha256:": "m.example/c/git.example-5000/app@sha256:",
		"m.example/c/quay.io/app":      "m.example/c/quay.io/app",
	} {
		require.Equal(t, want, egress.Settings{Mirror: "m.example/c"}.Image(ref))
		require.Equal(t, ref, egress.Settings{}.Image(ref))
	}
}
