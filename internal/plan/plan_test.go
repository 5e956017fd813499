package plan_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/plan"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/site/all"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// revision has the control plane and groups of some counts, at a version.
func revision(version string, controlPlane int32, groups ...any) *v1.ClusterRevisionSpec {
	cluster := v1.ManagedClusterSpec{ControlPlane: v1.ControlPlane{Replicas: &controlPlane}}
	for i := 0; i < len(groups); i += 2 {
		cluster.NodeGroups = append(cluster.NodeGroups, v1.NodeGroup{Name: groups[i].(string), Replicas: new(int32(groups[i+1].(int)))})
	}
	_, settings := all.Providers().For(&v1.SiteSpec{Local: &v1.LocalSite{}})
	return &v1.ClusterRevisionSpec{Cluster: spec.DefaultCluster(&cluster), Site: *settings, ImageName: version, Image: v1.NodeImageSpec{Ref: version, Version: version}}
}

// change goes from a settled cluster, whose machines are such as a1 and c3, oldest first.
func change(running, next *v1.ClusterRevisionSpec) plan.Change {
	c := plan.Change{Renderer: render.Renderer{Revision: next, Provider: all.Providers()[0]}, Running: running}
	if running == nil {
		return c
	}
	for _, group := range spec.Groups(&running.Cluster) {
		for i := range spec.Counts(running)[group] {
			name := fmt.Sprint(group[:1], i+1)
			c.Machines = append(c.Machines, explain.Machine{
				Name: name, Node: name, Group: group, Phase: explain.Ready, Version: running.Image.Version, Created: time.Unix(int64(i), 0),
			})
		}
	}
	return c
}

func outdated(names ...string) plan.Judgement { return plan.Judgement{Outdated: names, Surge: 1} }

func lines(p plan.Plan) (all []string) {
	for _, c := range p.Changes {
		all = append(all, fmt.Sprintf("%d %s +%d ~%d%v -%v", c.Step, c.Group, c.Add, c.Replace, c.Replaced, c.Removed))
	}
	return append(all, fmt.Sprint("peak ", p.PeakMachines))
}

func TestNewClusterIsMadeAllAtOnce(t *testing.T) {
	p := plan.Make(change(nil, revision("1.34.3", 3, "b", 2, "a", 1, "idle", 0)), nil)
	require.Equal(t, []string{"1 control-plane +3 ~0[] -[]", "2 a +1 ~0[] -[]", "2 b +2 ~0[] -[]", "peak 6"}, lines(p))
	require.Empty(t, p.Steps)
}

func TestNewNodesComeBeforeOldOnesGo(t *testing.T) {
	next := revision("1.34.3", 1, "a", 1, "new", 2, "z", 3)
	next.Cluster.NodeGroups[2].Size.Memory = "8Gi"
	p := plan.Make(change(revision("1.34.3", 3, "a", 3, "b", 1, "z", 2), next), map[string]plan.Judgement{"z": outdated("z1", "z2")})
	require.Equal(t, []string{
		"1 control-plane +0 ~0[] -[c1 c2]", "2 new +2 ~0[] -[]", "3 z +1 ~2[z1 z2] -[]", "4 a +0 ~0[] -[a1 a2]", "4 b +0 ~0[] -[b1]", "peak 11",
	}, lines(p))
	require.Equal(t, []v1.Cause{
		{Field: "spec.nodeGroups[2].replicas", Change: "2 to 3"}, {Field: "spec.nodeGroups[2].size.memory", Change: "4Gi to 8Gi"},
	}, p.Changes[2].Causes)
}

func TestNamedThenBrokenThenOldestMachinesAreRemoved(t *testing.T) {
	c := change(revision("1.34.3", 1, "a", 5), revision("1.34.3", 1, "a", 2))
	c.RemoveFirst, c.Machines[4].Phase = []string{"a5", "long-gone"}, explain.NotReady
	require.Equal(t, []string{"1 a +0 ~0[] -[a5 a4 a1]", "peak 6"}, lines(plan.Make(c, nil)))
}

func TestUpgradeGrowsOnlyAtItsLastStep(t *testing.T) {
	c := change(revision("1.32.3", 1, "a", 1), revision("1.34.3", 3, "a", 1))
	c.Hops = []plan.Hop{{Group: "control-plane", Image: revision("1.33.4", 1).ImageOf("")}}
	p := plan.Make(c, map[string]plan.Judgement{"control-plane": outdated("c1"), "a": outdated("a1")})
	require.Equal(t, []string{"1 control-plane +0 ~1[c1] -[]", "2 control-plane +2 ~1[] -[]", "3 a +0 ~1[a1] -[]", "peak 5"}, lines(p))
	require.Equal(t, []string{"1.32.3", "1.33.4", "1.34.3"}, p.Begin(c.Running, c.Revision, time.Time{}).Rollout.Images, "none may be deleted on the way")
}

func TestEditInTheMiddleOfARolloutCountsTheSurgeMachine(t *testing.T) {
	c := change(revision("1.34.3", 1, "a", 3), revision("1.34.3", 1, "a", 2))
	c.Running = revision("1.34.3", 1, "a", 2)
	p := plan.Make(c, map[string]plan.Judgement{"a": outdated("a1", "a2")})
	require.Equal(t, []string{"1 a +0 ~1[a2] -[a1]", "peak 4"}, lines(p))
}

func TestABrokenMachineIsDeletedOnRequestEvenIfItIsOutdated(t *testing.T) {
	c := change(revision("1.34.3", 3), revision("1.34.3", 3))
	c.Replace, c.Machines[1].Phase = []string{"c1", "c2"}, explain.NotReady
	p := plan.Make(c, map[string]plan.Judgement{"control-plane": outdated("c1", "c2", "c3")})
	require.Equal(t, []string{"c2"}, p.Steps[0].Delete, "the rollout itself takes the healthy one")
}

func TestAFurtherEditLetsNoWaitingStepGoAhead(t *testing.T) {
	for _, phase := range []explain.Phase{explain.Booting, explain.Deleting} {
		c := change(revision("1.34.3", 1, "a", 2, "b", 1), revision("1.34.3", 1, "a", 2, "b", 1))
		c.Running.Rollout = &v1.Rollout{Steps: []v1.RolloutStep{{Step: 1, Group: "a"}, {Step: 2, Group: "b"}}}
		if c.Machines[1].Phase = phase; phase == explain.Deleting {
			c.Machines = append(c.Machines, explain.Machine{Name: "a3", Group: "a", Phase: explain.Ready})
		}
		p := plan.Make(c, map[string]plan.Judgement{"b": outdated("b1")})
		require.Equal(t, "2 b +0 ~1[b1] -[]", lines(p)[0], phase)
		require.Equal(t, "a", p.Steps[0].Group, phase)
	}
}

func TestApprovalCoversTheSpecAndTheMachines(t *testing.T) {
	manual := func(edit func(*plan.Change)) plan.Plan {
		c := change(revision("1.34.3", 1, "a", 2), revision("1.34.3", 1, "a", 1))
		c.Running.Cluster.Approval = v1.ApprovalManual
		edit(&c)
		return plan.Make(c, nil)
	}
	plain := manual(func(*plan.Change) {})
	require.True(t, plain.NeedsApproval)
	require.Equal(t, plain.ID, manual(func(c *plan.Change) { c.Revision.Failures = map[string]v1.Failures{"a": {Count: 1}} }).ID)
	require.NotEqual(t, plain.ID, manual(func(c *plan.Change) { c.Machines[2].Phase = explain.NotReady }).ID)
	require.NotEqual(t, plain.ID, manual(func(c *plan.Change) { c.Revision.Cluster.NodeGroups[0].Role = "x" }).ID)
	idWith := func(source v1.ImageSource, found ...v1.ImageLocation) string {
		return manual(func(c *plan.Change) { c.Revision.Image.Source, c.Revision.ImageLocations = source, found }).ID
	}
	var location v1.ImageLocation
	manual(func(c *plan.Change) { location = v1.ImageLocation{Group: "a", Ref: c.Revision.Image.Ref, ID: "100"} })
	require.NotEqual(t, idWith(v1.ImageSource{}), idWith(v1.ImageSource{}, location))
	require.Equal(t, idWith(v1.ImageSource{SHA256: "a"}), idWith(v1.ImageSource{SHA256: "a"}, location), "an approval outlasts an import")
	require.False(t, manual(func(c *plan.Change) { *c.Revision.Cluster.NodeGroups[0].Replicas = 3 }).NeedsApproval)
}

func TestNextToDelete(t *testing.T) {
	// A capital is a doomed machine. R is ready, N is dead, and B has no node.
	for _, test := range []struct {
		group, members string
		replicas       int32
		want           int
	}{
		{"a", "rR", 2, 1}, {"a", "nR", 2, -1}, {"a", "R", 2, -1}, {"a", "RnN", 3, 2},
		{"control-plane", "rrN", 3, 2}, {"control-plane", "rnN", 3, -1}, {"control-plane", "R", 1, -1}, {"control-plane", "B", 1, 0},
		{"control-plane", "rrrNN", 5, 3}, {"control-plane", "rN", 1, -1},
	} {
		var members []explain.Machine
		var doomed []string
		for i, letter := range strings.Split(test.members, "") {
			m := explain.Machine{Name: fmt.Sprint(i), Group: test.group, Node: "node", Phase: explain.NotReady, Silent: true}
			switch strings.ToUpper(letter) {
			case "R":
				m.Phase = explain.Ready
			case "B":
				m.Node = ""
			}
			if members = append(members, m); letter < "a" {
				doomed = append(doomed, m.Name)
			}
		}
		got, ok := plan.NextToDelete(v1.RolloutStep{Replicas: test.replicas}, members, doomed)
		require.Equal(t, test.want >= 0, ok, test)
		if ok {
			require.Equal(t, members[test.want], got, test)
		}
	}
}
