//go:build openstack

package openstack

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/site/openstack/openstacktest"
	"github.com/slipway-k8s/slipway/test/harness"
	"github.com/slipway-k8s/slipway/test/releases"
)

// installProvider gives the plane the provider and ORC, which the make target has compiled while it had a network.
func installProvider(t *testing.T, p *harness.Plane) {
	t.Helper()
	shop := releases.NewShop(t, p)
	provider := releases.Pinned(t, "openstack", "sigs.k8s.io/cluster-api-provider-openstack")
	providerImage, _ := shop.Push(t, "provider:v1", provider.Build(t, "", "cluster-api-provider-openstack"))
	shop.Publish(t, "infrastructure-openstack", provider.Version, "v1beta1", "infrastructure-components.yaml", provider.Manifest(t, ""))

	orc := releases.Pinned(t, "openstack", "github.com/k-orc/openstack-resource-controller/v2")
	orcImage, _ := shop.Push(t, "orc:v1", orc.Build(t, "/cmd/manager", "manager"))
	// Its release is this one file, with no metadata.
	manifest, err := os.ReadFile(filepath.Join(orc.Dir, "dist", "install.yaml"))
	require.NoError(t, err)
	orcRelease := filepath.Join(shop.Dir, "infrastructure-orc", orc.Version)
	require.NoError(t, os.MkdirAll(orcRelease, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(orcRelease, "install.yaml"), manifest, 0o644))

	p.Must(t, "stack", "apply", "--timeout", harness.Patience.String(), "-f", p.Write(t, "stack.yaml", fmt.Sprintf(`apiVersion: slipway.dev/v1
kind: Stack
metadata: {name: default}
spec:
  components:
    openstack: {version: %[2]s, image: %[3]q, manifest: %[1]q}
    openstack-resource-controller: {version: %[4]s, image: %[5]q, manifest: %[1]q}
`, shop.Dir, provider.Version, providerImage, orc.Version, orcImage)))
}

// addLoopbackNetwork makes an external one, since Cluster API dials the API's floating IP. By its name, init takes it before the lab's own.
func addLoopbackNetwork(admin openstacktest.User) string {
	external := admin.Make("network", "v2.0/networks", "network", object{"name": "loopback", "router:external": true})
	admin.Make("network", "v2.0/subnets", "subnet", object{"network_id": external, "ip_version": 4, "cidr": "127.0.2.0/24", "enable_dhcp": false})
	return external
}
