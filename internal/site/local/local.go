// Package local is the site whose machines are system containers on the
// manager's own host. It renders objects for the provider in internal/localinfra.
package local

import (
	"cmp"
	"fmt"
	"net/netip"
	"path"
	"regexp"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/localinfra/host"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Provider implements site.Provider.
type Provider struct {
	// InPod is set for a manager that is not on the machines' host.
	InPod bool
}

// Kind implements site.Provider.
func (Provider) Kind() string { return "local" }

// Components implements site.Provider. The local provider is compiled in.
func (Provider) Components() []string { return nil }

// Handles implements site.Provider.
func (Provider) Handles(site *v1.SiteSpec) bool { return site.Local != nil }

// Default implements site.Provider.
func (Provider) Default(site *v1.SiteSpec) {
	site.Local.CIDR = cmp.Or(site.Local.CIDR, "10.213.0.0/16")
	site.Local.Directory = path.Clean(cmp.Or(site.Local.Directory, "/var/lib/slipway-local"))
}

// Refresh implements site.Provider. A cluster's addresses and disks stay where they are.
func (Provider) Refresh(recorded, current *v1.SiteSpec) v1.SiteSpec {
	next := *current.DeepCopy()
	next.Local.CIDR, next.Local.Directory = recorded.Local.CIDR, recorded.Local.Directory
	return next
}

// directoryPattern leaves out the commas and colons that separate overlay mount options.
var directoryPattern = regexp.MustCompile(`^/[-\w./]{1,199}$`)

// ValidateSite implements site.Provider.
func (Provider) ValidateSite(r finding.Report, site *v1.SiteSpec) {
	if site.Credentials != "" {
		r.Field("credentials").Error("the local site takes no credentials", "leave it out")
	}
	if len(site.Networks) > 0 {
		r.Field("networks").Error("the local site makes its own networks", "leave it out, and set local.cidr")
	}
	if len(site.NTP) > 0 {
		r.Field("ntp").Warn("the local site's machines have the host's clock", "leave it out")
	}
	r = r.Field("local")
	cidr := spec.ValidateRange(r.Field("cidr"), site.Local.CIDR, 8, 24)
	if cidr.IsValid() && !cidr.Addr().IsPrivate() {
		r.Field("cidr").Warn(cidr.String()+" is not private, so the host would lose its way to the real owners of these addresses",
			"use a range inside 10.0.0.0/8, 172.16.0.0/12 or 192.168.0.0/16")
	}
	if directory := site.Local.Directory; !directoryPattern.MatchString(directory) || strings.Count(directory, "/") < 2 {
		r.Field("directory").Error(finding.Quote(directory)+" cannot hold machines",
			"give an absolute path at least two folders deep, of at most 200 letters, digits, dashes, dots and underscores")
	}
}

// ValidateCluster implements site.Provider.
func (Provider) ValidateCluster(r finding.Report, site *v1.SiteSpec, cluster *v1.ManagedClusterSpec) {
	const siteRange = "the Site's range for machines"
	// A range that does not parse is reported elsewhere, and overlaps nothing.
	machines, _ := netip.ParsePrefix(site.Local.CIDR)
	pods, _ := netip.ParsePrefix(cluster.Network.Pods)
	services, _ := netip.ParsePrefix(cluster.Network.Services)
	spec.ValidateApart(r.Field("network.pods"), pods, machines, siteRange)
	spec.ValidateApart(r.Field("network.services"), services, machines, siteRange)

	spec.RefuseFlavors(r, cluster)
	if len(cluster.WaivedChecks) > 0 {
		r.Field("waivedChecks").Warn("the local site checks no capacity", "leave it out")
	}
	if len(spec.SSHKeys(cluster)) > 0 {
		r.Field("sshKeys").Warn("the local site's machines run no SSH server", `leave it out, and enter them with "runc exec"`)
	}
	if peak := spec.PeakMachines(cluster); peak > host.MaxMachines {
		r.Field("nodeGroups").Error(
			fmt.Sprintf("the cluster can reach %d machines, and a local cluster has addresses for %d", peak, host.MaxMachines), "use fewer machines")
	}
	warnOfDisk(r.Field("controlPlane"), cluster.ControlPlane.Size)
	for i, group := range cluster.NodeGroups {
		warnOfDisk(r.Field("nodeGroups").Index(i), group.Size)
	}
}

// warnOfDisk does not refuse, so that a file written for a cloud can be tried here.
func warnOfDisk(r finding.Report, size v1.MachineSize) {
	if size.Disk != "" {
		r.Field("size.disk").Warn("the local site does not limit disks: machines share the host's", "leave it out, or watch the host's free space")
	}
}
