package magnum

import (
	"context"
	"strings"

	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/magnum/label"
	"github.com/slipway-k8s/slipway/internal/magnum/wire"
	"github.com/slipway-k8s/slipway/internal/names"
)

// clusterSummary is a cluster as the short list has it.
type clusterSummary struct {
	UUID         string      `json:"uuid"`
	Name         string      `json:"name"`
	Template     string      `json:"cluster_template_id"`
	KeyPair      wire.Text   `json:"keypair"`
	Workers      int32       `json:"node_count"`
	Masters      int32       `json:"master_count"`
	VolumeSize   *wire.Int   `json:"docker_volume_size"`
	Labels       wire.Map    `json:"labels"`
	MergeLabels  bool        `json:"merge_labels"`
	Flavor       wire.Text   `json:"flavor_id"`
	MasterFlavor wire.Text   `json:"master_flavor_id"`
	Timeout      int32       `json:"create_timeout"`
	Status       status      `json:"status"`
	Health       wire.Text   `json:"health_status"`
	Links        []wire.Link `json:"links"`
	// StackID stays beside ClusterID, since most clients ask for the latest version and know only the first.
	StackID   string `json:"stack_id"`
	ClusterID string `json:"cluster_id,omitempty"`
}

type clusterView struct {
	clusterSummary
	Project          string    `json:"project_id"`
	User             string    `json:"user_id"`
	Reason           wire.Text `json:"status_reason"`
	HealthReasons    wire.Map  `json:"health_status_reason"`
	Faults           wire.Map  `json:"faults,omitempty"`
	API              wire.Text `json:"api_address"`
	Version          wire.Text `json:"coe_version"`
	ContainerVersion wire.Text `json:"container_version"`
	DiscoveryURL     wire.Text `json:"discovery_url"`
	WorkerAddresses  []string  `json:"node_addresses"`
	MasterAddresses  []string  `json:"master_addresses"`
	Network          wire.Text `json:"fixed_network"`
	Subnet           wire.Text `json:"fixed_subnet"`
	FloatingIP       bool      `json:"floating_ip_enabled"`
	LoadBalancer     bool      `json:"master_lb_enabled"`
	label.Difference
	wire.Stamps
}

func (c *call) summarize(k *cluster) clusterSummary {
	master, worker := k.Groups[0], k.Groups[1]
	summary := clusterSummary{
		UUID: k.UUID, Name: k.Name, Template: k.Template, KeyPair: k.KeyPair, Workers: k.workerCount(), Masters: k.countOf(masters),
		VolumeSize: worker.VolumeSize, Labels: wire.Map(k.Labels), Flavor: worker.Flavor, MasterFlavor: master.Flavor, Timeout: k.Timeout,
		Status: k.status(), Health: k.health(nil).Status, Links: c.links("clusters/" + k.UUID), StackID: k.object.Name,
	}
	if c.version >= wire.ClusterIDs {
		summary.ClusterID = k.object.Name
	}
	return summary
}

// explained returns a cluster's machines. The cache that has just given the cluster does not fail for those.
func (c *call) explained(ctx context.Context, k *cluster) []explain.Machine {
	machines, _ := c.machines(ctx, k)
	return explain.Machines(machines, c.providers.IsDeadEnd)
}

func addressesOf(machines []explain.Machine, isIn func(group string) bool) []string {
	addresses := []string{}
	for _, machine := range machines {
		if machine.Address != "" && isIn(machine.Group) {
			addresses = append(addresses, machine.Address)
		}
	}
	return addresses
}

func (c *call) showCluster(ctx context.Context, k *cluster) clusterView {
	machines := c.explained(ctx, k)
	view := clusterView{
		clusterSummary: c.summarize(k), Project: k.Project, User: k.User, Reason: k.reason(), HealthReasons: k.health(machines).Reasons,
		API: wire.Text(k.object.Status.Endpoint), DiscoveryURL: k.DiscoveryURL, Network: k.Network, Subnet: k.Subnet, FloatingIP: k.FloatingIP, LoadBalancer: k.LoadBalancer,
		WorkerAddresses: addressesOf(machines, func(group string) bool { return group != names.ControlPlane }),
		MasterAddresses: addressesOf(machines, func(group string) bool { return group == names.ControlPlane }),
		Difference:      k.Labels.From(k.TemplateLabels), Stamps: k.Stamps,
	}
	if version := k.object.Status.Version; version != "" {
		view.Version = wire.Text("v" + version)
	}
	return view
}

func (c *call) listClusters(ctx context.Context) (any, error) {
	found, err := c.clusters(ctx, c.namespace(everyProject))
	if err != nil {
		return nil, err
	}
	listing := wire.Listing[*cluster]{
		Key: "clusters", URL: c.ownURL(), Items: found, Marker: func(k *cluster) string { return k.UUID }, Fields: clusterView{},
		Whole: func(k *cluster) any { return c.showCluster(ctx, k) }, Shown: func(k *cluster) any { return c.summarize(k) },
	}
	if strings.HasSuffix(c.r.URL.Path, "/detail") {
		listing.Shown = listing.Whole
	}
	return listing.Page(c.r.URL.Query())
}

func (c *call) getCluster(ctx context.Context) (any, error) {
	k, err := c.namedCluster(ctx, everyProject)
	if err != nil {
		return nil, err
	}
	view := c.showCluster(ctx, k)
	view.Faults = wire.Map{}
	for _, g := range k.Groups {
		if k.statusOf(g).is(failed) {
			view.Faults[g.Name] = string(view.Reason)
		}
	}
	return view, nil
}

// accepted is the reply to a request that goes on after it.
func accepted(k *cluster) any { return wire.Map{"uuid": k.UUID} }
