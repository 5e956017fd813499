package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// wish is what a group asks of its image, with the report about the block that asks.
type wish struct {
	report                finding.Report
	group, version, image string
}

// chooseImages gives each group its image, and reports whether all have one.
func (c *resolver) chooseImages() bool {
	next, top := c.Revision, c.report.Field("spec")
	main, ok := c.chooseImage(wish{top, names.ControlPlane, next.Cluster.Version, next.Cluster.Image})
	if !ok {
		return false
	}
	next.ImageName, next.Image, next.GroupImages = main.Name, main.Spec, nil

	for i, group := range next.Cluster.NodeGroups {
		if group.Version == "" && group.Image == "" {
			ok = c.goesForward(wish{report: top, group: group.Name}, versionOf(main)) && ok
			continue
		}
		version := cmp.Or(group.Version, spec.Version{Minor: versionOf(main).Minor}.String())
		own, found := c.chooseImage(wish{top.Field("nodeGroups").Index(i), group.Name, version, group.Image})
		if ok = ok && found; found && own != main {
			if next.GroupImages == nil {
				next.GroupImages = map[string]v1.ChosenImage{}
			}
			next.GroupImages[group.Name] = own
		}
	}
	return ok
}

func (c *resolver) chooseImage(w wish) (v1.ChosenImage, bool) {
	asked, ok := spec.ParseVersion(w.version)
	if !ok || !c.goesForward(w, asked) {
		return v1.ChosenImage{}, false
	}
	if own := spec.OwnImage(&c.Revision.Cluster, w.image); own != nil {
		// Its own mistakes are reported where it is declared.
		image := v1.ChosenImage{Name: own.Name, Spec: spec.DefaultImage(own.Spec)}
		chosen := spec.ChooseImage(w.report, w.report, &v1.ManagedClusterSpec{Site: own.Spec.Site, Version: w.version, Image: w.image}, []*v1.NodeImage{own}, "")
		return image, chosen != nil && c.goesForward(w, versionOf(image))
	}
	var settled []v1.ChosenImage
	if c.Running != nil && !c.refresh {
		settled = append(settled, c.Running.ImageOf(w.group))
	}
	if w.group != names.ControlPlane {
		settled = append(settled, c.Revision.ImageOf(names.ControlPlane))
	}
	for _, image := range settled {
		if asked.Allows(versionOf(image)) && (w.image == "" || w.image == image.Name) {
			return image, c.goesForward(w, versionOf(image))
		}
	}
	// An upgrade that is withdrawn goes back to the patch that runs, not on to the newest.
	if runs, ok := c.newestRunning(w.group); ok && !c.refresh && w.image == "" && asked.Allows(runs) {
		w.version = runs.String()
	}
	image, ok := c.findImage(w)
	return image, ok && c.goesForward(w, versionOf(image))
}

// howToGetImage is the cure for a missing one, which depends on what Slipway can do at the site.
func (c *resolver) howToGetImage(version string) string {
	name := c.Revision.Cluster.Site
	if c.at != nil {
		provider, _ := c.options.Providers.For(&c.at.Spec)
		if _, isCloud := site.As[site.Cloud](provider); isCloud {
			return spec.HowToDeclare(name)
		}
		if _, builds := site.As[site.ImageBuilder](provider); !builds && provider != nil {
			return "give the site such an image, and add a NodeImage for it as in examples/" + provider.Kind()
		}
	}
	return "add a NodeImage for it, which this builds: " + spec.HowToBuild(name, version)
}

func (c *resolver) findImage(w wish) (v1.ChosenImage, bool) {
	find := c.findKubeadmImage
	if spec.IsTalos(&c.Revision.Cluster) {
		find = c.findTalosImage
	}
	if c.refuseOtherBootstrap(w) {
		return v1.ChosenImage{}, false
	}
	image := find(w)
	if image == nil {
		return v1.ChosenImage{}, false
	}
	return v1.ChosenImage{Name: image.Name, Spec: spec.DefaultImage(image.Spec)}, true
}

func (c *resolver) findKubeadmImage(w wish) *v1.NodeImage {
	images := slices.DeleteFunc(slices.Collect(maps.Values(c.images)), isTalos)
	hasOnlyTalos := w.image == "" && len(c.talosImages(w)) > 0 && !slices.ContainsFunc(images, func(image *v1.NodeImage) bool { return image.Spec.Site == c.Revision.Cluster.Site })
	if hasOnlyTalos {
		c.missing(w.report).Field("version").Error("the site has only images of Talos, which has no kubeadm", "set bootstrap: talos, or "+spec.HowToDeclare(c.Revision.Cluster.Site))
		return nil
	}
	if c.Running != nil && w.image == "" {
		images = successors(images, c.Running.ImageOf(w.group).Spec)
	}
	image := spec.ChooseImage(w.report, c.missing(w.report), &v1.ManagedClusterSpec{Site: c.Revision.Cluster.Site, Version: w.version, Image: w.image}, images, c.howToGetImage(w.version))
	if image == nil || !c.usableImage(w, image) {
		return nil
	}
	return image
}

func (c *resolver) usableImage(w wish, image *v1.NodeImage) bool {
	return c.usable(w.report.Field("version"), image, func(own finding.Report) {
		spec.ValidateImage(own, &v1.NodeImage{ObjectMeta: metav1.ObjectMeta{Name: image.Name}, Spec: image.Spec})
	})
}

// successors keeps, for each version, the newest of the images that have the
// running one's system and architecture. Another system is taken only by name.
func successors(images []*v1.NodeImage, running v1.NodeImageSpec) []*v1.NodeImage {
	newest := map[string]*v1.NodeImage{}
	for _, image := range images {
		declared := spec.DefaultImage(image.Spec)
		if declared.Site != running.Site || declared.OS != running.OS || declared.Arch != running.Arch {
			continue
		}
		if other := newest[declared.Version]; other == nil || compareAges(image, other) > 0 {
			newest[declared.Version] = image
		}
	}
	return slices.Collect(maps.Values(newest))
}

// compareAges takes an image that is not stored yet for the newest.
func compareAges(a, b *v1.NodeImage) int {
	switch x, y := a.CreationTimestamp, b.CreationTimestamp; {
	case x.IsZero() && !y.IsZero():
		return 1
	case y.IsZero() && !x.IsZero():
		return -1
	default:
		return cmp.Or(x.Compare(y.Time), cmp.Compare(a.Name, b.Name))
	}
}

// goesForward refuses a version below what a group's nodes run.
func (c *resolver) goesForward(w wish, asked spec.Version) bool {
	runs, ok := c.newestRunning(w.group)
	if !ok || asked.Allows(runs) || asked.Compare(runs) > 0 {
		return true
	}
	w.report.Field("version").Error(fmt.Sprintf("%s runs Kubernetes %s, and going back to %s is a downgrade", w.group, runs, asked),
		fmt.Sprintf("ask for %s or later; Kubernetes does not support going back", runs))
	return false
}

// newestRunning counts only machines that became nodes, so that a request which
// never started can be withdrawn. So can one that gave a worker the wrong kubelet.
func (c *resolver) newestRunning(group string) (newest spec.Version, found bool) {
	if _, told, isHosted := c.hostedVersions(); isHosted && group == names.ControlPlane {
		// Kamaji takes back no minor that it has been given.
		return told, true
	}
	for _, machine := range c.Machines {
		version, ok := spec.ParseVersion(machine.Version)
		mistaken := machine.Phase == explain.WrongKubelet && group != names.ControlPlane
		if ok && machine.Group == group && machine.Node != "" && !mistaken && version.Compare(newest) > 0 {
			newest, found = version, true
		}
	}
	return newest, found
}

func versionOf(image v1.ChosenImage) spec.Version {
	version, _ := spec.ParseVersion(image.Spec.Version)
	return version
}
