package proxmox

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// volume is a disk or a file on a storage.
type volume struct {
	ID   string `json:"volid"`
	VMID int    `json:"vmid"`
}

// shelf is one kind of content on a storage, as one host sees it.
type shelf struct {
	host, content string
	storage       *storage
}

// of returns a cluster's VMs.
func (in inventory) of(cluster string, revision *v1.ClusterRevisionSpec) inventory {
	ids, _ := spec.ParseIDRange(revision.Reserved.MachineIDs)
	return in.guests().where(func(vm *resource) bool {
		// A clone that was never configured has no tag.
		return slices.Contains(tagsOf(vm), tagOf(revision)) || ids.Contains(int(vm.VMID)) && strings.HasPrefix(vm.Name, cluster+"-")
	})
}

// ListMachines implements site.Census.
func (c *connection) ListMachines(ctx context.Context, cluster string, revision *v1.ClusterRevisionSpec) ([]string, error) {
	if err := c.Reach(ctx); err != nil {
		return nil, err
	}
	return c.inventory(ctx).of(cluster, revision).list(func(vm *resource) string { return vm.Name }), nil
}

// Leftovers implements site.Connection.
func (c *connection) Leftovers(ctx context.Context, cluster string, revision *v1.ClusterRevisionSpec) []string {
	if err := c.Reach(ctx); err != nil {
		return []string{"any VMs and disks: not checked, since " + site.ProblemOf(err).What}
	}
	in := c.inventory(ctx)
	ids, _ := spec.ParseIDRange(revision.Reserved.MachineIDs)
	left := in.of(cluster, revision).list(describeVM)

	shelves, unseen := c.shelves(ctx, revision.Site.Proxmox)
	site.Together(shelves, func(s shelf) { _, _ = c.volumes(ctx, s) })
	for _, s := range shelves {
		volumes, err := c.volumes(ctx, s)
		if err != nil {
			unseen = append(unseen, fmt.Sprintf("anything in %s: not checked, since %s", spaceKey(s.storage, s.host), site.ProblemOf(err).What))
		}
		for _, v := range volumes {
			if id := v.owner(); ids.Contains(id) && in.where(func(vm *resource) bool { return int(vm.VMID) == id }) == nil {
				left = append(left, fmt.Sprintf("volume %s in %s", v.ID, spaceKey(s.storage, s.host)))
			}
		}
	}
	return append(left, slices.Compact(unseen)...)
}

// owner also knows the ISO image with a machine's boot data, which holds the cluster's keys.
func (v volume) owner() int {
	if _, name, isBootData := strings.Cut(v.ID, ":iso/user-data-"); isBootData {
		id, _ := strconv.Atoi(strings.TrimSuffix(name, ".iso"))
		return id
	}
	return v.VMID
}

func (c *connection) volumes(ctx context.Context, s shelf) ([]volume, error) {
	return get[[]volume](ctx, c, hostPath(s.host)+"/storage/"+url.PathEscape(s.storage.Name)+"/content?content="+s.content)
}

// shelves lists where a Site's machines can have left something, a shared storage once.
func (c *connection) shelves(ctx context.Context, settings *v1.ProxmoxSite) (shelves []shelf, unseen []string) {
	c.askHosts(ctx, settings.Nodes)
	online, seen := c.inventory(ctx).online(settings.Nodes), map[string]bool{}
	for _, host := range settings.Nodes {
		if !slices.Contains(online, host) {
			unseen = append(unseen, "any disks on "+host+": not checked, since the host is not online")
			continue
		}
		storages, err := c.storages(ctx, host)
		if err != nil {
			unseen = append(unseen, "any disks on "+host+": not checked, since "+site.ProblemOf(err).What)
		}
		for _, content := range []string{"images", "iso"} {
			for _, name := range holding(storages, content) {
				found := findStorage(storages, name)
				inUse := content == "iso" || name == settings.Storage || slices.Contains(settings.AllowedStorages, name)
				if key := content + spaceKey(found, host); inUse && !seen[key] {
					shelves, seen[key] = append(shelves, shelf{host, content, found}), true
				}
			}
		}
	}
	return shelves, unseen
}
