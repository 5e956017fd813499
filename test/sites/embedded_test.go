package sites

import (
	"strings"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/test/harness"
)

// testEmbedded drives the built binary, after testKubeVirt has made a host cluster of the server.
func testEmbedded(s server) {
	p := harness.NewUnprivilegedPlane(s).Up(s)
	siteFile := func(kind string, replaced ...string) string {
		return p.Write(s, kind+".yaml", strings.NewReplacer(replaced...).Replace(example(s.T, kind, "site.yaml")))
	}
	for _, file := range []string{siteFile("metal3", "images.example.org", freeAddress(s.T)), siteFile("sidero")} {
		result := p.Run(s, "apply", "-f", file)
		require.Equal(s, 2, result.Code)
		require.Contains(s, result.Stderr, "in the manager's cluster, and the embedded plane runs no pods")
		require.Contains(s, result.Stderr, "slipway install")
	}
	own := p.Write(s, "own.yaml", "{apiVersion: slipway.dev/v1, kind: Site, metadata: {name: own}, spec: {kubevirt: {}}}")
	require.Contains(s, p.Run(s, "site", "check", "-f", own).Stderr, "the embedded plane runs no pods")

	file := siteFile("kubevirt", "https://host.example.org:6443", s.config.Host)
	require.Contains(s, p.Run(s, "site", "check", "-f", file).Stderr, "slipway site login virt")
	weak := p.Run(s, "site", "login", "-f", file, "--from", p.Write(s, "weak", string(s.kubeconfig(s.token("machines", "powerless")))))
	require.Equal(s, 2, weak.Code)
	require.Contains(s, weak.Stderr, "may not get, create, update, delete virtualmachines")
	p.Must(s, "site", "login", "-f", file, "--from", p.Write(s, "good", string(s.kubeconfig(s.token("machines", "slipway")))))
	require.Contains(s, p.Must(s, "site", "check", "-f", file).Stdout, "passed its checks, with 1 image")

	uri := startLibvirtd(s.T, "none").host(s.T, exampleHost(s.T))
	file = siteFile("libvirt", "qemu+tcp://kvm.example.org/system", uri)
	require.Contains(s, p.Must(s, "site", "check", "-f", file).Stderr, "without authentication")
	offers := harness.Decode[struct{ Stack v1.StackPlan }](s, p.Run(s, "plan", "-f", file, "-o", "json")).Stack.Offers
	require.NotEmpty(s, offers)
	require.Equal(s, uri, offers[0].Variables["libvirt"]["LIBVIRT_URI"])
}
