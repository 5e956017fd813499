package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/egress"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/internal/versions"
)

func isTalos(image *v1.NodeImage) bool { return image.Spec.OS == v1.BootstrapTalos }

// refuseOtherBootstrap reports whether a wish names an image that cannot become a node of the cluster.
func (c *resolver) refuseOtherBootstrap(w wish) bool {
	named, wanted := c.images[w.image], spec.IsTalos(&c.Revision.Cluster)
	switch {
	case named == nil || isTalos(named) == wanted:
		return false
	case wanted:
		w.report.Field("image").Error(fmt.Sprintf("%s holds %s, and the cluster's bootstrap is talos", finding.Quote(w.image), finding.Quote(named.Spec.OS)), "name an image of Talos")
	default:
		w.report.Field("image").Error(finding.Quote(w.image)+" holds Talos, which has no kubeadm", "set bootstrap: talos, or name another image")
	}
	return true
}

// findTalosImage takes the newest Talos that runs the version, but a group keeps its own for as long as that does.
// The result is a copy that bears the version, as if it held that kubelet.
func (c *resolver) findTalosImage(w wish) *v1.NodeImage {
	catalogue, err := c.options.Catalogue()
	if err != nil {
		ReportCatalogue(w.report.Field("version"), err)
		return nil
	}
	asked, _ := spec.ParseVersion(w.version)
	version := asked.String()
	if !asked.Exact {
		if version = catalogue.NewestPatch(asked.Minor); version == "" {
			w.report.Field("version").Error("the catalogue knows no patch of Kubernetes "+asked.String(), `give an exact one, or run "slipway versions refresh"`)
			return nil
		}
		// What runs may be newer than the catalogue.
		if runs, ok := c.newestRunning(w.group); ok && asked.Allows(runs) && versions.Compare(runs.String(), version) > 0 {
			version = runs.String()
		}
	}
	candidates := c.talosImages(w)
	fitting := slices.DeleteFunc(slices.Clone(candidates), func(image *v1.NodeImage) bool {
		runs, _ := catalogue.TalosRuns(image.Spec.Talos.Version, asked.Minor)
		return !runs
	})
	if len(fitting) == 0 {
		c.reportNoTalos(w, catalogue, candidates)
		return nil
	}
	chosen := c.bestTalos(w, catalogue, fitting)
	if chosen == nil || !c.usableImage(w, chosen) {
		return nil
	}
	catalogue.JudgeTalos(w.report.Field("version"), c.bindingPins(), chosen.Spec.Talos.Version)
	chosen = chosen.DeepCopy()
	chosen.Spec.Version = version
	return chosen
}

// talosImages lists those that a wish allows. Another architecture is taken only by name, and so is an older Talos.
func (c *resolver) talosImages(w wish) (images []*v1.NodeImage) {
	for _, name := range slices.Sorted(maps.Keys(c.images)) {
		image := c.images[name]
		declared := spec.DefaultImage(image.Spec)
		follows := true
		if c.Running != nil {
			runs := c.Running.ImageOf(w.group).Spec
			follows = declared.Arch == runs.Arch && versions.Compare(declared.Talos.Version, runs.Talos.Version) >= 0
		}
		if isTalos(image) && declared.Site == c.Revision.Cluster.Site && (name == w.image || w.image == "" && follows) {
			images = append(images, image)
		}
	}
	return images
}

// bestTalos returns nil if a new cluster's choice is not clear.
func (c *resolver) bestTalos(w wish, catalogue *versions.Catalogue, images []*v1.NodeImage) *v1.NodeImage {
	var running v1.ChosenImage
	if c.Running != nil {
		running = c.Running.ImageOf(w.group)
	}
	pins := c.bindingPins()
	rank := func(image *v1.NodeImage) (rank []bool) {
		var objections finding.List
		catalogue.JudgeTalos(objections.About(v1.ObjectRef{}), pins, image.Spec.Talos.Version)
		// Other extensions would be as much of a surprise as another system.
		return []bool{image.Name == running.Name && !c.refresh, objections == nil, spec.DefaultImage(image.Spec).Talos.Schematic == running.Spec.Talos.Schematic}
	}
	compare := func(a, b *v1.NodeImage) int {
		return cmp.Or(slices.CompareFunc(rank(a), rank(b), compareBools), versions.Compare(a.Spec.Talos.Version, b.Spec.Talos.Version))
	}
	best := slices.MaxFunc(images, func(a, b *v1.NodeImage) int { return cmp.Or(compare(a, b), compareAges(a, b)) })
	if equals := slices.DeleteFunc(images, func(image *v1.NodeImage) bool { return compare(image, best) < 0 }); len(equals) > 1 && c.Running == nil {
		w.report.Field("version").Error(fmt.Sprintf("%d NodeImages hold Talos %s", len(equals), best.Spec.Talos.Version), "set spec.image to one of: "+finding.Choices(spec.NamesOf(equals)))
		return nil
	}
	return best
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func (c *resolver) reportNoTalos(w wish, catalogue *versions.Catalogue, candidates []*v1.NodeImage) {
	const cure = "add a NodeImage with os: talos for an image from the Image Factory"
	at, site := c.missing(w.report), finding.Quote(c.Revision.Cluster.Site)
	switch {
	case len(candidates) == 0 && w.image != "":
		at.Field("image").Error(fmt.Sprintf("site %s has no NodeImage %s", site, finding.Quote(w.image)), cure+", or leave this out")
	case len(candidates) == 0:
		at.Field("version").Error("site "+site+" has no NodeImage of Talos", cure)
	default:
		var offers []string
		for _, image := range candidates {
			_, declared := catalogue.TalosRuns(image.Spec.Talos.Version, 0)
			offers = append(offers, fmt.Sprintf("%s runs %s", image.Name, cmp.Or(declared, "none that the catalogue knows of")))
		}
		at.Field("version").Error(fmt.Sprintf("no Talos that the cluster can take runs Kubernetes %s: %s", w.version, finding.Choices(offers)), "use such a version, or "+cure)
	}
}

// checkTalos refuses what Talos cannot do at the cluster's site, given a revision that is otherwise whole.
func (c *resolver) checkTalos() {
	r := c.report.Field("spec")
	provider, _ := site.As[site.TalosProvider](c.Provider)
	provider.ValidateTalos(r, c.Revision)
	if egress.Of(c.Revision).Flat {
		r.Field("registry").Error("Talos finds its images in a mirror only under their own paths, and this one's layout is flat", "use a mirror with the nested layout")
	}
	if controller := c.Revision.Cluster.Addons.TalosCloudController; provider.Talos(c.Revision).NamesNodes && !controller.IsOn() {
		r.Field("addons.talosCloudController").Error("here no node takes pods until this has given it its provider ID", "leave it on, or set unmanaged: true and install it yourself")
	}
}
