package vsphere

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/types"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const maxFailures = 3

// IsDeadEnd implements site.Provider. The provider sums its reasons up as NotReady,
// so only the message tells a failure from a wait. It tries these again, to no end.
func (Provider) IsDeadEnd(_, message string) bool {
	said := func(texts ...string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(message, text) })
	}
	return said("VirtualMachineProvisioned: ", "VCenterAvailable: ") &&
		said("' not found", "' resolves to multiple ", "can't resize template disk down", "vm with bios uuid ", "thumbprint does not match", "incorrect user name or password")
}

// BootLog implements site.Connection. A vCenter keeps no console log, and reads a guest's files only with the guest's password.
func (c *connection) BootLog(ctx context.Context, revision *v1.ClusterRevisionSpec, machine string) []string {
	if err := c.Reach(ctx); err != nil {
		return []string{"not read: " + err.Error()}
	}
	in := c.inventory(ctx)
	for _, vm := range in.find(revision.Site.VSphere, templateKind, machine) {
		has, err := ask(ctx, c, "state "+vm.ref.Value, func(s *session) (properties, error) {
			return s.retrieveOne(ctx, vm.ref, ownerPath, "guest.toolsRunningStatus", "runtime.question", "runtime.connectionState")
		})
		if err != nil {
			return []string{"not read: " + err.Error()}
		}
		// One whose host is away shows no settings.
		if owner := ownerOf(has); owner == revision.ID || owner == "" {
			return append(describeState(in, vm, has), c.failedTasks(ctx, vm)...)
		}
	}
	return append([]string{"the vCenter has no VM called " + machine}, c.whyNoClone(ctx, revision)...)
}

func describeState(in *inventory, vm *entity, has properties) []string {
	lines := []string{fmt.Sprintf("VM %s is %s on %s", vm, vm.power(), cmp.Or(in.linked(vm, "runtime.host"), &entity{name: "an unknown host"}).name)}
	switch state := get[types.VirtualMachineConnectionState](has, "runtime.connectionState"); {
	case state != types.VirtualMachineConnectionStateConnected:
		lines = append(lines, "the vCenter has lost touch with it: it is "+string(state))
	case !vm.isOn():
	case get[string](has, "guest.toolsRunningStatus") != string(types.VirtualMachineToolsRunningStatusGuestToolsRunning):
		lines = append(lines, "VMware Tools do not run in it: it has not booted, or its template lacks open-vm-tools")
	case vm.address() == "":
		lines = append(lines, "it reports no address: check its network, and any DHCP server there")
	default:
		lines = append(lines, "it has the address "+vm.address())
	}
	if question := get[types.VirtualMachineQuestionInfo](has, "runtime.question"); question.Text != "" {
		lines = append(lines, "it waits for an answer in the vCenter to "+site.Said(question.Text))
	}
	return lines
}

// whyNoClone looks at the templates, under which the vCenter files the tasks that clone them.
func (c *connection) whyNoClone(ctx context.Context, revision *v1.ClusterRevisionSpec) (lines []string) {
	var seen []string
	for _, group := range spec.Groups(&revision.Cluster) {
		ref := revision.ImageOf(group).Spec.Ref
		if slices.Contains(seen, ref) {
			continue
		}
		seen = append(seen, ref)
		vm := c.inventory(ctx).one(revision.Site.VSphere, templateKind, ref)
		if vm == nil {
			lines = append(lines, "there is no longer exactly one template "+ref)
			continue
		}
		recorded, known := revision.LocationOf(group, ref)
		if t, err := c.template(ctx, vm); known && err == nil && t.uuid != recorded.ID {
			lines = append(lines, fmt.Sprintf("template %s is no longer the one with the instance UUID %s", ref, recorded.ID))
		}
		lines = append(lines, c.failedTasks(ctx, vm)...)
	}
	return lines
}

// failedTasks lists a VM's newest, back to the last that went well.
func (c *connection) failedTasks(ctx context.Context, vm *entity) (lines []string) {
	tasks, err := ask(ctx, c, "tasks "+vm.ref.Value, func(s *session) ([]types.TaskInfo, error) { return s.latestTasks(ctx, vm.ref) })
	if err != nil {
		return []string{"tasks not read: " + site.ProblemOf(err).What}
	}
	for _, task := range tasks {
		if task.State == types.TaskInfoStateSuccess || len(lines) == maxFailures {
			break
		}
		if task.Error == nil {
			continue
		}
		line := fmt.Sprintf("task %s of %s failed with %s: %s", task.DescriptionId, vm.name, faultName(task.Error.Fault), site.Said(task.Error.LocalizedMessage))
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// latestTasks reads the history, since the recent tasks are those of only ten minutes.
func (s *session) latestTasks(ctx context.Context, of reference) ([]types.TaskInfo, error) {
	collector, err := methods.CreateCollectorForTasks(ctx, s, &types.CreateCollectorForTasks{
		This: *s.ServiceContent.TaskManager, Filter: types.TaskFilterSpec{Entity: &types.TaskFilterSpecByEntity{Entity: of, Recursion: types.TaskFilterSpecRecursionOptionSelf}},
	})
	if err != nil {
		return nil, err
	}
	// A session may have only 32.
	defer func() { _, _ = methods.DestroyCollector(ctx, s, &types.DestroyCollector{This: collector.Returnval}) }()
	has, err := s.retrieveOne(ctx, collector.Returnval, "latestPage")
	tasks := get[types.ArrayOfTaskInfo](has, "latestPage").TaskInfo
	slices.SortStableFunc(tasks, func(a, b types.TaskInfo) int { return b.QueueTime.Compare(a.QueueTime) })
	return tasks, err
}
