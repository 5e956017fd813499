package console

import (
	"context"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/internal/versions"
)

// images lists the NodeImages, from old to new. A tenant may read none.
func (c *Console) images(ctx context.Context) (_ []v1.NodeImage, allowed bool, err error) {
	var list v1.NodeImageList
	allowed, err = unlessForbidden(c.Manager.List(ctx, &list))
	slices.SortStableFunc(list.Items, func(a, b v1.NodeImage) int { return versions.Compare(a.Spec.Version, b.Spec.Version) })
	return list.Items, allowed, err
}

// upgradesOf lists the versions that a cluster's site has images for, as far as no minor on the
// way is missing. They are minors or patches, as the cluster's spec has it. The plan has the last word.
func upgradesOf(cluster *v1.ManagedCluster, images []v1.NodeImage) (upgrades []string) {
	own := slices.IndexFunc(images, func(image v1.NodeImage) bool { return image.Name == cluster.Status.Image })
	// An image may hold no Kubernetes, and leave it to the machine to fetch one.
	if own < 0 || images[own].Spec.Version == "" {
		return nil
	}
	running := spec.DefaultImage(images[own].Spec)
	asked, _ := spec.ParseVersion(cluster.Spec.Version)
	reached, _ := spec.ParseVersion(running.Version)
	for _, image := range images[own+1:] {
		next := spec.DefaultImage(image.Spec)
		if next.Site != running.Site || next.OS != running.OS || next.Arch != running.Arch || next.Bootstrap != running.Bootstrap {
			continue
		}
		version, _ := spec.ParseVersion(next.Version)
		version.Exact = asked.Exact
		switch {
		case version.Minor > reached.Minor+1:
			return upgrades
		case version.Minor > reached.Minor, asked.Exact && version.Patch > reached.Patch:
			upgrades, reached = append(upgrades, version.String()), version
		}
	}
	return upgrades
}
