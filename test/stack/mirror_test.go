package stack

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/mirror"
	"github.com/slipway-k8s/slipway/test/harness"
	"github.com/slipway-k8s/slipway/test/releases"
)

func TestAProviderComesFromTheSitesMirror(t *testing.T) {
	m := managerOn(t, harness.NewUnprivilegedPlane(t).Up(t))
	inside := releases.NewShop(t, m.Plane)
	m.shop.publishStandIn(t, ipam("v1.1.1", "v1", "v2"))
	m.shop.AsOverrides(t)
	site := m.Write(t, "site.yaml", fmt.Sprintf("%s  registry: {mirror: %s/closed, plainHTTP: true}\n", proxmoxSite, inside.Host()))
	stack := m.Write(t, "stack.yaml", "{apiVersion: slipway.dev/v1, kind: Stack, metadata: {name: default}, spec: {components: {ipam-in-cluster: {version: v1.1.1}}}}")

	m.exits(2, "lacks 2 of 2 items", "mirror", "check", "-f", site, "-f", stack)
	m.exits(1, "--insecure "+m.shop.Host(), "mirror", "save", "bundle.tar", "-f", stack)
	m.must("mirror", "save", "bundle.tar", "-f", stack, "--insecure", m.shop.Host())
	m.shop.Registry.Close()
	require.NoError(t, os.RemoveAll(m.shop.Dir))

	m.must("mirror", "load", "bundle.tar", "-f", site)
	m.must("mirror", "check", "-f", site, "-f", stack)
	m.must("apply", "-f", stack, "-f", site, "--providers", "none", "--yes", "--timeout", harness.Patience.String())
	assert.Contains(t, m.report(ipamName), "release=v1.1.1")
	assert.True(t, strings.HasPrefix(m.stack().Status.Installed[1].Images[0], inside.Host()+"/closed/"))

	listed := harness.Decode[struct{ Items []mirror.Item }](t, m.must("mirror", "list", "-o", "json", "--from", inside.Host()+"/closed", "--insecure", inside.Host()))
	assert.Len(t, listed.Items, 2, "the manager's own Stack is listed")
}
