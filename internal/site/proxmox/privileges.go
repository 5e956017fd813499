package proxmox

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	pve "github.com/luthermonson/go-proxmox"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

// role is what the provider needs for one job. Privileges are separated by spaces.
type role struct {
	name, privileges string
	// propagates is true where the job is done below the path that it is granted on.
	propagates bool
	// without is set for a role that machines can be made without, and says what is lost.
	without string
}

var (
	hostRole     = role{name: "SlipwayHosts", privileges: "Sys.Audit"}
	diskRole     = role{name: "SlipwayDisks", privileges: "Datastore.AllocateSpace"}
	isoRole      = role{name: "SlipwayBootData", privileges: "Datastore.Allocate Datastore.AllocateTemplate Datastore.Audit"}
	bridgeRole   = role{name: "SlipwayNetwork", privileges: "SDN.Use"}
	templateRole = role{name: "SlipwayTemplates", privileges: "VM.Audit VM.Clone"}
	poolRole     = role{name: "SlipwayPool", privileges: "Pool.Audit", without: "whether the pool exists is not checked"}
	guestRole    = role{name: "SlipwayGuests", privileges: "VM.Audit", propagates: true, without: "the memory that other guests take is not checked"}
)

// machineRole lets the provider ask the guest agent for cloud-init's verdict, which Proxmox 9 made a privilege of its own.
func machineRole(major int) role {
	agent := "VM.GuestAgent.Unrestricted"
	if major < 9 {
		agent = "VM.Monitor"
	}
	return role{name: "SlipwayMachines", propagates: true, privileges: "VM.Allocate VM.Audit VM.Config.CDROM VM.Config.CPU VM.Config.Disk " +
		"VM.Config.Memory VM.Config.Network VM.Config.Options VM.PowerMgmt " + agent}
}

// grant is a role on some paths.
type grant struct {
	role
	paths []string
}

// lacks returns those of a role's privileges that the token does not have on a path.
func (c *connection) lacks(ctx context.Context, needed role, path string) ([]string, error) {
	has, err := get[pve.Permissions](ctx, c, "/access/permissions?path="+url.QueryEscape(path))
	return slices.DeleteFunc(strings.Fields(needed.privileges), func(privilege string) bool {
		// The value says whether it propagates.
		propagates, ok := has[path][privilege]
		return ok && (bool(propagates) || path != "/vms")
	}), err
}

// has is false if the token is known to lack the role. What it then cannot see may well exist.
func (c *connection) has(ctx context.Context, needed role, path string) bool {
	missing, err := c.lacks(ctx, needed, path)
	return err != nil || len(missing) == 0
}

// checkGrants names each missing privilege, with the commands that grant no more than is needed.
func (c *connection) checkGrants(ctx context.Context, r finding.Report, grants ...grant) {
	site.Together(grants, func(g grant) { site.Together(g.paths, func(path string) { c.has(ctx, g.role, path) }) })
	for _, g := range grants {
		var paths, missing []string
		for _, path := range slices.Compact(slices.Sorted(slices.Values(g.paths))) {
			lacking, err := c.lacks(ctx, g.role, path)
			if err != nil {
				r.Warn(site.NotChecked("what the token may do", err))
				return
			} else if len(lacking) > 0 {
				paths, missing = append(paths, path), append(missing, lacking...)
			}
		}
		if paths == nil {
			continue
		}
		problem := fmt.Sprintf("%s lacks %s on %s", c.session.tokenID, strings.Join(slices.Compact(slices.Sorted(slices.Values(missing))), ", "), finding.Choices(paths))
		if cure := c.howToGrant(grant{g.role, paths}); g.without != "" {
			r.Warn(problem+", so "+g.without, cure)
		} else {
			r.Error(problem, cure)
		}
	}
}

// howToGrant names the user too, since a token has no more rights than its user.
func (c *connection) howToGrant(g grant) string {
	user, _, _ := strings.Cut(c.session.tokenID, "!")
	commands := []string{fmt.Sprintf("pveum role add %s --privs '%s'", g.name, g.privileges)}
	for _, path := range g.paths {
		command := fmt.Sprintf("pveum acl modify '%s' --roles %s --users '%s' --tokens '%s'", strings.ReplaceAll(path, "'", `'\''`), g.name, user, c.session.tokenID)
		if !g.propagates {
			command += " --propagate 0"
		}
		commands = append(commands, command)
	}
	return "on a Proxmox host, run: " + strings.Join(commands, "; ")
}

// siteGrants lists what a Site needs, but for its templates.
func (c *connection) siteGrants(ctx context.Context, at *v1.SiteSpec) []grant {
	settings := at.Proxmox
	major, _ := c.majorVersion(ctx)
	hosts, isos, bridges := grant{hostRole, []string{"/"}}, grant{role: isoRole}, grant{role: bridgeRole}
	for _, host := range c.inventory(ctx).online(settings.Nodes) {
		hosts.paths = append(hosts.paths, "/nodes/"+host)
		// The provider takes whichever it sees first. A new token sees none, and every host has "local".
		storages, err := c.storages(ctx, host)
		names := holding(storages, "iso")
		if names == nil && err == nil {
			names = []string{defaultISOStorage}
		}
		isos.paths = append(isos.paths, storagePaths(names...)...)
		for _, network := range at.Networks {
			bridges.paths = append(bridges.paths, c.bridgePaths(ctx, host, plugOf(settings, network))...)
		}
	}
	grants := []grant{hosts, {diskRole, storagePaths(append([]string{settings.Storage}, settings.AllowedStorages...)...)}, isos, bridges}
	if settings.Pool == "" {
		return append(grants, grant{machineRole(major), []string{"/vms"}})
	}
	pool := []string{"/pool/" + settings.Pool}
	return append(grants, grant{machineRole(major), pool}, grant{poolRole, pool}, grant{guestRole, []string{"/vms"}})
}

// workloadGrants lists what the cloud controller and the storage driver need. They can make and delete no VM.
func workloadGrants(settings *v1.ProxmoxSite) []grant {
	hosts, machines := grant{hostRole, []string{"/"}}, "/vms"
	for _, host := range settings.Nodes {
		hosts.paths = append(hosts.paths, "/nodes/"+host)
	}
	if settings.Pool != "" {
		machines = "/pool/" + settings.Pool
	}
	return []grant{
		hosts, {role{name: "SlipwayAttach", privileges: "VM.Audit VM.Config.Disk", propagates: true}, []string{machines}},
		{role{name: "SlipwayVolumes", privileges: "Datastore.Allocate Datastore.AllocateSpace Datastore.Audit"}, storagePaths(append([]string{settings.Storage}, settings.AllowedStorages...)...)},
	}
}

const defaultISOStorage = "local"

func storagePaths(names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, "/storage/"+name)
	}
	return paths
}

// bridgePaths has none for a VNet, whose path holds a zone that takes more rights to learn.
// A host lists only the VNets on which the token has some right.
func (c *connection) bridgePaths(ctx context.Context, host string, plug v1.ProxmoxNetwork) []string {
	if bridges, err := c.bridges(ctx, host); err != nil || slices.ContainsFunc(bridges, func(b bridge) bool { return b.Name == plug.Bridge && b.Type == "vnet" }) {
		return nil
	}
	path := "/sdn/zones/localnetwork/" + plug.Bridge
	if plug.VLAN != nil {
		path += fmt.Sprint("/", *plug.VLAN)
	}
	return []string{path}
}
