package openstack

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/blockstorage/v3/volumes"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servers"
	"github.com/gophercloud/gophercloud/v2/openstack/loadbalancer/v2/loadbalancers"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/layer3/floatingips"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/layer3/routers"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/security/groups"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/networks"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/ports"
	"github.com/gophercloud/gophercloud/v2/openstack/sharedfilesystems/v2/shares"
	"github.com/gophercloud/gophercloud/v2/pagination"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
)

// servicePrefix starts the name and tags of a load balancer that a cloud controller has made.
// The name of its cluster follows, which for Slipway's is the cluster's ID.
const servicePrefix = "kube_service_"

// ownerSuffix follows a storage driver's name, in the key of the metadata that holds the cluster's ID.
const ownerSuffix = "/cluster"

func isServiceOf(revision *v1.ClusterRevisionSpec, name string) bool {
	return strings.HasPrefix(name, servicePrefix+revision.ID+"_")
}

// isOwnBalancer holds for one that a Service of the cluster made, and that no other cluster's has come to share.
func isOwnBalancer(revision *v1.ClusterRevisionSpec, balancer loadbalancers.LoadBalancer) bool {
	return isServiceOf(revision, balancer.Name) && !slices.ContainsFunc(balancer.Tags, func(tag string) bool {
		return strings.HasPrefix(tag, servicePrefix) && !isServiceOf(revision, tag)
	})
}

// isOwnAddress goes by what the cloud controller writes on those that it allocates. One that a user brought has no such text.
func isOwnAddress(revision *v1.ClusterRevisionSpec, address floatingips.FloatingIP) bool {
	return strings.HasPrefix(address.Description, "Floating IP for Kubernetes external service ") && strings.HasSuffix(address.Description, " from cluster "+revision.ID)
}

func (c *connection) floatingIPs(ctx context.Context) ([]floatingips.FloatingIP, error) {
	return list(ctx, c, neutron, "floating IPs", func(client *client) pagination.Pager {
		return floatingips.List(client, floatingips.ListOpts{ProjectID: c.session.project.ID})
	}, floatingips.ExtractFloatingIPs)
}

// Sweep implements site.Sweeper.
func (c *connection) Sweep(ctx context.Context, revision *v1.ClusterRevisionSpec) error {
	balancers, err := c.balancers(ctx)
	if err != nil && !isAbsent(err) {
		return err
	}
	addresses, err := c.floatingIPs(ctx)
	failures := []error{err}
	remove := func(of service, request func(*client) error) {
		failures = append(failures, c.call(ctx, of, func(client *client) error {
			// One that is busy, or is being deleted already, answers 409.
			if err := request(client); !gophercloud.ResponseCodeIs(err, http.StatusNotFound) && !gophercloud.ResponseCodeIs(err, http.StatusConflict) {
				return err
			}
			return nil
		}))
	}
	own := []string{""}
	for _, balancer := range balancers {
		if isOwnBalancer(revision, balancer) {
			own = append(own, balancer.VipPortID)
			remove(octavia, func(client *client) error {
				return loadbalancers.Delete(ctx, client, balancer.ID, loadbalancers.DeleteOpts{Cascade: true}).ExtractErr()
			})
		}
	}
	for _, address := range addresses {
		// One that now leads elsewhere is in somebody's use.
		ofService := isOwnAddress(revision, address) && slices.Contains(own, address.PortID)
		// The provider forgets the API's, unless Nova shows it on a server as that is deleted.
		ofAPI := slices.Contains(address.Tags, tagOf(revision)) && address.PortID == ""
		if ofService || ofAPI {
			remove(neutron, func(client *client) error { return floatingips.Delete(ctx, client, address.ID).ExtractErr() })
		}
	}
	return cmp.Or(failures...)
}

// lines describes those of some things that are a cluster's, or says that they could not be listed.
func lines[T any](noun string, describe func(T) (own bool, id, name string)) func([]T, error) []string {
	return func(all []T, err error) (found []string) {
		if err != nil && !isAbsent(err) {
			return []string{"any " + noun + "s: not checked: " + site.ProblemOf(err).What}
		}
		for _, thing := range all {
			if own, id, name := describe(thing); own {
				found = append(found, fmt.Sprintf("%s %s (%s)", noun, id, name))
			}
		}
		return found
	}
}

// ListMachines implements site.Census.
func (c *connection) ListMachines(ctx context.Context, _ string, revision *v1.ClusterRevisionSpec) (names []string, _ error) {
	if err := c.Reach(ctx); err != nil {
		return nil, err
	}
	found, err := c.ownServers(ctx, revision, "")
	for _, server := range found {
		names = append(names, server.Name)
	}
	return names, err
}

// Leftovers implements site.Connection.
func (c *connection) Leftovers(ctx context.Context, cluster string, revision *v1.ClusterRevisionSpec) []string {
	if err := c.Reach(ctx); err != nil {
		return []string{"anything in the project: not checked: " + site.ProblemOf(err).What}
	}
	tag := tagOf(revision)
	// The provider puts no tag on a volume, only its machine's name.
	machineVolume := regexp.MustCompile(`^` + regexp.QuoteMeta(cluster) + `-[a-z0-9-]+-[a-z0-9]{5}-(root|etcd|containers)$`)
	return slices.Concat(
		lines("server", func(s servers.Server) (bool, string, string) { return true, s.ID, s.Name })(c.ownServers(ctx, revision, "")),
		lines("volume", func(v volumes.Volume) (bool, string, string) {
			if v.Metadata[cinderDriver+ownerSuffix] == revision.ID {
				return true, v.ID, v.Name + ", of a claim"
			}
			// One in use is of a cluster with a similar name, or its server is listed.
			return v.Status != "in-use" && v.Status != "deleting" && machineVolume.MatchString(v.Name), v.ID, v.Name + ", by its name"
		})(list(ctx, c, cinder, "volumes", func(c *client) pagination.Pager { return volumes.List(c, nil) }, volumes.ExtractVolumes)),
		lines("share", func(s shares.Share) (bool, string, string) {
			return s.Metadata[manilaDriver+ownerSuffix] == revision.ID, s.ID, s.Name + ", of a claim"
		})(list(ctx, c, manila, "shares", func(c *client) pagination.Pager { return shares.ListDetail(c, nil) }, shares.ExtractShares)),
		lines("load balancer", func(b loadbalancers.LoadBalancer) (bool, string, string) {
			return b.ProvisioningStatus != "PENDING_DELETE" && (slices.Contains(b.Tags, tag) || isServiceOf(revision, b.Name)), b.ID, b.Name
		})(c.balancers(ctx)),
		lines("floating IP", func(a floatingips.FloatingIP) (bool, string, string) {
			return slices.Contains(a.Tags, tag) || isOwnAddress(revision, a), a.ID, a.FloatingIP
		})(c.floatingIPs(ctx)),
		lines("port", func(p ports.Port) (bool, string, string) { return true, p.ID, p.Name })(
			list(ctx, c, neutron, "ports of "+tag, func(c *client) pagination.Pager { return ports.List(c, ports.ListOpts{Tags: tag}) }, ports.ExtractPorts)),
		lines("router", func(r routers.Router) (bool, string, string) { return true, r.ID, r.Name })(
			list(ctx, c, neutron, "routers of "+tag, func(c *client) pagination.Pager { return routers.List(c, routers.ListOpts{Tags: tag}) }, routers.ExtractRouters)),
		lines("network", func(n networks.Network) (bool, string, string) { return true, n.ID, n.Name })(
			list(ctx, c, neutron, "networks of "+tag, func(c *client) pagination.Pager { return networks.List(c, networks.ListOpts{Tags: tag}) }, networks.ExtractNetworks)),
		lines("security group", func(g groups.SecGroup) (bool, string, string) { return slices.Contains(g.Tags, tag), g.ID, g.Name })(allSecurityGroups.all(ctx, c)),
	)
}
