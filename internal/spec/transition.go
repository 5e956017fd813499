package spec

import (
	"fmt"
	"slices"
	"strconv"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// ValidateImageChange refuses any change to a stored NodeImage.
func ValidateImageChange(r finding.Report, stored, next *v1.NodeImage) {
	if DefaultImage(stored.Spec) != DefaultImage(next.Spec) {
		r.Field("spec").Error("a NodeImage cannot be changed, because clusters rely on what it declares",
			"register the new image under another name, or delete this one first")
	}
}

// ValidateClusterChange refuses edits that would replace machines. It compares
// with the revision that runs, not with the stored request, so that a request
// which never started can be corrected freely.
func ValidateClusterChange(r finding.Report, running *v1.ClusterRevisionSpec, next *v1.ManagedClusterSpec) {
	const newCluster = "make a new cluster"
	r = r.Field("spec")
	was := running.Cluster

	fixed(r.Field("site"), was.Site, next.Site, newCluster)
	fixed(r.Field("network.pods"), was.Network.Pods, next.Network.Pods, newCluster)
	fixed(r.Field("network.services"), was.Network.Services, next.Network.Services, newCluster)
	fixed(r.Field("network.domain"), was.Network.Domain, next.Network.Domain, newCluster)
	if next.Image != "" {
		fixed(r.Field("image"), running.ImageName, next.Image, newCluster)
	}
	runs, _ := ParseVersion(running.Image.Version)
	if asked, ok := ParseVersion(next.Version); ok && !asked.Allows(runs) {
		fixed(r.Field("version"), runs.String(), asked.String(), newCluster)
	}

	fixedSize(r.Field("controlPlane.size"), was.ControlPlane.Size, next.ControlPlane.Size, newCluster)
	for i, group := range next.NodeGroups {
		if old := slices.IndexFunc(was.NodeGroups, func(g v1.NodeGroup) bool { return g.Name == group.Name }); old >= 0 {
			fixedSize(r.Field("nodeGroups").Index(i).Field("size"), was.NodeGroups[old].Size, group.Size,
				"add a group of the new size and then remove this one")
		}
	}
}

func fixedSize(r finding.Report, was, next v1.MachineSize, otherwise string) {
	fixed(r.Field("cpu"), strconv.Itoa(int(*was.CPU)), strconv.Itoa(int(*next.CPU)), otherwise)
	if !sameSize(was.Memory, next.Memory) {
		fixed(r.Field("memory"), was.Memory, next.Memory, otherwise)
	}
	if !sameSize(was.Disk, next.Disk) {
		fixed(r.Field("disk"), was.Disk, next.Disk, otherwise)
	}
}

func fixed(r finding.Report, was, next, otherwise string) {
	if was == next {
		return
	}
	keep := "keep " + finding.Quote(was)
	if was == "" {
		keep = "leave it out"
	}
	r.Error(fmt.Sprintf("going from %s to %s would replace running machines, which Slipway does not do", shown(was), shown(next)), keep+", or "+otherwise)
}

func shown(value string) string {
	if value == "" {
		return "the site's default"
	}
	return finding.Quote(value)
}
