package stack

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/versions"
)

const builtIn = "v1.14.2"

var catalogue = versions.Builtin()

// specOf reads pins of the form NAME@VERSION.
func specOf(pins string) v1.StackSpec {
	spec := v1.StackSpec{Components: map[string]v1.StackComponent{}}
	for pin := range strings.FieldsSeq(pins) {
		name, version, _ := strings.Cut(pin, "@")
		spec.Components[name] = v1.StackComponent{Version: version}
	}
	return spec
}

// running returns a manager that has installed some pins, and has a cluster of each Kubernetes version.
func running(pins string, clusters ...string) State {
	state := State{BuiltIn: builtIn, Clusters: map[string]string{}}
	installed := state.Wanted(catalogue, specOf(pins))
	for i := range installed {
		if installed[i].Mode == v1.RunUpstream {
			installed[i].Release = "fetched"
		}
	}
	state.Stored = &v1.Stack{Spec: specOf(pins), Status: v1.StackStatus{Installed: installed}}
	for _, version := range clusters {
		state.Clusters["default/"+version] = version
	}
	return state
}

func refusal(state State, spec v1.StackSpec) string {
	var findings finding.List
	state.Judge(findings.About(v1.ObjectRef{}), catalogue, spec, "")
	return findings.Summary()
}

func TestEveryProviderInTheCatalogueCanBeNamed(t *testing.T) {
	for _, name := range catalogue.Names() {
		assert.True(t, !catalogue.IsProvider(name) || Providers(name) != nil, name)
	}
	for name := range installables {
		assert.NotEmpty(t, catalogue.Role(name), name)
	}
}

func TestWhenTheBuiltInClusterAPIRuns(t *testing.T) {
	own := specOf("cluster-api@" + builtIn)
	own.Components[Core] = v1.StackComponent{Version: builtIn, Variables: map[string]string{"CLUSTER_TOPOLOGY": "true"}}
	for _, c := range []struct {
		spec v1.StackSpec
		want v1.RunMode
	}{
		{specOf(""), v1.RunBuiltIn},
		{specOf("cluster-api@1.14.2"), v1.RunBuiltIn},
		{specOf("vsphere@v1.16.1"), v1.RunBuiltIn},
		{specOf("cluster-api@v1.14.1"), v1.RunUpstream},
		{own, v1.RunUpstream},
		// It needs v1beta1 served.
		{specOf("vsphere@v1.13.1"), v1.RunUpstream},
	} {
		assert.Equal(t, c.want, State{BuiltIn: builtIn}.Wanted(catalogue, c.spec)[0].Mode, "%v", c.spec)
	}
}

func TestWhatIsRefused(t *testing.T) {
	const proxmox = " proxmox@v0.9.1 ipam-in-cluster@v1.1.1"
	for _, c := range []struct {
		state      State
		pins, says string
	}{
		{running(""), "cluster-api@v1.12.10", ""},
		{running("", "1.33.4"), "cluster-api@v1.12.10", "would go back from v1.14.2 to v1.12.10, and the manager has 1 cluster"},
		{running("cluster-api@v1.14.3", "1.33.4"), "", "would go back from v1.14.3 to v1.14.2"},
		{running("cluster-api@v1.12.10", "1.33.4"), "", ""},
		{running("cluster-api@v1.12.10", "1.33.4", "1.30.14"), "", "cluster default/1.30.14 would not be supported"},
		{running("", "1.30.14"), proxmox, ""},
		{running("cluster-api@v1.11.11 proxmox@v0.8.1", "1.33.4"), "cluster-api@v1.11.11" + proxmox, "v0.8.2"},
		{running("cluster-api@v1.11.11 proxmox@v0.8.1"), "cluster-api@v1.11.11" + proxmox, ""},
		{running(""), "cluster-api@v1.10.10", "does not serve v1beta2"},
		{running(""), "metal3@v1.14.1", "the embedded plane runs no pods"},
		{running(""), "proxmox@0.9", "exact"},
		{running(""), "promxox@v0.9.1", "proxmox"},
	} {
		if said := refusal(c.state, specOf(c.pins)); c.says == "" {
			assert.Empty(t, said, c.pins)
		} else {
			assert.Contains(t, said, c.says, c.pins)
		}
	}
}

func TestAManagerKeepsAClusterAPIThatRunsOnItsOwnCluster(t *testing.T) {
	state := running("cluster-api@v1.12.10", "1.32.3")
	assert.Empty(t, refusal(state, specOf("")))
	state.Host = "1.32.3"
	assert.Contains(t, refusal(state, specOf("")), "cluster-api v1.14.2 runs only on 1.33 to 1.37")
	assert.Empty(t, refusal(state, specOf("cluster-api@v1.13.5")))
}

func TestAStoppedChangeMayGoBackOnlyToWhereItCameFrom(t *testing.T) {
	state, proven := running("", "1.33.4"), running("cluster-api@v1.12.10").Installed()
	state.Stored.Status.Change = &v1.StackChange{Phase: v1.PhaseStopped, Proven: proven}
	assert.Empty(t, refusal(state, specOf("cluster-api@v1.12.10")))
	assert.Empty(t, Changes(proven, state.Wanted(catalogue, specOf("cluster-api@v1.12.10"))), "nothing is fetched anew")
	assert.Contains(t, refusal(state, specOf("cluster-api@v1.12.11")), "would go back")
}

func TestOffers(t *testing.T) {
	offers := func(state State, request versions.Request) (said []string) {
		var findings finding.List
		for _, offer := range state.Offers(findings.About(v1.ObjectRef{}), catalogue, state.Stored.Spec, request) {
			require.Empty(t, refusal(state, With(state.Stored.Spec, offer)))
			words := []string{offer.Name}
			for _, pin := range offer.Pins {
				words = append(words, pin.Name+"@"+pin.Version)
			}
			said = append(said, strings.Join(words, " ")+strings.Repeat("!", len(offer.Undeclared)))
		}
		require.Equal(t, said == nil, findings.Refused())
		return said
	}
	const pair = " proxmox@v0.9.1 ipam-in-cluster@v1.1.1"
	proxmox := versions.Request{"proxmox": ""}
	assert.Equal(t, []string{"keep" + pair + "!", "declared cluster-api@v1.12.11" + pair}, offers(running(""), proxmox))
	assert.Equal(t, []string{"keep" + pair + "!"}, offers(running("", "1.33.4"), proxmox), "with a cluster, there is no going back")
	assert.Equal(t, []string{"keep" + pair}, offers(running("cluster-api@v1.12.10"), proxmox))
	assert.Equal(t, []string{"keep cilium@1.20.4!"}, offers(running(pair), versions.Request{"cilium": ""}), "that choice has been made")
	assert.Empty(t, offers(running("", "1.33.4"), versions.Request{Core: "1.12"}))
}
