package versions

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func withFound(t *testing.T, base *Catalogue, name, releases string, contracts map[string]string) *Catalogue {
	t.Helper()
	c, err := base.WithFound(map[string]Found{
		name: {From: Builtin().Upstream(name).String(), Read: "2027-03-01", Releases: strings.Fields(releases), Contracts: contracts},
	})
	require.NoError(t, err)
	return c
}

func TestOnlyNewReleasesAreTakenFromTags(t *testing.T) {
	for _, c := range []struct{ component, tags, want string }{
		{"kube-vip", "latest v1.2.4 v1.3.0 v1.2.5 1.3.0 v1.3 v1.3.0-amd64 v1.3.0-arm sha256-ab.sig v0.5.0 v0.6.0 v1.3.1+meta", "v0.6.0 v1.2.5 v1.3.0"},
		{"kube-vip", "v1.3.0-rc.1 v1.3.0 v1.4.0-rc.1 v1.4.0-debug", "v1.3.0 v1.4.0-rc.1"},
		{"kube-vip", "v1.2.0-rc.1", ""},
		{"k3s", "v1.36.4-k3s1 v1.36.4-k3s2 v1.36.5-k3s1-amd64 v1.36.5-rc1-k3s1 v1.36.5", "v1.36.4+k3s2"},
		{"vsphere-cpi", "v1.36.0 v1.36.1", "1.36.1"},
		{"vsphere-csi", "v3.9.0+incompatible", "v3.9.0"},
	} {
		assert.Equal(t, c.want, strings.Join(Builtin().Unlisted(c.component, strings.Fields(c.tags)), " "), c.tags)
	}
}

func TestANewMinorWithNoRulesDoesNotBeatADeclaredOne(t *testing.T) {
	c := withFound(t, Builtin(), "proxmox", "v0.9.2 v0.10.0", map[string]string{"0.10": "v1beta2"})
	pins := solve(t, c, "proxmox", PolicyDeclared)
	assert.Equal(t, "v0.9.2", pins["proxmox"].Version, "a new patch has its minor's rules")
	assert.Equal(t, "the catalogue does not know what proxmox v0.10.0 supports", pins["proxmox"].Why)
	assert.Equal(t, "v1.12.11", pins["cluster-api"].Version)

	for request, policy := range map[string]Policy{"proxmox@0.10": PolicyDeclared, "proxmox cluster-api@1.14": PolicyDeclared, "proxmox": PolicyContract} {
		pin := solve(t, c, request, policy)["proxmox"]
		assert.Equal(t, "v0.10.0", pin.Version, request)
		assert.Contains(t, pin.Why, "does not know what proxmox v0.10.0 supports", request)
	}
	steps, err := c.Path(named("cluster-api@v1.12.11 proxmox@v0.10.0"), named("proxmox"), PolicyDeclared)
	require.NoError(t, err)
	assert.Empty(t, steps, "who has it already is not sent back")
	assert.True(t, checked(c, named("proxmox@v0.10.0 cluster-api@v1.10.4"), "").Refused(), "its contract was found")

	c = withFound(t, Builtin(), "cilium", "1.22.0", nil)
	assert.Equal(t, "v1.36.4", solve(t, c, "kubernetes cilium", PolicyDeclared)["kubernetes"].Version, "nor does it lift others past their limits")

	c = withFound(t, Builtin(), "talos-bootstrap", "v0.6.13", nil)
	assert.Equal(t, "v1.13.9", solve(t, c, "talos-bootstrap talos", PolicyDeclared)["talos"].Version)
}

func TestANewCoreEndsAnOldOneAndIsNotPickedUnasked(t *testing.T) {
	c := withFound(t, Builtin(), "cluster-api", "v1.15.0", nil)
	assert.Equal(t, "v1.14.3", solve(t, c, "openstack", PolicyDeclared)["cluster-api"].Version)
	assert.Equal(t, "v1.15.0", c.Newest("clusterctl"))
	requireLines(t, sentences(checked(c, named("cluster-api@v1.12.11"), "2027-05-01")), "1.12 reached its end of life with the release of 1.15")
}

func TestWhatWasFoundYieldsToTheCatalogue(t *testing.T) {
	c := withFound(t, Builtin(), "proxmox", "v0.9.1", map[string]string{"0.9": "v1alpha4"})
	assert.Equal(t, solve(t, Builtin(), "proxmox", PolicyDeclared), solve(t, c, "proxmox", PolicyDeclared))

	own, err := Builtin().Override([]byte("format: 1\ncomponents: [{name: cilium, role: addon, releases: [{versions: [1.1.1], source: user-reports}]}]"))
	require.NoError(t, err)
	assert.Equal(t, "1.1.1", withFound(t, own, "cilium", "1.21.0", nil).Newest("cilium"), "an override is the whole component")
}

func TestAnUpstreamIsChecked(t *testing.T) {
	for upstream, want := range map[string]string{
		"{goModule: a.test/b, image: a.test/c}":                 "give one of",
		"{metadata: 'https://a.test/m'}":                        "give one of",
		"{helmRepository: 'https://a.test'}":                    "give both",
		"{helmRepository: 'https://me:pw@a.test', chart: c}":    "no user or password",
		"{goModule: a.test/b, metadata: 'file:///etc/example'}": "must start with https://",
	} {
		_, err := Builtin().Override([]byte("format: 1\ncomponents: [{name: x, role: addon, upstream: " + upstream + "}]"))
		assert.ErrorContains(t, err, want)
	}
}

func TestEachProviderSaysWhereItsReleasesAndContractsAre(t *testing.T) {
	for _, name := range Builtin().Names() {
		if Builtin().IsProvider(name) {
			assert.Contains(t, Builtin().Upstream(name).Metadata, VersionPlaceholder, name)
		}
	}
}
