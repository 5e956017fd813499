package proxmoxtest

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// ACL maps a path to the token's privileges there, and each to whether it propagates.
type ACL map[string]map[string]bool

const allPrivileges = "Sys.Audit Pool.Audit SDN.Audit SDN.Use Datastore.Allocate Datastore.AllocateSpace Datastore.AllocateTemplate Datastore.Audit " +
	"VM.Allocate VM.Audit VM.Clone VM.Config.CDROM VM.Config.CPU VM.Config.Disk VM.Config.HWType VM.Config.Memory VM.Config.Network VM.Config.Options VM.PowerMgmt"

// Run obeys the "pveum role add" and "pveum acl modify" commands in a text.
func (a ACL) Run(text string) {
	roles := map[string][]string{}
	for _, role := range regexp.MustCompile(`pveum role add (\w+) --privs '([^']+)'`).FindAllStringSubmatch(text, -1) {
		roles[role[1]] = strings.Fields(role[2])
	}
	grant := regexp.MustCompile(`pveum acl modify '([^']+)' --roles (\w+) --users 'slipway@pve' --tokens '` + TokenID + `'( --propagate 0)?`)
	for _, found := range grant.FindAllStringSubmatch(text, -1) {
		if a[found[1]] == nil {
			a[found[1]] = map[string]bool{}
		}
		for _, privilege := range roles[found[2]] {
			a[found[1]][privilege] = a[found[1]][privilege] || found[3] == ""
		}
	}
}

// Privileges follows Proxmox's rules: the nearest entry wins, and a VM also has those of its pool.
func (c *Cloud) Privileges(at string) map[string]bool {
	has := map[string]bool{}
	if c.ACL == nil {
		agent := " VM.GuestAgent.Unrestricted"
		if strings.HasPrefix(c.Version, "8.") {
			agent = " VM.Monitor"
		}
		for privilege := range strings.FieldsSeq(allPrivileges + agent) {
			has[privilege] = true
		}
		return has
	}
	maps.Copy(has, c.ACL[at])
	for above := at; len(has) == 0 && above != "/"; {
		above = path.Dir(above)
		maps.Copy(has, c.ACL[above])
		maps.DeleteFunc(has, func(_ string, propagates bool) bool { return !propagates })
	}
	if id, err := strconv.Atoi(strings.TrimPrefix(at, "/vms/")); err == nil && c.Guest(id) != nil {
		maps.Copy(has, c.ACL["/pool/"+c.Guest(id).Pool])
	}
	return has
}

// May reports whether the token has any of some privileges on a path.
func (c *Cloud) May(at string, privileges ...string) bool {
	has := c.Privileges(at)
	return slices.ContainsFunc(privileges, func(privilege string) bool {
		_, ok := has[privilege]
		return ok
	})
}
