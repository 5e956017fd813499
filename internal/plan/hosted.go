package plan

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
)

// movePods returns the move that brings a hosted control plane to a target, if it needs one. It takes no machine.
func (g *group) movePods(c Change, target v1.RolloutStep) []move {
	image, pods := c.Revision.ImageAt(target), *c.Revision.Cluster.ControlPlane.Replicas
	target.Replicas = pods
	m := move{phase: leading, step: target, change: v1.MachineChange{Cluster: c.Key.Name, Group: target.Group, Pods: pods, Version: image.Spec.Version}}
	if c.Running == nil {
		m.change.Causes = []v1.Cause{{Change: "the cluster is new"}}
		return []move{m}
	}
	from := cmp.Or(g.image, &v1.ChosenImage{Spec: v1.NodeImageSpec{Version: c.Running.HostedVersion}}).Spec.Version
	if from != image.Spec.Version {
		m.change.Causes = []v1.Cause{{Field: "spec.version", Change: fromTo(from, image.Spec.Version)}}
	}
	if g.image == nil {
		if was := *c.Running.Cluster.ControlPlane.Replicas; was != pods {
			m.change.Causes = append(m.change.Causes, v1.Cause{Field: "spec.controlPlane.replicas", Change: fromTo(was, pods)})
		}
		m.change.Causes = append(m.change.Causes, c.fieldCauses(target.Group)...)
		if m.change.Causes == nil && c.podsAreBehind() {
			m.change.Causes = []v1.Cause{{Change: "earlier work is unfinished"}}
		}
	}
	if g.image = &image; m.change.Causes == nil {
		return nil
	}
	return []move{m}
}

// podsAreBehind also catches a change for which no field is found.
func (c Change) podsAreBehind() bool {
	running := c.Renderer
	running.Revision = c.Running
	// Both have passed their review, so they render.
	was, _ := running.Group(names.ControlPlane)
	is, _ := c.Group(names.ControlPlane)
	return !equality.Semantic.DeepEqual(was, is) || slices.ContainsFunc(c.Running.Steps(), func(step v1.RolloutStep) bool { return step.Group == names.ControlPlane })
}
