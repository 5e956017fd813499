package magnum

import (
	"cmp"
	"context"
	"maps"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/magnum/label"
	"github.com/slipway-k8s/slipway/internal/magnum/wire"
)

// groupSettings are what a PATCH may change.
type groupSettings struct {
	Min        *wire.Int  `json:"min_node_count"`
	Max        *wire.Int  `json:"max_node_count"`
	NodeLabels wire.Map   `json:"node_labels"`
	Taints     []v1.Taint `json:"node_taints"`
}

type groupRequest struct {
	Name        wire.Text `json:"name"`
	Count       *wire.Int `json:"node_count"`
	Role        wire.Text `json:"role"`
	Flavor      wire.Text `json:"flavor_id"`
	Image       wire.Text `json:"image_id"`
	VolumeSize  *wire.Int `json:"docker_volume_size"`
	Labels      wire.Map  `json:"labels"`
	MergeLabels wire.Bool `json:"merge_labels"`
	groupSettings
}

// groupView is whole in lists too.
type groupView struct {
	groupRequest
	ID        int         `json:"id"`
	UUID      string      `json:"uuid"`
	Cluster   string      `json:"cluster_id"`
	Project   string      `json:"project_id"`
	StackID   string      `json:"stack_id"`
	IsDefault bool        `json:"is_default"`
	Addresses []string    `json:"node_addresses"`
	Status    status      `json:"status"`
	Reason    wire.Text   `json:"status_reason"`
	Version   wire.Text   `json:"version"`
	Links     []wire.Link `json:"links"`
	label.Difference
	wire.Stamps
}

func (k *cluster) settingsOf(g *group) groupSettings {
	settings := groupSettings{Min: new(wire.Int(g.Min)), Max: g.Max, Taints: []v1.Taint{}}
	if own := k.specOf(g.Name); own != nil {
		settings.NodeLabels, settings.Taints = maps.Clone(own.Labels), append(settings.Taints, own.Taints...)
		delete(settings.NodeLabels, nodeGroupLabel)
	}
	return settings
}

func (c *call) showGroup(k *cluster, g *group, machines []explain.Machine) groupView {
	view := groupView{
		groupRequest: groupRequest{
			Name: wire.Text(g.Name), Count: new(wire.Int(k.countOf(g.Name))), Role: "worker", Flavor: g.Flavor, Image: g.Image,
			VolumeSize: g.VolumeSize, Labels: wire.Map(k.labelsOf(g)), groupSettings: k.settingsOf(g),
		},
		ID: g.ID, UUID: g.UUID, Cluster: k.UUID, Project: k.Project, StackID: k.object.Name, IsDefault: g.isDefault(), Status: k.statusOf(g),
		Addresses: addressesOf(machines, func(group string) bool { return group == g.inSlipway() }),
		Links:     c.links("clusters/" + k.UUID + "/nodegroups/" + g.UUID), Difference: k.labelsOf(g).From(k.Labels), Stamps: g.Stamps,
	}
	if own := k.specOf(g.Name); own != nil {
		view.Role = cmp.Or(wire.Text(own.Role), view.Role)
	} else if g.Name == masters {
		view.Role = "master"
	}
	if !view.Status.is(complete) {
		view.Reason = k.reason()
	}
	return view
}

func (c *call) listGroups(ctx context.Context) (any, error) {
	k, err := c.namedCluster(ctx, everyProject)
	if err != nil {
		return nil, err
	}
	var views []groupView
	machines, query := c.explained(ctx, k), c.r.URL.Query()
	for _, g := range k.Groups {
		if view := c.showGroup(k, g, machines); query.Get("role") == "" || query.Get("role") == string(view.Role) {
			views = append(views, view)
		}
	}
	whole := func(view groupView) any { return view }
	return wire.Listing[groupView]{
		Key: "nodegroups", URL: c.ownURL(), Items: views, Marker: func(view groupView) string { return view.UUID }, Whole: whole, Fields: groupView{}, Shown: whole,
	}.Page(query)
}

func (c *call) getGroup(ctx context.Context) (any, error) {
	k, err := c.namedCluster(ctx, everyProject)
	return c.replyWithGroup(ctx, k, c.r.PathValue("group"), err)
}

func (c *call) replyWithGroup(ctx context.Context, k *cluster, ref string, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	g, err := k.findGroup(ref)
	if err != nil {
		return nil, err
	}
	return c.showGroup(k, g, c.explained(ctx, k)), nil
}
