package site

import (
	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Had returns how many machines of a group already take room at the site. An
// autoscaled group is sized for its maximum, but has only those that exist.
func (c Cluster) Had(group string) (count int32) {
	if spec.Bounds(c.Running, group) == nil {
		return spec.Counts(c.Running)[group]
	}
	for _, machine := range c.Machines {
		if machine.Group == group {
			count++
		}
	}
	return count
}

// Growth returns how much more of something the cluster takes at its peak than it has now,
// given what one machine of a revision's group takes.
func (c Cluster) Growth(each func(revision *v1.ClusterRevisionSpec, group string) int64) (more int64) {
	for group, count := range spec.Counts(c.Revision) {
		if count == 0 {
			continue
		}
		next, had := each(c.Revision, group), int64(c.Had(group))
		var old, exist int64
		if had > 0 {
			old = each(c.Running, group)
		}
		for _, machine := range c.Machines {
			if machine.Group == group && exist < had {
				exist++
			}
		}
		if next > 0 {
			// The most is reached with the first new machine beside all old ones, or with the last old one beside all new ones.
			more += max(had*old+next, int64(count)*next+max(old, next)) - exist*old
		}
	}
	return more
}
