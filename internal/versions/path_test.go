package versions

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/finding"
)

// walk returns a path's steps as text, having held each to the checks.
func walk(t *testing.T, from, to string) (lines, notes []string) {
	t.Helper()
	at := Pins(named(from))
	steps, err := Builtin().Path(at, named(to), PolicyDeclared)
	require.NoError(t, err)
	for _, step := range steps {
		list := checked(Builtin(), step.Pins, "")
		Builtin().CheckStep(into(&list), at, step.Pins)
		require.Empty(t, list.Errors())
		require.Empty(t, Builtin().broken(Builtin().known(step.Pins), PolicyDeclared))
		var moves []string
		for _, move := range step.Moves {
			require.Equal(t, at[move.Name], move.From)
			moves = append(moves, move.Name+"@"+move.To)
		}
		lines, notes, at = append(lines, strings.Join(moves, " ")), append(notes, step.Notes...), step.Pins
	}
	return lines, notes
}

func TestTheOpenStackUpgradeIsLegal(t *testing.T) {
	const from, to = "cluster-api@v1.6.0 openstack@v0.9.0", "cluster-api@v1.8.4 openstack@v0.11.2"
	var list finding.List
	Builtin().Check(into(&list), named(from), "")
	Builtin().Check(into(&list), named(to), "")
	Builtin().CheckStep(into(&list), named(from), named(to))
	assert.Empty(t, list)

	steps, notes := walk(t, from, to)
	assert.Equal(t, []string{"cluster-api@v1.8.4", "openstack@v0.11.2"}, steps)
	requireLines(t, notes, "off v1alpha5 and v1alpha6", "stored objects from v1alpha7 to v1beta1")
}

func TestPath(t *testing.T) {
	for _, c := range []struct {
		name, from, to string
		want           []string
	}{
		{"OpenStack to today", "cluster-api@v1.8.4 openstack@v0.11.2", "cluster-api openstack", []string{
			"cluster-api@v1.10.10", "openstack-resource-controller@v2.6.0 openstack@v0.12.7", "cluster-api@v1.13.6", "cluster-api@v1.14.3", "openstack@v0.14.7",
		}},
		{"through a release that serves both APIs", "cluster-api@v1.9.11 openstack@v0.9.0", "openstack@0.12", []string{
			"openstack@v0.11.8", "openstack-resource-controller@v2.6.0 openstack@v0.12.7",
		}},
		{"together only across the gap", "cluster-api@v1.8.12 proxmox@v0.6.2", "cluster-api proxmox", []string{
			"proxmox@v0.7.7", "cluster-api@v1.10.10", "cluster-api@v1.11.11 proxmox@v0.8.2", "ipam-in-cluster@v1.1.1 proxmox@v0.9.1", "cluster-api@v1.12.11",
		}},
		{"by way of the last patch", "cluster-api@v1.11.11 proxmox@v0.8.0", "proxmox", []string{"proxmox@v0.8.2", "ipam-in-cluster@v1.1.1 proxmox@v0.9.1"}},
		{"the operator's order", "cluster-api@v1.12.7 k3s@v1.35.8+k3s1 kubernetes@v1.35.9 cluster-autoscaler@v1.35.2", "kubernetes@1.36 k3s@1.36 cilium", []string{
			"cluster-api@v1.12.11", "k3s@v1.36.4+k3s1", "kubernetes@v1.36.4 cluster-autoscaler@v1.36.1", "cilium@1.20.4",
		}},
		{"what is not named moves as little as it must", "cluster-api@v1.11.11 kubernetes@v1.29.1 kube-vip@v0.7.1", "cluster-api@1.13", []string{
			"kubernetes@v1.30.14", "cluster-api@v1.13.6",
		}},
		{"out of an undeclared state", "cluster-api@v1.12.11 vsphere@v1.13.1", "vsphere@1.15", []string{"vsphere@v1.15.3"}},
		{"already there", "cluster-api@v1.14.3", "cluster-api", nil},
		{"ahead of the catalogue", "cluster-api@v1.14.9", "cluster-api@1.14", nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			steps, _ := walk(t, c.from, c.to)
			assert.Equal(t, c.want, steps)
		})
	}
}

func TestAPathOfManyComponentsIsFound(t *testing.T) {
	steps, _ := walk(t, `cluster-api@v1.7.2 proxmox@v0.5.0 openstack@v0.9.0 vsphere@v1.10.0 metal3@v1.7.0 kubevirt@v0.1.9 helm@v0.2.0 kamaji@v0.8.0
		ipam-in-cluster@v0.1.0 kubernetes@v1.27.3 management-kubernetes@v1.27.3 talos@v1.6.8 kube-vip@v0.6.4`,
		"cluster-api proxmox openstack vsphere metal3 kubevirt helm kamaji ipam-in-cluster kubernetes management-kubernetes talos kube-vip")
	assert.Less(t, len(steps), 60)
	for _, step := range steps {
		// Only the core has gaps that it must cross with others.
		step = strings.TrimPrefix(step, "openstack-resource-controller@v2.6.0 ")
		assert.True(t, !strings.Contains(step, " ") || strings.Contains(step, "cluster-api@") && !strings.Contains(step, "kubernetes@"), step)
	}
}

func TestWhatBlocksAPathIsNamed(t *testing.T) {
	for _, c := range []struct {
		from, to     string
		contractFits bool
		want         []string
	}{
		{"cluster-api@v1.12.11", "cluster-api@1.11", false, []string{"does not support downgrades"}},
		{"k3s@v1.33.1+k3s1", "k3s", false, []string{"from v1.33.1+k3s1 to v1.35.8+k3s1: it moves at most 1 minor", "lists no release of k3s"}},
		{"cluster-api@v1.10.10 sidero@v0.6.13", "cluster-api@1.12", true, []string{"sidero is at v0.6.13", "1.12 is asked for", "declares only cluster-api 1.6 to 1.10"}},
		{"cluster-api@v1.11.11 openstack@v0.9.0", "openstack@0.13", true, []string{"no further than cluster-api@v1.11.11 and openstack@v0.9.0", "openstack cannot go on to"}},
	} {
		_, err := Builtin().Path(named(c.from), named(c.to), PolicyDeclared)
		blocked, isBlocked := errors.AsType[*Blocked](err)
		require.True(t, isBlocked, err)
		requireLines(t, blocked.Reasons, c.want...)
		assert.Equal(t, c.contractFits, blocked.ContractFits)
	}
	_, err := Builtin().Path(named("cluster-api@v1.12.11"), named("cluster-api@1.14 libvirt"), PolicyDeclared)
	require.ErrorAs(t, err, new(*Clash))
	_, err = Builtin().Path(named("cluster-api@1.12"), named("cluster-api"), PolicyDeclared)
	require.ErrorContains(t, err, "not an exact version")
}
