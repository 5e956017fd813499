package vsphere

import (
	"path"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// kind is a sort of thing that a Site names.
type kind struct {
	noun string
	// under is the datacenter's folder for such things.
	under string
	types []string
}

var (
	poolKind      = kind{"resource pool", "host", []string{"ResourcePool"}}
	datastoreKind = kind{"datastore", "datastore", []string{"Datastore"}}
	folderKind    = kind{"folder", "vm", []string{"Folder"}}
	networkKind   = kind{"network", "network", []string{"Network", "DistributedVirtualPortgroup", "OpaqueNetwork"}}
	templateKind  = kind{"template", "vm", []string{"VirtualMachine"}}
)

func datacenterPath(settings *v1.VSphereSite) string { return path.Join("/", settings.Datacenter) }

func (k kind) root(settings *v1.VSphereSite) string {
	return path.Join(datacenterPath(settings), k.under)
}

// spell returns a reference as the provider is given it: a full path, or a name to
// look for in the whole datacenter. The provider finds no folder by its name.
func (k kind) spell(settings *v1.VSphereSite, reference string) string {
	switch {
	case path.IsAbs(reference):
		return path.Clean(reference)
	case strings.Contains(reference, "/") || k.noun == folderKind.noun:
		return path.Join(k.root(settings), reference)
	}
	return reference
}
