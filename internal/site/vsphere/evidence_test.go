package vsphere_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/vsphere/vspheretest"
)

func ownedBy(id, name string) vm {
	return vm{Name: name, ExtraConfig: []types.BaseOptionValue{
		&types.OptionValue{Key: "guestinfo.userdata", Value: "the cluster's keys"}, &types.OptionValue{Key: "slipway.clusterID", Value: id},
	}}
}

func TestEvidenceOfAStuckMachine(t *testing.T) {
	t.Parallel()
	l, ctx := newLab(t), t.Context()
	revision := l.Start().Revision
	evidence := func(machine string) string { return strings.Join(l.connect().BootLog(ctx, revision, machine), "\n") }

	l.AddGuest(ownedBy("another", "prod-web-taken"), "192.0.2.3")
	template, pool := vspheretest.Must(l.Finder.VirtualMachine(ctx, templatePath))(t), vspheretest.Must(l.Finder.ResourcePool(ctx, "DC0_C0_RP1"))(t).Reference()
	task := vspheretest.Must(template.Clone(ctx, vspheretest.Must(l.Finder.Folder(ctx, "/DC0/vm/kubernetes"))(t), "prod-web-taken", types.VirtualMachineCloneSpec{Location: types.VirtualMachineRelocateSpec{Pool: &pool}}))(t)
	require.Error(t, task.Wait(ctx))
	require.Regexp(t, `^the vCenter has no VM called prod-web-taken\ntask \S+ of ubuntu-2404-kube-v1.34.3 failed with DuplicateName: "`, evidence("prod-web-taken"))

	off := l.AddVM("kubernetes", ownedBy(revision.ID, "prod-web-off"))
	require.Error(t, vspheretest.Must(off.PowerOff(ctx))(t).Wait(ctx))
	require.Regexp(t, `^VM /DC0/vm/kubernetes/prod-web-off \(vm-\d+\) is poweredOff on DC0_C0_H\d\ntask .* failed with InvalidPowerState`, evidence("prod-web-off"))
	l.Do(off.PowerOn(ctx))
	require.Regexp(t, `poweredOn on \S+\nVMware Tools do not run in it[^\n]*$`, evidence("prod-web-off"))

	l.AddGuest(ownedBy(revision.ID, "prod-web-up"), "")
	vspheretest.Edit(l.Inventory, "/DC0/vm/kubernetes/prod-web-up", func(own *simulator.VirtualMachine) {
		own.Runtime.Question = &types.VirtualMachineQuestionInfo{Text: "no more space\nfor the disk"}
	})
	require.Regexp(t, `reports no address.*\n.*answer in the vCenter to "no more space\\nfor the disk"$`, evidence("prod-web-up"))

	vspheretest.Edit(l.Inventory, templatePath, func(own *simulator.VirtualMachine) { own.Config.InstanceUuid = "rebuilt" })
	require.Contains(t, evidence("prod-web-none"), "is no longer the one with the instance UUID")
	l.Do(template.Destroy(ctx))
	require.Contains(t, evidence("prod-web-none"), "no longer exactly one template")
	l.Close()
	require.Contains(t, evidence("prod-web-up"), "not read: cannot reach")
}

func TestLeftoversAreTheClustersOwnByID(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	revision := l.Start().Revision
	l.AddVM("kubernetes", ownedBy("another", "prod-web-other"))
	l.AddVM("kubernetes", vm{Name: "prod-database"})
	require.Empty(t, l.connect().Leftovers(t.Context(), "prod", revision))

	moved := l.AddVM("templates", ownedBy(revision.ID, "renamed"))
	require.Equal(t, says("VM /DC0/vm/templates/renamed ("+moved.Reference().Value+")"), l.connect().Leftovers(t.Context(), "prod", revision))
	machines, err := l.connect().(site.Census).ListMachines(t.Context(), "prod", revision)
	require.NoError(t, err)
	require.Equal(t, []string{"renamed"}, machines)
	vspheretest.Edit(l.Inventory, "/DC0/vm/kubernetes/prod-database", func(own *simulator.VirtualMachine) { own.Runtime.ConnectionState = "orphaned" })
	require.Contains(t, l.connect().Leftovers(t.Context(), "prod", revision)[0], "not checked, since it is orphaned")
	l.Close()
	require.Contains(t, l.connect().Leftovers(t.Context(), "prod", revision)[0], "any VMs: not checked, since cannot reach")
}

func TestDeadEnds(t *testing.T) {
	for message, want := range map[string]bool{
		`* VirtualMachineProvisioned: unable to find template by name "x": vm 'x' not found`:                            true,
		"* VirtualMachineProvisioned: error getting disk spec: can't resize template disk down, initial capacity is...": true,
		"* VirtualMachineProvisioned: unable to get datastore x: dial tcp: i/o timeout":                                 false,
		"* VirtualMachineProvisioned: WaitingForClone":                                                                  false,
		"another provider's image 'x' not found":                                                                        false,
	} {
		require.Equal(t, want, provider.IsDeadEnd("NotReady", message), message)
	}
}
