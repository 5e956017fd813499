package review_test

import (
	"encoding/json"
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

func TestEditThatNoClusterCanFollowIsRefused(t *testing.T) {
	for field, test := range map[string]struct {
		edit func(*clusterSpec)
		cure string
	}{
		"site":             {func(c *clusterSpec) { c.Site = "there" }, `keep "here"`},
		"network.pods":     {func(c *clusterSpec) { c.Network.Pods = "10.1.0.0/16" }, `keep "10.244.0.0/16"`},
		"network.services": {func(c *clusterSpec) { c.Network.Services = "10.1.0.0/16" }, `keep "10.96.0.0/16"`},
		"network.domain":   {func(c *clusterSpec) { c.Network.Domain = "a.b" }, `keep "cluster.local"`},
	} {
		t.Run(field, func(t *testing.T) {
			cluster := newCluster("1.34")
			test.edit(&cluster.Spec)
			refusal := refused(t, running(t).review(newSite("there"), cluster))
			require.Contains(t, refusal, "spec."+field+": a running cluster cannot go from")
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

// The record is what the first release stored for this cluster.
func TestClusterOfTheFirstRendererIsUnchangedUntilItIsRefreshed(t *testing.T) {
	m, cluster, stored := running(t), newCluster("1.34"), &v1.ClusterRevisionSpec{}
	require.NoError(t, json.Unmarshal([]byte(`{"id": "0123456789", "renderer": 1, "imageName": "first",
		"image": {"site": "here", "ref": "first", "version": "1.34.3", "os": "debian", "arch": "amd64", "bootstrap": "kubeadm"},
		"site": {"local": {"cidr": "10.213.0.0/16", "directory": "/var/lib/slipway-local"}},
		"cluster": {"site": "here", "version": "1.34", "controlPlane": {"replicas": 1, "size": {"cpu": 2, "memory": "4Gi"}},
			"nodeGroups": [{"name": "web", "replicas": 1, "size": {"cpu": 2, "memory": "4Gi"}}],
			"network": {"pods": "10.244.0.0/16", "services": "10.96.0.0/16", "domain": "cluster.local"}}}`), stored))
	m.Held.Running[spec.Ref(cluster)] = stored

	result := m.review(cluster)
	require.False(t, accepted(t, result).Changed())
	require.False(t, spec.HealingOf(stored).Enabled)
	require.Equal(t, []string{"the defaults of this Slipway"}, result.Updates(result.Clusters[0]))

	cluster.Spec.Revision = "2"
	require.True(t, spec.HealingOf(accepted(t, m.review(cluster)).Revision).Enabled)
}
