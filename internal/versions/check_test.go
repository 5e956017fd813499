package versions

import (
	"testing"

	"github.com/stretchr/testify/assert"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

func TestCheck(t *testing.T) {
	for _, c := range []struct {
		pins, today string
		want        []string
	}{
		{"cluster-api@1.14.2 kubernetes@1.37.1 k3s@v1.33.1+k3s1 kubevirt@v0.10.5", "", []string{"warning: k3s: the catalogue does not list k3s v1.33.1+k3s1"}},
		{"clusterapi@v1.14.2 kubernetes@1.35 cilium", "", []string{
			`error: clusterapi: the catalogue has no component "clusterapi"; write "cluster-api"`,
			`error: kubernetes: "1.35" is not an exact version of kubernetes; write one like v1.35.9`, "error: cilium: cilium has no version",
		}},
		{"cluster-api@v1.10.4 helm@v0.6.4", "", []string{
			"error: helm: helm v0.6.4 implements the v1beta2 contract, which only cluster-api 1.11 or later accepts, not v1.10.4; pin cluster-api v1.14.3 or helm v0.4.2",
			"warning: helm: helm v0.6.4 declares no cluster-api and was built against v1.13.0",
		}},
		{"cluster-api@v1.10.4 vsphere@v1.15.0", "", []string{"error: vsphere: vsphere v1.15.0 needs the v1beta2 API, which only cluster-api 1.11 or later serves, not v1.10.4; pin cluster-api v1.12.11 or vsphere v1.13.1", "declares only"}},
		{"cluster-api@v1.14.2 libvirt@v0.2.1", "", []string{"error: libvirt: libvirt v0.2.1 works only with cluster-api 1.12, not v1.14.2; pin cluster-api v1.12.11"}},
		{"cluster-api@v1.12.11 proxmox@v0.9.1", "", []string{"error: proxmox: proxmox v0.9.1 needs ipam-in-cluster v1.1.0 or later, which is not pinned; pin ipam-in-cluster v1.1.1", "known defect"}},
		{"cluster-api@v1.12.11 proxmox@v0.9.1 ipam-in-cluster@v1.1.0-rc.2", "", []string{"error: proxmox: proxmox v0.9.1 needs ipam-in-cluster v1.1.0 or later, not v1.1.0-rc.2", "known defect"}},
		{"cluster-api@latest helm@v0.6.4", "", []string{"error: cluster-api: "}},
		{"helm@v0.6.4", "", []string{"warning: helm: not checked: helm against cluster-api"}},
		{"cluster-api@v1.12.7 kubernetes@v1.36.1", "", []string{"warning: cluster-api: cluster-api v1.12.7 declares only kubernetes 1.29 to 1.35, not v1.36.1"}},
		{"cluster-api@v1.14.2 kubernetes@v1.31.1 management-kubernetes@v1.31.1", "", []string{"for the management cluster, not management-kubernetes v1.31.1"}},
		{"cluster-api@v1.11.4 cluster-autoscaler@v1.32.2", "", []string{"known defect: it cannot read the apiGroup references"}},
		{"cluster-api@v1.10.4 cluster-autoscaler@v1.32.2", "", nil},
		{"cluster-api@v1.11.11", "2026-08-18", nil},
		{"cluster-api@v1.11.11", "2026-08-19", []string{"cluster-api 1.11 reached its end of life on 2026-08-18"}},
		{"cluster-api@v1.12.11", "2026-12-08", nil},
		{"cluster-api@v1.12.11", "2026-12-09", []string{"with the release of 1.15, which was planned for 2026-12-08"}},
		{"proxmox-ve@8.4", "2026-09-01", []string{"does not list", "proxmox-ve 8.4 reached its end of life"}},
		{"kube-vip@v1.2.4", "2026-12-23", nil},
		{"kube-vip@v1.2.4 packer@1.9.5", "2026-12-24", []string{"the catalogue is old: the releases of kube-vip, packer were last read by 2026-09-24"}},
	} {
		t.Run(c.pins+" "+c.today, func(t *testing.T) { requireLines(t, sentences(checked(Builtin(), named(c.pins), c.today)), c.want...) })
	}
}

func TestUndeclared(t *testing.T) {
	assert.Empty(t, Builtin().Undeclared(named("cluster-api@v1.12.11 proxmox@v0.9.1 ipam-in-cluster@v1.1.1 kubevirt@v0.11.2")))
	assert.Equal(t, []string{"proxmox v0.9.1 declares only cluster-api 1.11 and 1.12, not v1.14.2"},
		Builtin().Undeclared(named("cluster-api@v1.14.2 proxmox@v0.9.1 ipam-in-cluster@v1.1.1")))
	assert.Equal(t, []string{"the catalogue does not know what proxmox v0.10.0 supports"}, Builtin().Undeclared(named("cluster-api@v1.14.2 proxmox@v0.10.0")))
}

func TestCheckStep(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"cluster-api@v1.6.0 openstack@v0.9.0", "cluster-api@v1.8.4 openstack@v0.11.2", ""},
		{"cluster-api@v1.6.0", "cluster-api@v1.9.11 helm@v0.3.0", ""},
		{"cluster-api@v1.6.0", "cluster-api@v1.10.0", "at most 3 minors"},
		{"cluster-api@v1.12.11", "cluster-api@1.12.11", ""},
		{"cluster-api@v1.12.11", "cluster-api@v1.12.10", "does not support downgrades; keep v1.12.11"},
		{"kubernetes@v1.36.1", "kubernetes@v1.34.1", "at most 1 minor"},
		{"k3s@v1.35.8+k3s1", "k3s@v1.37.0+k3s1", "at most 1 minor"},
		{"proxmox@v0.8.1", "proxmox@v0.9.1", "0.9 is reached only from v0.8.2 to 0.8"},
		{"proxmox@v0.8.2", "proxmox@v0.9.1", ""},
		{"proxmox@v0.9.0", "proxmox@v0.9.1", ""},
		{"openstack@v0.9.0", "openstack@v0.12.0", "no API version in common"},
		{"openstack@v0.15.0-beta.0", "openstack@v0.14.7", "objects are stored as v1beta2, which v0.14.7 does not define"},
	} {
		var list finding.List
		Builtin().CheckStep(into(&list), named(c.from), named(c.to))
		if c.want == "" {
			assert.Empty(t, list, "%+v", c)
		} else if assert.Len(t, list.Errors(), 1, "%+v", c) {
			assert.Contains(t, list.Summary(), c.want)
		}
	}
}

func TestJudgeKubernetesNamesWhatSetsTheLimit(t *testing.T) {
	for _, c := range []struct{ pins, kubernetes, want string }{
		{"cluster-api@v1.14.2 cilium@1.20.2", "1.37.1", "too new: cilium 1.20.2 supports workload clusters up to 1.36"},
		{"cluster-api@v1.14.2 cilium@1.20.2", "1.30.1", "too old: cilium 1.20.2 supports workload clusters from 1.33"},
		{"cluster-api@v1.12.11 cilium@1.20.2", "1.37.1", "cluster-api v1.12.11"},
		{"cluster-api@v1.12.11 cilium@1.18.14", "1.37.1", "cilium 1.18.14 supports workload clusters up to 1.33"},
		{"cluster-api@v1.14.2 kubernetes@v1.35.9 cluster-autoscaler@v1.35.2 vsphere-cpi@1.35.1 k3s@v1.35.8+k3s1", "1.37.1", ""},
		{"talos-bootstrap@v0.6.11", "1.37.1", ""},
	} {
		var list finding.List
		Builtin().JudgeKubernetes(list.About(v1.ObjectRef{}), named(c.pins), c.kubernetes, "")
		assert.Equal(t, c.want != "", list.Refused(), "%+v", c)
		assert.Contains(t, list.Summary(), c.want)
	}
}

func TestAPINeeds(t *testing.T) {
	for pins, want := range map[string][]string{
		"proxmox@v0.9.1":                 nil,
		"proxmox@v0.7.7":                 {"v1beta1"},
		"vsphere@v1.16.1":                {"v1beta2"},
		"vsphere@v1.16.1 sidero@v0.6.13": {"v1beta1", "v1beta2"},
	} {
		assert.Equal(t, want, Builtin().APINeeds(named(pins), "cluster-api"), pins)
	}
}

func TestSpellingAndOrder(t *testing.T) {
	for pin, want := range map[[2]string]string{
		{"cluster-api", "1.12.11"}: "v1.12.11", {"cluster-api", "1.12.99"}: "v1.12.99", {"cilium", "v1.20.2"}: "1.20.2",
		{"k3s", "1.35.8"}: "v1.35.8+k3s1", {"k3s", "1.35.8+k3s2"}: "v1.35.8+k3s2", {"cilium", "1.20"}: "1.20", {"other", "1.0.0"}: "1.0.0", {"k3s", "x"}: "x",
	} {
		assert.Equal(t, want, Builtin().Spell(pin[0], pin[1]))
	}
	ordered := []string{"main", "v1.9.0-rc.2", "v1.9.0-rc.10", "1.9.0", "v1.10.0+k3s2", "v1.10.0+k3s10"}
	for i, older := range ordered {
		for _, newer := range ordered[i+1:] {
			assert.Equal(t, []int{-1, 1}, []int{Compare(older, newer), Compare(newer, older)}, "%s and %s", older, newer)
		}
	}
	assert.True(t, SameRelease("1.12.11", "v1.12.11"))
	assert.False(t, SameRelease("1.12", "v1.12.11"))
}

func TestClusterctlsNamesAreTheCataloguesByRole(t *testing.T) {
	var list finding.List
	pins := Builtin().PinsOfInventory(list.About(v1.ObjectRef{}), []Installed{
		{"CoreProvider", "cluster-api", "v1.10.4"}, {"BootstrapProvider", "kubeadm", "v1.10.4"}, {"ControlPlaneProvider", "kubeadm", "v1.9.6"},
		{"BootstrapProvider", "talos", "v0.6.12"}, {"ControlPlaneProvider", "talos", "v0.5.12"}, {"IPAMProvider", "in-cluster", "my-build"},
		{"InfrastructureProvider", "metal3", "v1.10.5"}, {"IPAMProvider", "metal3", "v1.10.1"}, {"AddonProvider", "helm", "v0.4.2"},
	})
	assert.Equal(t, Pins(named("cluster-api@v1.10.4 talos-bootstrap@v0.6.12 talos-control-plane@v0.5.12 ipam-in-cluster@my-build metal3@v1.10.5 helm@v0.4.2")), pins)
	Builtin().CheckInventory(into(&list), pins.with("openstack", "v0.12.7"), "")
	requireLines(t, sentences(list),
		"error: cluster-api has one version, but its CoreProvider is at v1.10.4 and its ControlPlaneProvider at v1.9.6",
		`warning: not checked: the IPAMProvider "metal3"`,
		"warning: openstack: not checked: openstack v0.12.7 needs openstack-resource-controller",
		`warning: ipam-in-cluster: not checked: "my-build"`)
}
