package review

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// checkOverrides refuses a mirror, proxy or images that the Site does not leave to clusters. As with
// patches, what is in force stays when the Site takes its leave back.
func (c *resolver) checkOverrides() {
	running, asked := &v1.ManagedClusterSpec{}, &c.Revision.Cluster
	if c.Running != nil {
		running = &c.Running.Cluster
	}
	check := func(field string, isNew bool) {
		if isNew && (c.at == nil || !spec.AllowsOverride(&c.at.Spec, field)) {
			// The Site's edit may be in the same commit as the cluster.
			c.missing(c.report).Field("spec").Field(field).Error(
				fmt.Sprintf("site %s does not let a cluster choose its %s", finding.Quote(c.Revision.Cluster.Site), field),
				"leave it out, or have "+field+" added to the Site's spec.allowedOverrides")
		}
	}
	check(spec.OverrideRegistry, asked.Registry != nil && !equality.Semantic.DeepEqual(asked.Registry, running.Registry))
	check(spec.OverrideProxy, asked.Proxy != nil && !equality.Semantic.DeepEqual(asked.Proxy, running.Proxy))
	check(spec.OverrideImages, slices.ContainsFunc(asked.Images, func(image v1.OwnImage) bool { return !slices.Contains(running.Images, image) }))
}
