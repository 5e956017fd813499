package review

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/plan"
	"github.com/slipway-k8s/slipway/internal/render"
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

// countHosts records which groups have to roll without surge.
func (c Cluster) countHosts(ctx context.Context, r finding.Report, connection site.Connection) {
	counter, ok := connection.(site.HostCounter)
	if !ok {
		return
	}
	asked := c.asAsked()
	for _, group := range spec.Groups(&c.Revision.Cluster) {
		if _, existed := spec.Counts(c.Running)[group]; existed && c.differs(group, render.Objects.MachineSources) {
			asked.Rolled = append(asked.Rolled, group)
		}
	}
	c.Revision.WithoutSurge = counter.CountHosts(ctx, r, asked)
}

// makesMachines errs toward yes. The plan, which knows, comes after the checks.
func (c Cluster) makesMachines() bool {
	if c.Running == nil || c.refresh || len(c.Replace) > 0 {
		return true
	}
	had := spec.Counts(c.Running)
	for group, count := range spec.Counts(c.Revision) {
		if before, existed := had[group]; !existed || count > before || c.differs(group, whole) {
			return true
		}
	}
	return false
}

// differs compares a view of a group's objects as it runs and as it will, at one count and surge.
func (c Cluster) differs(group string, view func(render.Objects) []any) bool {
	running, step := c.Renderer(), v1.RolloutStep{Group: group, Replicas: spec.Counts(c.Revision)[group]}
	running.Revision = new(*c.Running)
	running.Revision.WithoutSurge = c.Revision.WithoutSurge
	was, wasErr := running.Step(step)
	is, isErr := c.Renderer().Step(step)
	return wasErr != nil || isErr != nil || !equality.Semantic.DeepEqual(view(was), view(is))
}

func whole(objects render.Objects) []any { return []any{objects} }
