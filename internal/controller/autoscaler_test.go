package controller

import (
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

func TestATenantHasNoSayInWhatTheManagerRuns(t *testing.T) {
	revision := &v1.ClusterRevisionSpec{
		Site:    v1.SiteSpec{Egress: v1.Egress{Registry: &v1.Registry{Mirror: "site.example"}}},
		Cluster: v1.ManagedClusterSpec{Egress: v1.Egress{Registry: &v1.Registry{Mirror: "tenant.example"}, Proxy: &v1.Proxy{HTTPS: "http://tenant.example"}}},
	}
	attendant, err := attendantOf(client.ObjectKey{Name: "a"}, revision, v1.AutoscalerPin{Repository: "upstream.example/tool", Version: "v1.34.5"},
		&rest.Config{Host: "https://a.example", ExecProvider: &clientcmdapi.ExecConfig{Command: "plugin"}})
	require.NoError(t, err)
	require.Equal(t, "site.example/upstream.example/tool:v1.34.5", attendant.Image.Egress.Image(attendant.Image.Ref))
	require.Empty(t, attendant.Image.Egress.Environment())
	require.NotContains(t, string(attendant.Kubeconfig), "plugin")
}
