package vsphere

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

// versionProperty is where Kubernetes' image-builder records the version.
const versionProperty = "KUBERNETES_SEMVER"

// template is what is known of a VM that machines are cloned from.
type template struct {
	// marks are the most telling first.
	marks []site.Mark
	uuid  string
	// disks are sizes in bytes. The provider takes the first for the boot disk.
	disks       []int64
	hasSnapshot bool
}

func (c *connection) template(ctx context.Context, vm *entity) (template, error) {
	return ask(ctx, c, "template "+vm.ref.Value, func(s *session) (template, error) {
		has, err := s.retrieveOne(ctx, vm.ref, "config.instanceUuid", "config.vAppConfig", "config.hardware.device", "snapshot")
		t := template{
			marks: append(vAppMarks(get[types.VmConfigInfo](has, "config.vAppConfig")), site.Mark{Kind: "name", Text: vm.name}),
			uuid:  get[string](has, "config.instanceUuid"), hasSnapshot: get[types.VirtualMachineSnapshotInfo](has, "snapshot").CurrentSnapshot != nil,
		}
		for _, device := range get[types.ArrayOfVirtualDevice](has, "config.hardware.device").VirtualDevice {
			if disk, ok := device.(*types.VirtualDisk); ok {
				t.disks = append(t.disks, disk.CapacityInKB<<10)
			}
		}
		if err == nil && t.uuid == "" {
			err = site.Problem{What: "the vCenter does not show the settings of " + vm.String(), Cure: "see that its host and datastore are up"}
		}
		return t, err
	})
}

func vAppMarks(vApp types.VmConfigInfo) (marks []site.Mark) {
	for _, property := range vApp.Property {
		// An imported OVA has only the defaults.
		if value := cmp.Or(property.Value, property.DefaultValue); property.Id == versionProperty || property.Id == "DISTRO_NAME" {
			value, _, _ = strings.Cut(strings.TrimSpace(value), "+")
			marks = append(marks, site.Mark{Kind: "vApp property " + property.Id, Text: value})
		}
	}
	for _, product := range vApp.Product {
		// A bare number there could be the system's.
		if strings.Contains(product.Version, "kube") {
			marks = append(marks, site.Mark{Kind: "vApp product version", Text: product.Version})
		}
	}
	return marks
}

// CheckImage implements site.Connection.
func (c *connection) CheckImage(ctx context.Context, r finding.Report, at *v1.SiteSpec, image v1.NodeImageSpec) {
	settings, in := at.VSphere, c.inventory(ctx)
	if !validateReference(r, settings, templateKind, image.Ref) {
		return
	}
	vm := in.resolve(r, settings, templateKind, image.Ref)
	if vm == nil {
		return
	}
	site.All(func() { _, _ = c.template(ctx, vm) }, func() { c.checkGrants(ctx, r, templateRole, vm) })
	name := "template " + vm.path
	if image.Arch != "amd64" {
		r.Error("a vCenter's hosts are amd64, and the image is declared to be for "+image.Arch, "use an image for amd64")
	}
	if vm.isOn() {
		r.Error(vm.path+" is a running VM, whose clones would have its state", "shut it down and mark it as a template, or use another")
	}
	t, err := c.template(ctx, vm)
	if err != nil {
		r.Warn(site.NotChecked(name, err))
		return
	}
	site.CheckMarks(r, name, fmt.Sprintf("the vApp property %s=v%s", versionProperty, image.Version), t.marks, image)
	if len(t.disks) == 0 {
		r.Error(name+" has no disk", "use another")
	}
	if settings.LinkedClones && !t.hasSnapshot {
		r.Warn(name+" has no snapshot, so its clones are full ones", "take one, or leave vsphere.linkedClones out of the Site")
	}
}
