package vsphere

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

// role holds what the provider needs, by the kind of thing on which the vCenter asks for it.
type role struct {
	name  string
	needs []need
}

type need struct {
	on         func(*entity) bool
	privileges []string
}

func (k kind) has(e *entity) bool { return slices.Contains(k.types, e.ref.Type) }

var (
	machineRole = role{"SlipwayMachines", []need{
		{datastoreKind.has, []string{"Datastore.AllocateSpace"}},
		{networkKind.has, []string{"Network.Assign"}},
		{poolKind.has, []string{"Resource.AssignVMToPool"}},
		{folderKind.has, []string{
			"VirtualMachine.Config.AddNewDisk", "VirtualMachine.Config.AddRemoveDevice", "VirtualMachine.Config.AdvancedConfig",
			"VirtualMachine.Config.CPUCount", "VirtualMachine.Config.DiskExtend", "VirtualMachine.Config.EditDevice",
			"VirtualMachine.Config.Memory", "VirtualMachine.Config.Settings", "VirtualMachine.Config.UpgradeVirtualHardware",
			"VirtualMachine.Interact.PowerOff", "VirtualMachine.Interact.PowerOn",
			"VirtualMachine.Inventory.CreateFromExisting", "VirtualMachine.Inventory.Delete",
		}},
	}}
	workloadRole = role{"SlipwayWorkloads", []need{
		{datastoreKind.has, []string{"Datastore.FileManagement"}},
		{folderKind.has, []string{"VirtualMachine.Config.AddExistingDisk", "VirtualMachine.Config.AddRemoveDevice"}},
	}}
	searchRole   = role{"SlipwayVolumeSearch", []need{{func(*entity) bool { return true }, []string{"Cns.Searchable", "StorageProfile.View"}}}}
	templateRole = role{"SlipwayTemplates", []need{
		{func(e *entity) bool { return !e.isTemplate() }, []string{"VirtualMachine.Provisioning.Clone"}},
		{(*entity).isTemplate, []string{"VirtualMachine.Provisioning.DeployTemplate"}},
	}}
)

func (r role) privileges() (all []string) {
	for _, n := range r.needs {
		all = append(all, n.privileges...)
	}
	return all
}

// lacks lists the privileges that the role is to give on a thing, and that are not among those held.
func (r role) lacks(thing *entity, held []types.EntityPrivilege) (missing []string) {
	for _, n := range r.needs {
		if n.on(thing) {
			missing = append(missing, n.privileges...)
		}
	}
	for _, answer := range held {
		for _, privilege := range answer.PrivAvailability {
			if answer.Entity == thing.ref && privilege.IsGranted {
				missing = slices.DeleteFunc(missing, func(id string) bool { return id == privilege.PrivId })
			}
		}
	}
	return missing
}

// checkGrants makes one finding of all that is missing, so that its commands can be pasted at once.
func (c *connection) checkGrants(ctx context.Context, r finding.Report, wanted role, things ...*entity) {
	if len(things) == 0 {
		return
	}
	held, err := ask(ctx, c, fmt.Sprint("privileges ", wanted.name, things), func(s *session) ([]types.EntityPrivilege, error) {
		request := &types.HasPrivilegeOnEntities{This: *s.ServiceContent.AuthorizationManager, SessionId: s.user.Key, PrivId: wanted.privileges()}
		for _, thing := range things {
			request.Entity = append(request.Entity, thing.ref)
		}
		reply, err := methods.HasPrivilegeOnEntities(ctx, s, request)
		if err != nil {
			return nil, err
		}
		return reply.Returnval, nil
	})
	if err != nil {
		r.Warn(site.NotChecked("whether the user has the privileges of "+wanted.name, err))
		return
	}
	user := c.inventory(ctx).user
	var lacking []string
	commands := []string{fmt.Sprintf("govc role.create %[1]s; govc role.update -a %[1]s %[2]s", wanted.name, strings.Join(wanted.privileges(), " "))}
	for _, thing := range things {
		if missing := wanted.lacks(thing, held); len(missing) > 0 {
			lacking, commands = append(lacking, strings.Join(missing, ", ")+" on "+thing.path), append(commands, grantCommand(user, wanted.name, thing.path))
		}
	}
	if lacking != nil {
		r.Error(user+" lacks "+strings.Join(lacking, "; "), "as an administrator, run: "+strings.Join(commands, "; "))
	}
}

// grantCommand reaches all below the path too, unless that would be the whole vCenter.
func grantCommand(user, role, path string) string {
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
	if path == "/" {
		role += " -propagate=false"
	}
	return fmt.Sprintf("govc permissions.set -principal %s -role %s %s", quote(user), role, quote(path))
}
