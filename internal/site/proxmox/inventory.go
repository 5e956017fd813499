package proxmox

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"

	pve "github.com/luthermonson/go-proxmox"

	"github.com/slipway-k8s/slipway/internal/site"
)

// resource is a host, guest, storage or pool.
type resource = pve.ClusterResource

// inventory is all that the token may see.
type inventory []*resource

// storage is as one host sees it.
type storage = pve.Storage

// bridge may be an SDN VNet. The library's type fails on an MTU that is a number, as the API's schema has it.
type bridge struct {
	Name    string          `json:"iface"`
	Type    string          `json:"type"`
	CIDR    string          `json:"cidr"`
	Gateway string          `json:"gateway"`
	MTU     pve.StringOrInt `json:"mtu"`
}

// Reach implements site.Connection.
func (c *connection) Reach(ctx context.Context) error {
	var versionErr, inventoryErr error
	site.All(func() { _, versionErr = c.majorVersion(ctx) }, func() { _, inventoryErr = get[inventory](ctx, c, "/cluster/resources") })
	return cmp.Or(versionErr, inventoryErr)
}

func (c *connection) majorVersion(ctx context.Context) (int, error) {
	version, err := get[pve.Version](ctx, c, "/version")
	text, _, _ := strings.Cut(version.Version, ".")
	major, _ := strconv.Atoi(text)
	if err == nil && major == 0 {
		err = notProxmox("/version")
	}
	return major, err
}

// inventory is empty unless Reach has passed.
func (c *connection) inventory(ctx context.Context) inventory {
	found, _ := get[inventory](ctx, c, "/cluster/resources")
	return found
}

func (c *connection) storages(ctx context.Context, host string) ([]storage, error) {
	return get[[]storage](ctx, c, hostPath(host)+"/storage")
}

func (c *connection) bridges(ctx context.Context, host string) ([]bridge, error) {
	return get[[]bridge](ctx, c, hostPath(host)+"/network?type=any_bridge")
}

// askHosts asks ahead for what hosts have.
func (c *connection) askHosts(ctx context.Context, hosts []string) {
	site.Together(c.inventory(ctx).online(hosts), func(host string) {
		site.All(func() { _, _ = c.storages(ctx, host) }, func() { _, _ = c.bridges(ctx, host) })
	})
}

func hostPath(host string) string { return "/nodes/" + url.PathEscape(host) }

func vmPath(vm *resource) string { return hostPath(vm.Node) + "/qemu/" + idOf(vm) }

func idOf(vm *resource) string { return strconv.FormatUint(vm.VMID, 10) }

// where returns the resources for which a test holds, in an order that does not vary.
func (in inventory) where(holds func(*resource) bool) (found inventory) {
	for _, r := range in {
		if r != nil && holds(r) {
			found = append(found, r)
		}
	}
	slices.SortFunc(found, func(a, b *resource) int { return cmp.Or(cmp.Compare(a.VMID, b.VMID), cmp.Compare(a.ID, b.ID)) })
	return found
}

func (in inventory) ofType(kind string) inventory {
	return in.where(func(r *resource) bool { return r.Type == kind })
}

// host returns nil if there is none of that name.
func (in inventory) host(name string) *resource {
	for _, r := range in {
		if r != nil && r.Type == "node" && r.Node == name {
			return r
		}
	}
	return nil
}

func (in inventory) hostNames() []string {
	return in.ofType("node").list(func(r *resource) string { return r.Node })
}

// online keeps the hosts that can be asked.
func (in inventory) online(hosts []string) []string {
	return slices.DeleteFunc(slices.Clone(hosts), func(name string) bool { return in.host(name) == nil || in.host(name).Status != "online" })
}

func (in inventory) templates() inventory {
	return in.where(func(r *resource) bool { return r.Type == "qemu" && r.Template != 0 })
}

// guests are the VMs and containers that take memory, whether or not they run.
func (in inventory) guests() inventory {
	return in.where(func(r *resource) bool { return r.VMID != 0 && r.Template == 0 })
}

func (in inventory) list(describe func(*resource) string) []string {
	lines := make([]string, len(in))
	for i, r := range in {
		lines[i] = describe(r)
	}
	return lines
}

func describeVM(vm *resource) string { return "VM " + idOf(vm) + " (" + vm.Name + ") on " + vm.Node }

func tagsOf(vm *resource) []string {
	return strings.FieldsFunc(vm.Tags, func(r rune) bool { return r == ';' || r == ',' || r == ' ' })
}

func findStorage(storages []storage, name string) *storage {
	if i := slices.IndexFunc(storages, func(s storage) bool { return s.Name == name }); i >= 0 {
		return &storages[i]
	}
	return nil
}

// holding names the enabled storages that take a kind of content.
func holding(storages []storage, content string) (names []string) {
	for _, s := range storages {
		if s.Enabled != 0 && slices.Contains(strings.Split(s.Content, ","), content) {
			names = append(names, s.Name)
		}
	}
	slices.Sort(names)
	return names
}
