package vsphere

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"
)

// entity is a thing in the vCenter's inventory.
type entity struct {
	properties
	ref reference
	// path is as govc shows it.
	name, path string
	parent     *entity
}

func (e *entity) String() string { return e.path + " (" + e.ref.Value + ")" }

// inventory is all that the user sees.
type inventory struct {
	// user is the name that the vCenter knows them by.
	user string
	// root is the vCenter itself, and not among the rest.
	root  *entity
	all   []*entity
	byRef map[reference]*entity
}

func inventoryPaths() map[string][]string {
	paths := map[string][]string{
		"Folder": nil, "Datacenter": nil, "Network": nil,
		"ComputeResource": {"resourcePool"},
		"ResourcePool":    {"owner", "config.memoryAllocation"},
		"HostSystem":      {"datastore", "network", "summary.hardware", "runtime.connectionState", "runtime.inMaintenanceMode"},
		"Datastore":       {"summary"},
		"VirtualMachine": {
			"resourcePool", "network", "runtime.host", "runtime.powerState", "summary.config.template", "summary.config.memorySizeMB", "summary.guest.ipAddress",
		},
	}
	for kind := range paths {
		paths[kind] = append(paths[kind], "name", "parent")
	}
	return paths
}

func (c *connection) readInventory(ctx context.Context) (*inventory, error) {
	return ask(ctx, c, "inventory", func(s *session) (*inventory, error) {
		found, err := s.retrieveAll(ctx, inventoryPaths())
		in := &inventory{user: s.user.UserName, root: &entity{ref: s.ServiceContent.RootFolder, path: "/"}, byRef: map[reference]*entity{}}
		for ref, has := range found {
			in.byRef[ref] = &entity{properties: has, ref: ref, name: get[string](has, "name")}
			in.all = append(in.all, in.byRef[ref])
		}
		for _, e := range in.all {
			e.parent = in.linked(e, "parent")
		}
		for _, e := range in.all {
			for _, step := range e.lineage() {
				e.path = "/" + step.name + e.path
			}
		}
		slices.SortFunc(in.all, func(a, b *entity) int {
			return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.ref.Value, b.ref.Value))
		})
		return in, err
	})
}

// inventory is for use once Reach has passed.
func (c *connection) inventory(ctx context.Context) *inventory {
	in, _ := c.readInventory(ctx)
	return cmp.Or(in, &inventory{})
}

// lineage lists an entity and its ancestors. It is bounded, since pages that were read at different times may form a ring.
func (e *entity) lineage() (line []*entity) {
	const maxDepth = 64
	for ; e != nil && len(line) < maxDepth; e = e.parent {
		line = append(line, e)
	}
	return line
}

// linked returns the entity that a property names, or nil.
func (in *inventory) linked(e *entity, path string) *entity {
	return in.byRef[get[reference](e.properties, path)]
}

func (in *inventory) where(holds func(*entity) bool) (found []*entity) {
	for _, e := range in.all {
		if holds(e) {
			found = append(found, e)
		}
	}
	return found
}

func (in *inventory) ofType(kinds ...string) []*entity {
	return in.where(func(e *entity) bool { return slices.Contains(kinds, e.ref.Type) })
}

func (in *inventory) vms() []*entity { return in.ofType(templateKind.types...) }

// hostsOf lists those that can start a VM in a pool.
func (in *inventory) hostsOf(pool *entity) []*entity {
	owner := in.linked(pool, "owner")
	return in.where(func(e *entity) bool {
		return owner != nil && e.parent == owner && !get[bool](e.properties, "runtime.inMaintenanceMode") &&
			get[types.HostSystemConnectionState](e.properties, "runtime.connectionState") == types.HostSystemConnectionStateConnected
	})
}

func (e *entity) isUnder(path string) bool { return strings.HasPrefix(e.path+"/", path+"/") }

// reaches reports whether a host or VM has a datastore or a network.
func (e *entity) reaches(thing *entity) bool {
	return slices.ContainsFunc([]string{"datastore", "network"}, func(path string) bool {
		return slices.Contains(get[types.ArrayOfManagedObjectReference](e.properties, path).ManagedObjectReference, thing.ref)
	})
}

func (e *entity) hardware() types.HostHardwareSummary {
	return get[types.HostHardwareSummary](e.properties, "summary.hardware")
}

func (e *entity) space() types.DatastoreSummary {
	return get[types.DatastoreSummary](e.properties, "summary")
}

func (e *entity) isTemplate() bool { return get[bool](e.properties, "summary.config.template") }

func (e *entity) power() types.VirtualMachinePowerState {
	return get[types.VirtualMachinePowerState](e.properties, "runtime.powerState")
}

func (e *entity) isOn() bool { return e.power() == types.VirtualMachinePowerStatePoweredOn }

func (e *entity) address() string { return get[string](e.properties, "summary.guest.ipAddress") }

func (e *entity) memory() int64 {
	return int64(get[int32](e.properties, "summary.config.memorySizeMB")) * mebibyte
}

func list(entities []*entity, word func(*entity) string) (words []string) {
	for _, e := range entities {
		words = append(words, word(e))
	}
	return words
}

func nameOf(e *entity) string { return e.name }
