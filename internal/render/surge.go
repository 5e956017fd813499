package render

import (
	"slices"

	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
)

// surges reports whether the builder's group, at a size, makes each new machine before it deletes an old one.
func (b *builder) surges(replicas int32) bool {
	if b.group == names.ControlPlane && replicas < site.LeastWithoutSurge {
		return true
	}
	return !b.infrastructure.NoSurge && !slices.Contains(b.Revision.WithoutSurge, b.group)
}
