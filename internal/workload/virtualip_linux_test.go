package workload

import (
	"net"
	"testing"

	"github.com/stretchr/testify/require"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/slipway-k8s/slipway/internal/explain"
)

func TestAnUnheldAddressIsToldFromAServerThatIsDown(t *testing.T) {
	server, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	endpoint := clusterv1.APIEndpoint{Host: "127.0.0.2", Port: int32(server.Addr().(*net.TCPAddr).Port)}
	machines := []explain.Machine{{Name: "cp", Group: "control-plane", Address: "127.0.0.1"}, {Name: "worker", Group: "web", Address: "127.0.0.3"}}

	require.Contains(t, ProbeBehindVirtualIP(t.Context(), machines, endpoint, "kube-vip")[0], "no working machine holds the virtual IP 127.0.0.2")
	require.NoError(t, server.Close())
	require.Equal(t, []string{"cp is up at 127.0.0.1, and its API server is not"}, ProbeBehindVirtualIP(t.Context(), machines, endpoint, "kube-vip"))
}
