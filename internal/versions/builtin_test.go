package versions

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (c Component) all() (all []Version) {
	for _, releases := range c.Releases {
		all = append(all, releases.Versions...)
	}
	return all
}

func TestBuiltinKnowsRealPins(t *testing.T) {
	for pin := range strings.FieldsSeq(`
		cluster-api@v1.12.11 proxmox@v0.9.1 ipam-in-cluster@v1.1.1 kubernetes@v1.35.9 k3s@v1.35.8+k3s1
		cluster-autoscaler@v1.35.2 cluster-autoscaler-chart@9.59.0 cilium@1.20.2 kube-vip@v1.2.4 image-builder@v0.1.55
		libvirt@v0.2.1 kubevirt@v0.11.2 metal3@v1.14.1 kamaji@v0.21.0
		cluster-api@v1.6.0 cluster-api@v1.8.4 openstack@v0.9.0 openstack@v0.11.2`) {
		name, want, _ := strings.Cut(pin, "@")
		assert.True(t, slices.ContainsFunc(Builtin().components[name].all(), func(v Version) bool { return v.String() == want }), pin)
	}
}

func TestEachClusterAPIReleaseHasOneRangeForEachCluster(t *testing.T) {
	core := Builtin().components[clusterAPIName]
	require.NotEmpty(t, core.all())
	for _, release := range core.all() {
		var clusters []string
		for _, rule := range core.Declared {
			if rule.Releases.holds(release) {
				clusters = append(clusters, rule.Cluster)
			}
		}
		assert.ElementsMatch(t, []string{workloadCluster, managementCluster}, clusters, release.String())
	}
}

func TestNoReleaseIsListedTwiceOrHasTwoContracts(t *testing.T) {
	for name, component := range Builtin().components {
		seen := map[string]bool{}
		for _, release := range component.all() {
			assert.False(t, seen[release.text], "%s %s", name, release)
			seen[release.text] = true
			contracts := slices.DeleteFunc(slices.Clone(component.Contracts), func(c Contract) bool { return !c.Releases.holds(release) })
			assert.LessOrEqual(t, len(contracts), 1, "%s %s", name, release)
		}
	}
}

func TestBuiltinFilesWorkAsOverrides(t *testing.T) {
	entries, err := builtinFiles.ReadDir("catalogue")
	require.NoError(t, err)
	for _, entry := range entries {
		data, err := builtinFiles.ReadFile("catalogue/" + entry.Name())
		require.NoError(t, err)
		same, err := Builtin().Override(data)
		require.NoError(t, err)
		assert.Equal(t, Builtin(), same, "%s shares no name with another file", entry.Name())
	}
}
