package proxmox

import (
	"context"
	"fmt"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

// locate finds the one template that a group clones for a ref, and the size of its disk.
func (k clusterCheck) locate(ctx context.Context, group string, place placement, ref string) (_ v1.ImageLocation, diskBytes int64, ok bool) {
	template := k.chooseCopy(ctx, group, place, ref)
	if template == nil {
		return v1.ImageLocation{}, 0, false
	}
	config, err := k.config(ctx, template)
	if err != nil {
		k.about(group).Error(site.NotChecked("template "+ref, err))
		return v1.ImageLocation{}, 0, false
	}
	k.checkClone(ctx, group, place, template, config)
	// The provider sets a tag, and never takes one away.
	own, has := plugOf(k.settings, k.Revision.Site.Networks[0]), config.plugs()
	if own.VLAN == nil && len(has) > 0 && has[0].Bridge == own.Bridge && has[0].VLAN != nil {
		k.about(group).Error(fmt.Sprintf("template %s is on VLAN %d, which its clones would keep, and the Site has none", ref, *has[0].VLAN),
			"take the tag off the template's network device, or give the Site that vlan")
	}
	location := v1.ImageLocation{Group: group, Ref: ref, ID: idOf(template), Host: template.Node, Disk: config.bootDisk()}
	diskBytes = config.diskBytes(location.Disk)
	if asked := diskGiB(sizeOf(k.Revision, group)) * gibibyte; asked > 0 && asked < diskBytes {
		k.about(group).Field("size.disk").Error(fmt.Sprintf("a disk of %s is smaller than the %s of template %s, and disks cannot shrink", site.InGiB(asked), site.InGiB(diskBytes), ref),
			fmt.Sprintf("give it at least %dGi, or leave it out", (diskBytes+gibibyte-1)/gibibyte))
	}
	return location, diskBytes, true
}

// chooseCopy returns nil where it or CheckImage has said why there is none.
func (k clusterCheck) chooseCopy(ctx context.Context, group string, place placement, ref string) *resource {
	copies := k.copiesOf(ctx, ref)
	if len(copies) == 0 {
		return nil
	}
	nearest := copies
	if local := copies.where(func(template *resource) bool { return slices.Equal(place.hosts, []string{template.Node}) }); local != nil {
		nearest = local
	}
	if recorded, ok := k.Revision.LocationOf(group, ref); ok && !k.Refresh {
		same := copies.where(func(template *resource) bool { return idOf(template) == recorded.ID && template.Node == recorded.Host })
		if same == nil {
			k.about(group).Error(fmt.Sprintf("template %s was VM %s on %s, and is now %s", ref, recorded.ID, recorded.Host, describeVM(copies[0])),
				"put it back, or replace the machines from the new one with: slipway upgrade --refresh "+k.Name)
			return nil
		}
		// A group that moves to another host may need that host's copy.
		if slices.Equal(place.hosts, placementOf(k.Running.Site.Proxmox, &k.Running.Cluster, group).hosts) || len(nearest) > 1 {
			return same[0]
		}
	}
	if len(nearest) > 1 {
		k.about(group).Error(fmt.Sprintf("%d templates are called %s: %s", len(nearest), ref, finding.Choices(nearest.list(describeVM))),
			"keep one, on shared storage; or, with one on each host, give each group a single host in proxmox.nodes")
		return nil
	}
	return nearest[0]
}

// checkClone applies Proxmox's rule that a clone reaches another host only from shared storage onto shared storage.
func (k clusterCheck) checkClone(ctx context.Context, group string, place placement, template *resource, config vmConfig) {
	others := slices.DeleteFunc(k.in.online(place.hosts), func(host string) bool { return host == template.Node })
	r := k.about(group)
	storages, err := k.storages(ctx, template.Node)
	if err != nil {
		r.Warn(site.NotChecked("whether template "+template.Name+" can be cloned", err))
		return
	}
	if len(others) == 0 {
		return
	}
	cannot := fmt.Sprintf("template %s is on %s, and cannot be cloned to %s", template.Name, template.Node, finding.Choices(others))
	const cure = "use shared storage, or put a template of this name on each host and give each group a single one in proxmox.nodes"
	switch target := findStorage(storages, place.storage); {
	case target != nil && target.Shared == 0:
		r.Error(fmt.Sprintf("%s: storage %s is not shared", cannot, place.storage), cure)
		return
	case target == nil && !slices.Contains(place.hosts, template.Node):
		r.Error(fmt.Sprintf("%s: %s has no storage %s", cannot, template.Node, place.storage), cure)
		return
	}
	for _, name := range config.storages() {
		if source := findStorage(storages, name); source == nil {
			r.Warn(fmt.Sprintf("whether template %s can be cloned to other hosts is not checked: the token does not see its storage %s", template.Name, finding.Quote(name)),
				k.howToGrant(grant{diskRole, storagePaths(name)}))
		} else if source.Shared == 0 {
			r.Error(fmt.Sprintf("%s: it has a volume on %s, which is not shared", cannot, name), cure)
			return
		}
	}
}
