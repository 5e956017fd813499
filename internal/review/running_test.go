package review_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/spec"
)

type clusterSpec = v1.ManagedClusterSpec

func TestRunningClusterKeepsItsImageAndSiteValues(t *testing.T) {
	edited := newSite("here")
	edited.Spec.Local = &v1.LocalSite{CIDR: "10.244.0.0/16", Egress: true}
	result := running(t).review(edited, newImage("newer", "1.34.9"), newImage("twin", "1.34.9"), newCluster("1.34"))

	cluster := accepted(t, result)
	require.False(t, cluster.Changed())
	require.Equal(t, "first", cluster.Revision.ImageName)
	require.Equal(t, "10.213.0.0/16", cluster.Revision.Site.Local.CIDR)
	require.Equal(t, []string{"warning here spec.local"}, places(result.Findings))
}

func TestEditThatWouldReplaceMachinesIsRefused(t *testing.T) {
	for field, test := range map[string]struct {
		edit func(*clusterSpec)
		cure string
	}{
		"site":                      {func(c *clusterSpec) { c.Site = "there" }, `keep "here"`},
		"version":                   {func(c *clusterSpec) { c.Version = "1.34.4" }, `keep "1.34.3"`},
		"image":                     {func(c *clusterSpec) { c.Image = "other" }, `keep "first"`},
		"network.pods":              {func(c *clusterSpec) { c.Network.Pods = "10.1.0.0/16" }, `keep "10.244.0.0/16"`},
		"network.services":          {func(c *clusterSpec) { c.Network.Services = "10.1.0.0/16" }, `keep "10.96.0.0/16"`},
		"network.domain":            {func(c *clusterSpec) { c.Network.Domain = "a.b" }, `keep "cluster.local"`},
		"controlPlane.size.cpu":     {func(c *clusterSpec) { c.ControlPlane.Size.CPU = new(int32(4)) }, `keep "2"`},
		"nodeGroups[0].size.memory": {func(c *clusterSpec) { c.NodeGroups[0].Size.Memory = "4G" }, `keep "4Gi", or add a group`},
		"nodeGroups[0].size.disk":   {func(c *clusterSpec) { c.NodeGroups[0].Size.Disk = "9Gi" }, "leave it out, or add a group"},
	} {
		t.Run(field, func(t *testing.T) {
			cluster := newCluster("1.34")
			test.edit(&cluster.Spec)
			refusal := refused(t, running(t).review(newSite("there"), cluster))
			require.Contains(t, refusal, "spec."+field+": going from")
			require.Contains(t, refusal, test.cure)
		})
	}
}

func TestEditThatReplacesNothingPasses(t *testing.T) {
	for name, edit := range map[string]func(*clusterSpec){
		"the patch that runs":  func(c *clusterSpec) { c.Version = "v1.34.3" },
		"the image that runs":  func(c *clusterSpec) { c.Image = "first" },
		"respelt size":         func(c *clusterSpec) { c.ControlPlane.Size.Memory = "4096Mi" },
		"defaults written out": func(c *clusterSpec) { *c = spec.DefaultCluster(c) },
		"counts":               func(c *clusterSpec) { c.ControlPlane.Replicas, c.NodeGroups[0].Replicas = new(int32(3)), new(int32(0)) },
		"no groups":            func(c *clusterSpec) { c.NodeGroups = nil },
		"new group in front": func(c *clusterSpec) {
			c.NodeGroups = append([]v1.NodeGroup{{Name: "big", Size: v1.MachineSize{Memory: "64Gi"}}}, c.NodeGroups...)
		},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := newCluster("1.34")
			edit(&cluster.Spec)
			resolved := accepted(t, running(t).review(cluster))
			require.Equal(t, spec.DefaultCluster(&cluster.Spec), resolved.Revision.Cluster)
			require.Equal(t, resolved.Running.Image, resolved.Revision.Image)
			require.Equal(t, spec.DefaultCluster(&newCluster("1.34").Spec), resolved.Running.Cluster, "the record must not be edited in place")
		})
	}
}

func TestRequestThatNeverStartedCanBeWithdrawn(t *testing.T) {
	m := running(t)
	refused(t, m.review(newCluster("1.35")))
	require.False(t, accepted(t, m.review(newCluster("1.34"))).Changed())

	m = holding(newSite("here"), newImage("old", "1.33.0"))
	refused(t, m.review(newCluster("1.35")))
	require.True(t, accepted(t, m.review(newCluster("1.33"))).Changed())
}

func TestRevisionOfANewerSlipwayIsLeftAlone(t *testing.T) {
	m, cluster := running(t), newCluster("1.34")
	m.Held.Running[spec.Ref(cluster)].Renderer = render.Revision + 1
	require.Contains(t, refused(t, m.review(cluster)), "newer Slipway")
}
