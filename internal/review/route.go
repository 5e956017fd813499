package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/plan"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/internal/versions"
)

// route finds the hops from what runs to the revision: the control plane takes
// one minor at a time, and a group moves early only to stay within the skew
// policy. It reports whether there is a way.
func (c *resolver) route() bool {
	target := versionOf(c.Revision.ImageOf(names.ControlPlane))
	taken, minors := c.newVersions(), c.oldestMinors()
	from, started := minors[names.ControlPlane]
	if len(taken) == 0 && len(c.Revision.GroupImages) == 0 && (!started || from == target.Minor) {
		return true
	}
	catalogue, err := c.options.Catalogue()
	if err != nil {
		ReportCatalogue(c.report.Field("spec.version"), err)
		return false
	}
	for _, version := range slices.Sorted(maps.Keys(taken)) {
		catalogue.JudgeKubernetes(taken[version], c.bindingPins(), version, c.options.Today)
	}
	if version := c.Revision.Image.Version; spec.Ref(c.Object) == c.options.Held.Host && c.Running != nil && c.Running.Image.Version != version {
		catalogue.JudgeHost(c.report.Field("spec.version"), c.pins(), version)
	}
	if !c.withinSkew(catalogue, target) {
		return false
	}
	if !started {
		return true
	}

	found := true
	for minor := from + 1; minor <= target.Minor; minor++ {
		for _, group := range slices.Sorted(maps.Keys(minors)) {
			if group != names.ControlPlane && minor-minors[group] > catalogue.KubeletSkew(minors[group]) {
				minors[group], found = c.catchUp(group, minor-1, from, found)
			}
		}
		if minor < target.Minor {
			found = c.hop(names.ControlPlane, minor, from) && found
		}
	}
	return found
}

// catchUp moves a group as far as the control plane has come, and returns its new minor.
func (c *resolver) catchUp(group string, minor, from int, found bool) (int, bool) {
	if spec.FindGroup(&c.Revision.Cluster, group) < 0 {
		c.report.Field("spec.nodeGroups").Error(fmt.Sprintf("group %s is removed last, and its kubelets would be too old for the control plane by then", group),
			"remove the group first, and upgrade afterwards")
		return minor, false
	}
	if own := c.Revision.ImageOf(group); versionOf(own).Minor <= minor {
		c.Hops = append(c.Hops, plan.Hop{Group: group, Image: own})
		return versionOf(own).Minor, found
	}
	return minor, found && c.hop(group, minor, from)
}

// hop adds a stop at a minor. An image that a rollout has begun to use is kept.
func (c *resolver) hop(group string, minor, from int) bool {
	if group == names.ControlPlane && spec.IsHosted(&c.Revision.Cluster) {
		c.Hops = append(c.Hops, plan.Hop{Group: group, Image: c.hostedStop(minor)})
		return true
	}
	var known []v1.ChosenImage
	for _, hop := range c.Hops {
		known = append(known, hop.Image)
	}
	if !c.refresh {
		for _, step := range c.Running.Steps() {
			if step.Image != nil {
				known = append(known, *step.Image)
			}
		}
		known = append(known, c.Running.ImageOf(names.ControlPlane))
	}
	if i := slices.IndexFunc(known, func(image v1.ChosenImage) bool { return image.Name != "" && versionOf(image).Minor == minor }); i >= 0 {
		c.Hops = append(c.Hops, plan.Hop{Group: group, Image: known[i]})
		return true
	}

	var own finding.List
	version := spec.Version{Minor: minor}.String()
	image, ok := c.findImage(wish{report: own.About(v1.ObjectRef{}), group: group, version: version})
	if !ok {
		var steps []string
		for m := from + 1; m <= versionOf(c.Revision.ImageOf(names.ControlPlane)).Minor; m++ {
			steps = append(steps, spec.Version{Minor: m}.String())
		}
		cure := c.howToGetImage(version)
		if spec.IsTalos(&c.Revision.Cluster) {
			cure = "add one whose Talos runs that"
		}
		c.missing(c.report).Field("spec.version").Error(
			fmt.Sprintf("the upgrade takes one minor at a time (%s), and the site has no usable %s/%s NodeImage for %s",
				strings.Join(steps, ", "), c.Running.Image.OS, c.Running.Image.Arch, version), cure)
		return false
	}
	c.Hops = append(c.Hops, plan.Hop{Group: group, Image: image})
	return true
}

// hostedStop has only a version, since pods need no NodeImage.
func (c *resolver) hostedStop(minor int) v1.ChosenImage {
	version := spec.Version{Minor: minor, Exact: true}.String()
	if _, told, _ := c.hostedVersions(); told.Minor == minor {
		version = told.String()
	} else if catalogue, err := c.options.Catalogue(); err == nil {
		version = cmp.Or(catalogue.NewestPatch(minor), version)
	}
	return v1.ChosenImage{Spec: v1.NodeImageSpec{Version: version}}
}

// withinSkew checks the groups that have a version of their own.
func (c *resolver) withinSkew(catalogue *versions.Catalogue, controlPlane spec.Version) bool {
	within := true
	for i, group := range c.Revision.Cluster.NodeGroups {
		at, own := c.report.Field("spec.nodeGroups").Index(i).Field("version"), versionOf(c.Revision.ImageOf(group.Name))
		switch lag, limit := controlPlane.Minor-own.Minor, catalogue.KubeletSkew(own.Minor); {
		case lag < 0:
			at.Error(fmt.Sprintf("a kubelet of %s would be newer than the control plane's %s", own, controlPlane), "upgrade the cluster first, or leave the group's version out")
			within = false
		case lag > limit:
			at.Error(fmt.Sprintf("a kubelet of %s would be %d minors behind the control plane's %s, and Kubernetes allows %d", own, lag, controlPlane, limit),
				fmt.Sprintf("give the group 1.%d or later", controlPlane.Minor-limit))
			within = false
		case lag > 0 && !spec.IsTalos(&c.Revision.Cluster):
			at.Warn(fmt.Sprintf("the group stays at %s; its nodes are supported, but kubeadm's makers do not support joining new ones to a %s control plane", own, controlPlane),
				"let the group catch up before you rely on its scaling or healing")
		}
	}
	return within
}

// oldestMinors returns the lowest minor among each group's machines.
func (c *resolver) oldestMinors() map[string]int {
	minors := map[string]int{}
	for _, machine := range c.Machines {
		version, ok := spec.ParseVersion(machine.Version)
		if oldest, seen := minors[machine.Group]; ok && (!seen || version.Minor < oldest) {
			minors[machine.Group] = version.Minor
		}
	}
	if reached, _, isHosted := c.hostedVersions(); isHosted {
		minors[names.ControlPlane] = reached.Minor
	}
	if _, ok := minors[names.ControlPlane]; !ok && c.Running != nil {
		// Cluster API lets no control plane skip a minor, even one without machines.
		minors[names.ControlPlane] = versionOf(c.Running.ImageOf(names.ControlPlane)).Minor
	}
	return minors
}
