package spec

import (
	"fmt"
	"maps"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// BuildCommand is the command that gives a site an image of a version.
func BuildCommand(site, version string) string {
	return fmt.Sprintf("slipway image build --site %s --version %s", site, version)
}

// HowToBuild is BuildCommand for a cure, whose reader may have the Site only in a file.
func HowToBuild(site, version string) string {
	return BuildCommand(site, version) + " (with -f FILE if the Site is not applied yet)"
}

// HowToDeclare is the cure for a missing image at a cloud, which may have it already.
func HowToDeclare(site string) string {
	return `get one with "slipway image build" or "slipway image import", or add a NodeImage for one that this shows: slipway image list --site ` + site
}

// ChooseImage picks the image for a valid, defaulted cluster: the one it names,
// or else its site's newest patch of its version. The kubelet comes from the
// image, so no other version will do. An image that does not exist is reported
// through missing; a wrong or unclear choice through r. Both are about the spec.
// The cure says how the site gets one of that version.
func ChooseImage(r, missing finding.Report, cluster *v1.ManagedClusterSpec, images []*v1.NodeImage, cure string) *v1.NodeImage {
	asked, _ := ParseVersion(cluster.Version)
	if cluster.Image != "" {
		return namedImage(r.Field("image"), missing.Field("image"), cluster, asked, images)
	}

	atSite := map[Version]bool{}
	var best Version
	var newest []*v1.NodeImage
	for _, image := range images {
		version, ok := ParseVersion(image.Spec.Version)
		if !ok || image.Spec.Site != cluster.Site {
			continue
		}
		atSite[version] = true
		switch order := version.Compare(best); {
		case !asked.Allows(version):
		case newest == nil || order > 0:
			best, newest = version, append(newest[:0], image)
		case order == 0:
			newest = append(newest, image)
		}
	}

	switch len(newest) {
	case 1:
		return newest[0]
	case 0:
		if len(atSite) > 0 {
			cure = fmt.Sprintf("use a version that it has (%s), or %s", finding.Choices(newestFirst(atSite)), cure)
		}
		missing.Field("version").Error(fmt.Sprintf("site %s has no NodeImage with Kubernetes %s", finding.Quote(cluster.Site), asked), cure)
	default:
		r.Field("version").Error(fmt.Sprintf("%d NodeImages hold Kubernetes %s", len(newest), best),
			"set spec.image to one of: "+finding.Choices(NamesOf(newest)))
	}
	return nil
}

func namedImage(r, missing finding.Report, cluster *v1.ManagedClusterSpec, asked Version, images []*v1.NodeImage) *v1.NodeImage {
	i := slices.IndexFunc(images, func(image *v1.NodeImage) bool { return image.Name == cluster.Image })
	switch {
	case i < 0:
		ReportMissing(missing, v1.KindNodeImage, cluster.Image, NamesOf(images))
	case images[i].Spec.Site != cluster.Site:
		r.Error(fmt.Sprintf("%s is at site %s, not %s", finding.Quote(cluster.Image), finding.Quote(images[i].Spec.Site), finding.Quote(cluster.Site)),
			"name an image of the cluster's site, or leave spec.image out")
	case !asked.Allows(versionOf(images[i])):
		r.Error(fmt.Sprintf("%s holds Kubernetes %s, and the cluster asks for %s", finding.Quote(cluster.Image), versionOf(images[i]), asked),
			"make the two agree, since the kubelet comes from the image")
	default:
		return images[i]
	}
	return nil
}

// ReportMissing reports a reference to an object that is not among the known ones.
func ReportMissing(r finding.Report, kind, name string, known []string) {
	cure := "add its document; \"slipway init\" writes an example"
	if len(known) > 0 {
		cure = finding.Pick(name, known) + ", or add its document"
	}
	r.Error(fmt.Sprintf("there is no %s %s", kind, finding.Quote(name)), cure)
}

// NamesOf returns objects' names in order.
func NamesOf[T Object](objects []T) []string {
	names := make([]string, len(objects))
	for i, object := range objects {
		names[i] = object.GetName()
	}
	slices.Sort(names)
	return names
}

func versionOf(image *v1.NodeImage) Version {
	version, _ := ParseVersion(image.Spec.Version)
	return version
}

func newestFirst(versions map[Version]bool) []string {
	var listed []string
	for _, version := range slices.Backward(slices.SortedFunc(maps.Keys(versions), Version.Compare)) {
		listed = append(listed, version.String())
	}
	return listed
}
