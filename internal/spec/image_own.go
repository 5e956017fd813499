package spec

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// OwnImage returns one that a cluster declares, in the form of a NodeImage, or nil.
func OwnImage(cluster *v1.ManagedClusterSpec, name string) *v1.NodeImage {
	for _, image := range cluster.Images {
		if image.Name == name && name != "" {
			return &v1.NodeImage{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: image.At(cluster.Site)}
		}
	}
	return nil
}

func validateOwnImages(r finding.Report, images []v1.OwnImage) {
	if !validateCount(r, len(images), maxGroups+1, "images") {
		return
	}
	for i, image := range images {
		validateImageName(r.Index(i).Field("name"), image.Name)
		if image.OS == v1.BootstrapTalos {
			r.Index(i).Field("os").Error("a Talos image is declared by a NodeImage", "have one added, and name it")
		} else {
			validateImageContent(r.Index(i), DefaultImage(image.At("")))
		}
		if slices.ContainsFunc(images[:i], func(other v1.OwnImage) bool { return other.Name == image.Name }) {
			r.Index(i).Field("name").Error("another image is also called "+finding.Quote(image.Name), "give each its own name")
		}
	}
}
