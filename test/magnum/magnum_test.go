//go:build openstack

package magnum

import (
	"net/http"
	"testing"

	"github.com/slipway-k8s/slipway/test/harness"
)

func TestMagnum(t *testing.T) {
	harness.RequireLoopbackOnly(t, "test-magnum")
	c := startCloud(t)
	t.Run("clients", func(t *testing.T) {
		c.lab.AddService(t, "container-infra", c.url+"/v1")
		// It needs the lab's projects as they are made.
		t.Run("recorded exchanges", c.replays)
		for name, test := range map[string]func(*testing.T){
			"policy": c.keepsThePolicy, "openstack coe": c.servesTheCommandLine, "gophercloud": c.servesGophercloud, "Terraform": c.servesTerraform, "tempest": c.passesTempest,
			"mistakes": c.refusesInTheRequest, "quota": c.holdsTheQuota, "timeout": c.timesOut, "credentials": c.outlivesItsCreator, "nodes": c.minds,
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(t)
			})
		}
	})
	t.Run("TLS", c.servesTLS)
	t.Run("a restore", c.isRestored)
	t.Run("an outage of Keystone", func(t *testing.T) {
		c.plane.Up(t, "--simulate")
		c.awaitAPI(t)
		alice := c.as(t, "alice")
		c.lab.Stop(t)
		alice.refused(http.StatusServiceUnavailable, "Keystone", "GET /v1/clusters", nil)
	})
}
