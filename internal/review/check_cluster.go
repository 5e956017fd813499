package review

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/plan"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// bootImages lists each image that the cluster will boot, once.
func (c Cluster) bootImages() []v1.ChosenImage {
	var images []v1.ChosenImage
	for _, hop := range c.bootHops() {
		images = append(images, hop.Image)
	}
	for _, group := range spec.Groups(&c.Revision.Cluster) {
		images = append(images, c.Revision.ImageOf(group))
	}
	slices.SortFunc(images, func(a, b v1.ChosenImage) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(images, func(a, b v1.ChosenImage) bool { return a.Name == b.Name })
}

// bootHops leaves out the stops of a hosted control plane, which have no image.
func (c Cluster) bootHops() []plan.Hop {
	return slices.DeleteFunc(slices.Clone(c.Hops), func(hop plan.Hop) bool { return hop.Image.Name == "" })
}

func (c Cluster) asAsked() site.Cluster {
	images := map[string][]v1.NodeImageSpec{}
	for _, hop := range c.bootHops() {
		images[hop.Group] = append(images[hop.Group], hop.Image.Spec)
	}
	for _, group := range spec.Groups(&c.Revision.Cluster) {
		// One image of Talos may serve several stops.
		images[group] = slices.CompactFunc(append(images[group], c.Revision.ImageOf(group).Spec), func(a, b v1.NodeImageSpec) bool { return a.Ref == b.Ref })
	}
	return site.Cluster{Namespace: c.Object.Namespace, Name: c.Object.Name, Revision: c.Revision, Running: c.Running, Machines: c.Machines, Images: images, Refresh: c.refresh}
}

// recordLocations keeps those of the images that run, which a step may still render.
func (c Cluster) recordLocations(found []v1.ImageLocation) {
	recorded := c.Revision.ImageLocations
	c.Revision.ImageLocations = found
	for _, old := range recorded {
		_, isFound := c.Revision.LocationOf(old.Group, old.Ref)
		if !isFound && (c.Running.ImageOf(old.Group).Spec.Ref == old.Ref || c.Running.Rollout != nil) {
			c.Revision.ImageLocations = append(c.Revision.ImageLocations, old)
		}
	}
}

// makesMachines errs toward yes. The plan, which knows, comes after the checks.
func (c Cluster) makesMachines() bool {
	if c.Running == nil || c.refresh || len(c.Replace) > 0 {
		return true
	}
	running, had := c.Renderer(), spec.Counts(c.Running)
	running.Revision = c.Running
	for group, count := range spec.Counts(c.Revision) {
		if before, existed := had[group]; !existed || count > before {
			return true
		}
		step := v1.RolloutStep{Group: group, Replicas: count}
		was, wasErr := running.Step(step)
		is, isErr := c.Renderer().Step(step)
		if wasErr != nil || isErr != nil || !equality.Semantic.DeepEqual(was, is) {
			return true
		}
	}
	return false
}
