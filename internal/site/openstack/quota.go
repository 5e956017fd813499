package openstack

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	volumelimits "github.com/gophercloud/gophercloud/v2/openstack/blockstorage/v3/limits"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/limits"
	"github.com/gophercloud/gophercloud/v2/openstack/loadbalancer/v2/loadbalancers"
	balancerquotas "github.com/gophercloud/gophercloud/v2/openstack/loadbalancer/v2/quotas"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/quotas"
	"github.com/gophercloud/gophercloud/v2/pagination"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// quota is one of a project's. A negative limit is none.
type quota struct{ used, limit int }

// need holds amounts by the quotas' names in "openstack quota set".
type need map[string]int

// memberQuota limits each server group on its own, so a need has the group after it.
const memberQuota = "server-group-members"

// quotaSource is a service's quotas.
type quotaSource struct {
	names []string
	read  func(context.Context, *connection) (map[string]quota, error)
	of    service
}

var quotaSources = []quotaSource{
	{[]string{"instances", "cores", "ram"}, novaQuotas, nova},
	{[]string{"volumes", "gigabytes"}, cinderQuotas, cinder},
	{[]string{"ports", "networks", "subnets", "routers", "floating-ips", "secgroups"}, neutronQuotas, neutron},
	{[]string{"loadbalancer"}, octaviaQuotas, octavia},
}

func novaQuotas(ctx context.Context, c *connection) (map[string]quota, error) {
	return ask(ctx, c, nova, "Nova's quotas", func(client *client) (map[string]quota, error) {
		all, err := limits.Get(ctx, client, nil).Extract()
		if err != nil {
			return nil, err
		}
		a := all.Absolute
		return map[string]quota{
			"instances": {a.TotalInstancesUsed, a.MaxTotalInstances}, "cores": {a.TotalCoresUsed, a.MaxTotalCores},
			"ram": {a.TotalRAMUsed, a.MaxTotalRAMSize}, memberQuota: {0, a.MaxServerGroupMembers},
		}, nil
	})
}

func cinderQuotas(ctx context.Context, c *connection) (map[string]quota, error) {
	return ask(ctx, c, cinder, "Cinder's quotas", func(client *client) (map[string]quota, error) {
		all, err := volumelimits.Get(ctx, client).Extract()
		if err != nil {
			return nil, err
		}
		a := all.Absolute
		return map[string]quota{"volumes": {a.TotalVolumesUsed, a.MaxTotalVolumes}, "gigabytes": {a.TotalGigabytesUsed, a.MaxTotalVolumeGigabytes}}, nil
	})
}

func neutronQuotas(ctx context.Context, c *connection) (map[string]quota, error) {
	return ask(ctx, c, neutron, "Neutron's quotas", func(client *client) (map[string]quota, error) {
		// The library would read a quota that Neutron does not keep as one of 0.
		var reply struct {
			Quota map[string]struct{ Used, Reserved, Limit int }
		}
		if err := quotas.GetDetail(ctx, client, c.session.project.ID).ExtractInto(&reply); gophercloud.ResponseCodeIs(err, http.StatusNotFound) {
			return nil, site.Problem{What: "it lacks the extension quota_details", Cure: "see that the project has room for the cluster's ports, networks and floating IPs"}
		} else if err != nil {
			return nil, err
		}
		all := map[string]quota{}
		for key, name := range map[string]string{
			"port": "ports", "network": "networks", "subnet": "subnets", "router": "routers", "floatingip": "floating-ips", "security_group": "secgroups",
		} {
			if q, kept := reply.Quota[key]; kept {
				all[name] = quota{q.Used + q.Reserved, q.Limit}
			}
		}
		return all, nil
	})
}

// octaviaQuotas has to count for itself.
func octaviaQuotas(ctx context.Context, c *connection) (map[string]quota, error) {
	var existing []loadbalancers.LoadBalancer
	var limit int
	var listErr, quotaErr error
	site.All(func() { existing, listErr = c.balancers(ctx) }, func() {
		limit, quotaErr = ask(ctx, c, octavia, "Octavia's quotas", func(client *client) (int, error) {
			// The library would read null, which stands for the cloud's default, as 0. The key has two spellings.
			var reply struct{ Quota map[string]*int }
			err := balancerquotas.Get(ctx, client, c.session.project.ID).ExtractInto(&reply)
			return *cmp.Or(reply.Quota["loadbalancer"], reply.Quota["load_balancer"], new(-1)), err
		})
	})
	if err := cmp.Or(listErr, quotaErr); err != nil {
		return nil, err
	}
	return map[string]quota{"loadbalancer": {len(existing), limit}}, nil
}

func (c *connection) balancers(ctx context.Context) ([]loadbalancers.LoadBalancer, error) {
	return list(ctx, c, octavia, "load balancers", func(client *client) pagination.Pager {
		return loadbalancers.List(client, loadbalancers.ListOpts{ProjectID: c.session.project.ID})
	}, loadbalancers.ExtractLoadBalancers)
}

func (c *connection) quotaQuestions(ctx context.Context) (questions []func()) {
	for _, source := range quotaSources {
		questions = append(questions, func() { _, _ = source.read(ctx, c) })
	}
	return questions
}

// machineNeed is what one machine takes. A flavor that is not found, which is reported elsewhere, has no size.
func (c *connection) machineNeed(ctx context.Context, s shape) need {
	each := need{"instances": 1, "ports": 1}
	if flavor := allFlavors.find(ctx, c, unheard(), s.flavor); flavor != nil {
		each["cores"], each["ram"] = flavor.VCPUs, flavor.RAM
	}
	for _, volume := range volumesOf(s.OpenStackMachines) {
		each["volumes"]++
		each["gigabytes"] += int(volume.gib())
	}
	if s.ServerGroup != "" {
		each[memberQuota+" "+s.ServerGroup] = 1
	}
	return each
}

// needOf is what a cluster takes at its peak, beyond what it has.
func (c *connection) needOf(ctx context.Context, cluster site.Cluster) need {
	total, revision, existing := need{}, cluster.Revision, map[string]int{}
	for _, machine := range cluster.Machines {
		existing[machine.Group]++
	}
	peaks := spec.Peaks(nil, revision)
	for _, group := range spec.Groups(&revision.Cluster) {
		var old need
		if _, existed := spec.Counts(cluster.Running)[group]; existed {
			old = c.machineNeed(ctx, shapeIn(cluster.Running, group))
		}
		for name, each := range c.machineNeed(ctx, shapeIn(revision, group)) {
			if peaks[group] > 0 {
				// However much the old ones give back, a new one comes first.
				total[name] += max(peaks[group]*each-existing[group]*old[name], each)
			}
		}
	}
	if cluster.Running == nil {
		settings := settingsOf(&revision.Site, &revision.Cluster)
		if spec.IsHosted(&revision.Cluster) {
			// Its address is the hosting cluster's to give.
			settings.FloatingIP, settings.LoadBalancer = new(false), new(false)
		}
		addNetworkNeed(total, settings)
	}
	return total
}

func addNetworkNeed(total need, settings v1.OpenStackSettings) {
	total["secgroups"] = 2
	if settings.Network == "" {
		total["networks"], total["subnets"], total["routers"] = 1, 1, 1
		// The router's and DHCP's.
		total["ports"] += 2
	}
	if *settings.FloatingIP {
		total["floating-ips"] = 1
	}
	if *settings.LoadBalancer {
		total["loadbalancer"] = 1
		total["ports"]++
	}
}

func (c *connection) checkQuotas(ctx context.Context, r finding.Report, cluster site.Cluster) {
	needed := c.needOf(ctx, cluster)
	compare := func(name, setting, what string, q quota) {
		earlier, _ := c.promised.LoadOrStore(name, 0)
		taken := q.used + earlier.(int)
		c.promised.Store(name, earlier.(int)+needed[name])
		if q.limit >= 0 && needed[name] > 0 && taken+needed[name] > q.limit {
			spec.ReportShortage(r, &cluster.Revision.Cluster, spec.CheckQuota,
				fmt.Sprintf("the quota %s is %d, of which %d is taken, and the cluster needs %d more at its peak", what, q.limit, taken, needed[name]),
				fmt.Sprintf("use less, or have an administrator run: openstack %s %d %s", setting, taken+needed[name], c.session.project.ID))
		}
	}
	for _, source := range quotaSources {
		if !slices.ContainsFunc(source.names, func(name string) bool { return needed[name] > 0 }) {
			continue
		}
		all, err := source.read(ctx, c)
		switch {
		case isAbsent(err) && source.of.name == cinder.name:
			r.Error(site.ProblemOf(err).What+", and the machines have volumes", "leave out size.disk and the volumes")
		case err != nil && !isAbsent(err):
			r.Warn(site.NotChecked("the quota of "+source.of.name, err))
		}
		for _, name := range source.names {
			if q, known := all[name]; known && source.of.name == octavia.name {
				compare(name, "loadbalancer quota set --"+name, name, q)
			} else if known {
				compare(name, "quota set --"+name, name, q)
			}
		}
	}
	all, _ := novaQuotas(ctx, c)
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		ref, isGroup := strings.CutPrefix(name, memberQuota+" ")
		if !isGroup || all == nil {
			continue
		}
		if group := allServerGroups.find(ctx, c, unheard(), ref); group != nil {
			compare(name, "quota set --"+memberQuota, memberQuota+" for server group "+finding.Quote(ref), quota{len(group.Members), all[memberQuota].limit})
		}
	}
}
