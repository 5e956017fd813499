package review

import (
	"context"
	"slices"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Check asks the real sites about everything that passed validation, and adds
// to the findings. It only reads. A cluster that runs and is unchanged needs
// nothing from its site, and is not checked.
func (r *Result) Check(ctx context.Context) {
	// What has its own document is reported there, and not again by each cluster.
	checkedSites, checkedImages := map[string]bool{}, map[string]bool{}

	for _, object := range r.set.Sites {
		if ref := spec.Ref(object); !r.faulty[ref] {
			provider, settings := r.options.Providers.For(&object.Spec)
			provider.CheckSite(ctx, r.Findings.About(ref).Field("spec").Field(provider.Kind()), settings)
			checkedSites[object.Name] = true
		}
	}
	for _, object := range r.set.Images {
		found := r.sites[object.Spec.Site]
		if found == nil || r.faulty[spec.Ref(found)] || r.faulty[spec.Ref(object)] {
			continue
		}
		if provider, settings := r.options.Providers.For(&found.Spec); provider != nil {
			provider.CheckImage(ctx, r.Findings.About(spec.Ref(object)).Field("spec.ref"), settings, spec.DefaultImage(object.Spec))
			checkedImages[object.Name] = true
		}
	}
	for _, cluster := range r.Clusters {
		if !cluster.Changed() {
			continue
		}
		// A running cluster has its own record of both, which may be older.
		report, revision, isNew := r.Findings.About(spec.Ref(cluster.Object)), cluster.Revision, cluster.Running == nil
		if !isNew || !checkedSites[revision.Cluster.Site] {
			cluster.Provider.CheckSite(ctx, report.Field("spec.site"), &revision.Site)
		}
		for _, image := range cluster.bootImages() {
			if !isNew || !checkedImages[image.Name] {
				cluster.Provider.CheckImage(ctx, report.Field("spec.version"), &revision.Site, image.Spec)
			}
		}
	}
}

// bootImages lists each image that the cluster will boot, once.
func (c Cluster) bootImages() []v1.ChosenImage {
	var images []v1.ChosenImage
	for _, hop := range c.Hops {
		images = append(images, hop.Image)
	}
	for _, group := range spec.Groups(&c.Revision.Cluster) {
		images = append(images, c.Revision.ImageOf(group))
	}
	slices.SortFunc(images, func(a, b v1.ChosenImage) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(images)
}
