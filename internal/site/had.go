package site

import "github.com/slipway-k8s/slipway/internal/spec"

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
