package cli_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/vmware/govmomi/vim25/types"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/slipway-k8s/slipway/internal/site/vsphere/vspheretest"
)

func TestLoginAndInitAtAVCenter(t *testing.T) {
	vCenter := vspheretest.New(t)
	vCenter.AddGuest(types.VirtualMachineConfigSpec{Name: "vcsa"}, "192.0.2.3")
	inFolder(t, map[string]string{
		"ca.pem":   string(vCenter.Authority()),
		"govc.env": fmt.Sprintf("GOVC_URL=%s\nGOVC_USERNAME=%s\nGOVC_PASSWORD=%s\n", vCenter.Host, vspheretest.User, vspheretest.Password),
	})
	login := []string{"site", "login", "vcenter", "--kind", "vsphere", "--from", "govc.env", "-o", "yaml"}
	run(t, login...).requireRefused(t, "--thumbprint "+vCenter.Thumbprint())

	var secret corev1.Secret
	require.NoError(t, yaml.UnmarshalStrict([]byte(run(t, append(login, "--thumbprint", vCenter.Thumbprint())...).requireDone(t)), &secret))
	require.Subset(t, secret.Data, vCenter.Credentials())

	written := run(t, "init", "vsphere", "--from", "govc.env", "--ca-file", "ca.pem", "--addresses", "192.0.2.10-192.0.2.99")
	require.Equal(t, "site.yaml\ncluster.yaml\n", written.requireDone(t))
	require.NotContains(t, written.stderr, "Mend that first")
	requireStarterWorks(t, written)
	require.Contains(t, run(t, "render", "-f", "site.yaml", "-f", "cluster.yaml").requireDone(t), "resourcePool: /DC0/host/DC0_C0/Resources")
}
