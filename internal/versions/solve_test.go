package versions

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

const operatorsRequest = "proxmox kubernetes@1.35 k3s@1.35 cluster-autoscaler cilium kube-vip"

func TestTheProxmoxOperatorsPinsComeWithTheirReasons(t *testing.T) {
	solution, err := Builtin().Solve(named(operatorsRequest), PolicyDeclared)
	require.NoError(t, err)
	assert.Equal(t, []v1.Pin{
		{Name: "cluster-api", Version: "v1.12.11", Newest: "v1.14.3", Why: "proxmox v0.9.1 declares only cluster-api 1.11 and 1.12"},
		{Name: "proxmox", Version: "v0.9.1", Newest: "v0.9.1"},
		{Name: "ipam-in-cluster", Version: "v1.1.1", Newest: "v1.1.1", Why: "proxmox v0.9.1 needs ipam-in-cluster v1.1.0 or later"},
		{Name: "k3s", Version: "v1.35.8+k3s1", Newest: "v1.37.0+k3s1", Why: "asked for 1.35; the rules allow v1.36.4+k3s1"},
		{Name: "kubernetes", Version: "v1.35.9", Newest: "v1.37.1", Why: "asked for 1.35; the rules allow v1.36.4"},
		{Name: "cilium", Version: "1.20.4", Newest: "1.20.4"},
		{Name: "cluster-autoscaler", Version: "v1.35.2", Newest: "v1.36.1", Why: "same minor as kubernetes"},
		{Name: "kube-vip", Version: "v1.2.4", Newest: "v1.2.4", Why: "proxmox v0.9.1 comes with v0.7.1"},
		{
			Name: "cluster-autoscaler-chart", Version: "9.59.0", Newest: "9.59.0",
			Why: "the chart of cluster-autoscaler; it defaults to cluster-autoscaler v1.35.0, so set v1.35.2",
		},
	}, solution)

	assert.Contains(t, solve(t, Builtin(), operatorsRequest+" image-builder", PolicyDeclared)["image-builder"].Why,
		"packer 1.9.5, packer-plugin-proxmox v1.2.4, ansible-core 2.18.18 and ubuntu 24.04.4")
}

func TestLeftFreeTheOperatorGetsKubernetes136(t *testing.T) {
	pins := solve(t, Builtin(), "proxmox kubernetes k3s cluster-autoscaler cilium kube-vip", PolicyDeclared)
	for name, want := range named("cluster-api@v1.12.11 kubernetes@v1.36.4 k3s@v1.36.4+k3s1 cluster-autoscaler@v1.36.1") {
		assert.Equal(t, want, pins[name].Version)
	}
	assert.Contains(t, pins["kubernetes"].Why, "cluster-api v1.12.11 declares only kubernetes 1.29 to 1.36; cilium 1.20.4 declares only")
	assert.Equal(t, "cluster-api v1.12.11 declares only kubernetes 1.31 to 1.36 for the management cluster", pins["k3s"].Why)
}

func TestKamajiAndProxmoxCanShareACore(t *testing.T) {
	pins := solve(t, Builtin(), operatorsRequest+" kamaji@v0.21.0", PolicyDeclared)
	assert.Equal(t, "v1.12.11", pins["cluster-api"].Version)
	assert.Equal(t, "v0.9.1", pins["proxmox"].Version)
	assert.Contains(t, pins["kamaji"].Why, "built against v1.13.4, so v1.12.11 is undeclared, not forbidden (its contract is unknown; earlier releases implement v1beta2)")
}

func TestTheContractPolicySaysWhatIsUndeclared(t *testing.T) {
	pins := solve(t, Builtin(), "proxmox", PolicyContract)
	assert.Equal(t, "v1.14.3", pins["cluster-api"].Version)
	assert.Equal(t, "proxmox v0.9.1 declares only cluster-api 1.11 and 1.12, not v1.14.3", pins["proxmox"].Why)
	assert.Equal(t, "v1.12.11", solve(t, Builtin(), "libvirt", PolicyContract)["cluster-api"].Version, "it rules the others out")
}

func TestSolve(t *testing.T) {
	for request, want := range map[string]string{
		"openstack":                            "openstack@v0.14.7",
		"openstack@0.15":                       "openstack@v0.15.0-beta.0",
		"openstack@v0.15.0-beta.0":             "openstack@v0.15.0-beta.0",
		"openstack@0.11":                       "cluster-api@v1.10.10 openstack-resource-controller",
		"proxmox@0.9.7":                        "proxmox@v0.9.7 cluster-api@v1.12.11 ipam-in-cluster@v1.1.1",
		"cluster-api@1.12.7 kubernetes":        "cluster-api@v1.12.7 kubernetes@v1.35.9",
		"cluster-api@1.12.8 kubernetes":        "kubernetes@v1.36.4",
		"cluster-api kubernetes@1.29":          "cluster-api@v1.12.11",
		"k3s@1.35.8":                           "k3s@v1.35.8+k3s1",
		"k3s@1.37 kubernetes@1.31 metal3":      "cluster-api@v1.14.3 metal3@v1.14.1",
		"clusterctl":                           "clusterctl@v1.14.3",
		"proxmox-ve":                           "proxmox-ve@9.2",
		"kubernetes@1":                         "kubernetes@v1.37.1",
		"vsphere cluster-api@1.8":              "vsphere@v1.11.3",
		"kamaji cluster-api@1.10":              "kamaji@v0.19.0",
		"talos-bootstrap talos":                "talos-bootstrap@v0.6.12 talos@v1.13.9",
		"kubernetes cluster-autoscaler@1.33":   "kubernetes@v1.33.13 cluster-autoscaler-chart@9.59.0",
		"cilium@v1.20.2 management-kubernetes": "cilium@1.20.2 management-kubernetes@v1.37.1",
	} {
		pins := solve(t, Builtin(), request, PolicyDeclared)
		for name, version := range named(want) {
			assert.Equal(t, version, pins[name].Version, "%s in %s", name, request)
		}
	}
}

func TestAClashIsInPlainWordsWithTheNearestRequest(t *testing.T) {
	for _, c := range []struct {
		request, nearest string
		contractFits     bool
		rules            []string
	}{
		{"proxmox kubernetes@1.37 kube-vip", "proxmox kubernetes@1.36 kube-vip", true, []string{
			"proxmox is asked for", "kubernetes 1.37 is asked for", "proxmox needs cluster-api",
			"proxmox (v0.2.0 to v0.9.1) declares only cluster-api 1.5 to 1.12", "cluster-api (v1.6.0 to v1.12.11) declares only kubernetes 1.23 to 1.36",
		}},
		{"proxmox@v0.9.1 cluster-api@1.10", "proxmox@v0.9.1 cluster-api@1.11", false, []string{
			"proxmox v0.9.1 is asked for", "cluster-api 1.10 is asked for", "proxmox v0.9.1 implements the v1beta2 contract, which only cluster-api 1.11 or later accepts",
		}},
		{"vsphere cluster-api@1.14", "vsphere cluster-api@1.13", true, []string{
			"vsphere is asked for", "cluster-api 1.14 is asked for", "declares only cluster-api 1.9 to 1.13", "what vsphere (v1.9.0 to v1.11.3) supports is unknown",
		}},
		{"libvirt cluster-api@v1.11.4", "libvirt cluster-api@v1.12.11", false, []string{"libvirt is", "v1.11.4 is", "works only with cluster-api 1.10, or 1.12"}},
		{"sidero k3s", "sidero", true, []string{"sidero is", "k3s is", "needs", "1.6 to 1.10", "kubernetes 1.25 to 1.33 for the management cluster"}},
		{"kubernetes@1.99", "kubernetes@1.37", false, []string{"kubernetes 1.99 is asked for, but the catalogue lists no release of it"}},
	} {
		t.Run(c.request, func(t *testing.T) {
			_, err := Builtin().Solve(named(c.request), PolicyDeclared)
			clash, isClash := errors.AsType[*Clash](err)
			require.True(t, isClash, err)
			requireLines(t, clash.Rules, c.rules...)
			assert.Equal(t, Request(named(c.nearest)), clash.Nearest)
			assert.Equal(t, c.contractFits, clash.ContractFits)
		})
	}
}

func TestAMistakeInARequestIsNoClash(t *testing.T) {
	for request, want := range map[string]string{"proxmocks": "no component", "promox": `write "proxmox"`, "proxmox@latest": `proxmox: "latest" is not a version`} {
		_, err := Builtin().Solve(named(request), PolicyDeclared)
		require.ErrorContains(t, err, want)
		require.NotErrorAs(t, err, new(*Clash))
	}
	_, err := Builtin().Solve(named("proxmox"), "loose")
	require.ErrorContains(t, err, "use declared or contract")
}

func TestExplainTakesAnyPins(t *testing.T) {
	var why []string
	for _, pin := range Builtin().Explain(named("cluster-api@1.14.2 proxmox@v0.9.0 kubernetes@v1.35.9 cluster-autoscaler@v1.35.2 cilium@1.20 x@1.0.0")) {
		why = append(why, pin.Name+" "+pin.Version+": "+pin.Why)
	}
	requireLines(t, why,
		"cluster-api v1.14.2: proxmox v0.9.0 declares only cluster-api 1.11 and 1.12, not v1.14.2",
		"proxmox v0.9.0: ", "kubernetes v1.35.9: the rules allow v1.36.4", "cluster-autoscaler v1.35.2: same minor as kubernetes",
		`cilium 1.20: "1.20" is not an exact version`, `x 1.0.0: the catalogue has no component "x"`)
}
