package review

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// AwaitsImport reports whether a stored NodeImage has a source that is yet to be imported.
func AwaitsImport(image *v1.NodeImage) bool {
	return image.Spec.Source != v1.ImageSource{} && !meta.IsStatusConditionTrue(image.Status.Conditions, v1.ConditionImported)
}

// unimported returns the NodeImage of a name if it awaits its import. On a simulated plane none does.
func (r *Result) unimported(provider site.Provider, name string) *v1.NodeImage {
	if _, imports := provider.(site.ImageImporter); imports && r.images[name] != nil && AwaitsImport(r.images[name]) {
		return r.images[name]
	}
	return nil
}

// Unimported lists the NodeImages that a cluster must wait for.
func (r *Result) Unimported(cluster Cluster) (images []*v1.NodeImage) {
	for _, chosen := range cluster.bootImages() {
		if image := r.unimported(cluster.Provider, chosen.Name); image != nil {
			images = append(images, image)
		}
	}
	return images
}

// announceImport also says what the import would lack. That refuses nothing, since the site may have the image already.
func (c *checker) announceImport(ctx context.Context, report finding.Report, provider site.Provider, image *v1.NodeImage, when string) {
	report.Warn(fmt.Sprintf("NodeImage %s will be imported from %s %s", finding.Quote(image.Name), spec.ShowURL(image.Spec.Source.URL), when),
		"follow it with: slipway get nodeimages")
	at := c.sites[image.Spec.Site]
	_, settings := c.options.Providers.For(&at.Spec)
	store, err := provider.(site.ImageImporter).OpenImages(ctx, c.options.Providers.Login(at, c.options.Secret), settings)
	if err != nil {
		report.Warn(site.NotChecked("what the import needs", err))
		return
	}
	defer store.Close()
	store.Check(ctx, report.Gently())
}
