package plan

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const requested = "replacement was requested"

// causes names the fields behind a change. The previous image is nil for a group's first.
func (c Change) causes(change v1.MachineChange, previous *v1.ChosenImage, image v1.ChosenImage, rolls, deletes bool) (causes []v1.Cause) {
	if c.Running == nil {
		return []v1.Cause{{Change: "the cluster is new"}}
	}
	group, field := change.Group, spec.GroupField(&c.Revision.Cluster, change.Group)
	was, existed := c.Scaled.Counts(c.Running)[group]
	is, stays := c.Scaled.Counts(c.Revision)[group]
	bounds := spec.Bounds(c.Revision, group)
	switch {
	case !stays:
		return []v1.Cause{{Field: field, Change: "the group is left out"}}
	case !existed:
		return []v1.Cause{{Field: field, Change: "the group is new"}}
	case bounds != nil && change.Add+change.Remove > 0 && c.Scaled.IsOutOfBounds(c.Revision, group):
		causes = append(causes, v1.Cause{Field: field + ".autoscale", Change: fmt.Sprintf("%d is outside %s", c.Scaled[group], spec.DescribeBounds(bounds))})
	case bounds == nil && was != is && change.Add+change.Remove > 0:
		causes = append(causes, v1.Cause{Field: field + ".replicas", Change: fromTo(was, is)})
	}
	if rolls {
		causes = append(causes, c.imageCauses(group, previous, image)...)
	}
	if rolls && previous == nil {
		causes = append(causes, c.fieldCauses(group)...)
	}
	if deletes {
		causes = append(causes, v1.Cause{Change: requested})
	}
	if causes == nil && rolls && group == names.ControlPlane {
		return []v1.Cause{{Change: "earlier work is unfinished, or certificates are about to expire"}}
	} else if causes == nil {
		return []v1.Cause{{Change: "earlier work is unfinished"}}
	}
	return causes
}

func (c Change) imageCauses(group string, previous *v1.ChosenImage, image v1.ChosenImage) []v1.Cause {
	from, block := *cmp.Or(previous, new(c.Running.ImageOf(group))), "spec"
	for _, cluster := range []*v1.ManagedClusterSpec{&c.Running.Cluster, &c.Revision.Cluster} {
		if i := spec.FindGroup(cluster, group); i >= 0 && cluster.NodeGroups[i].Version+cluster.NodeGroups[i].Image != "" {
			block = spec.GroupField(&c.Revision.Cluster, group)
		}
	}
	// In the middle of a rollout, the machines are behind the running revision.
	for _, machine := range c.Machines {
		if previous == nil && machine.Group == group && machine.Version != image.Spec.Version {
			return []v1.Cause{{Field: block + ".version", Change: fromTo(machine.Version, image.Spec.Version)}}
		}
	}
	switch {
	case previous != nil && from.Spec.Version != image.Spec.Version:
		return []v1.Cause{{Field: block + ".version", Change: fromTo(from.Spec.Version, image.Spec.Version)}}
	case from.Spec.Version == image.Spec.Version && (from.Spec.Ref != image.Spec.Ref || from.Spec.Talos != image.Spec.Talos):
		return []v1.Cause{{Field: block + ".image", Change: fromTo(from.Name, image.Name)}}
	}
	return nil
}

// fieldCauses puts each field back in turn. It is a cause if the group then renders differently.
func (c Change) fieldCauses(group string) (causes []v1.Cause) {
	// The revision has passed its review, so it renders.
	want, _ := c.Group(group)
	old, block := c.Running, spec.GroupField(&c.Revision.Cluster, group)
	try := func(field, change string, revert func(*v1.ClusterRevisionSpec)) {
		reverted := c.Renderer
		reverted.Revision = c.Revision.DeepCopy()
		revert(reverted.Revision)
		if equality.Semantic.DeepEqual(reverted.Revision, c.Revision) {
			return
		}
		if got, err := reverted.Group(group); err != nil || !equality.Semantic.DeepEqual(got, want) {
			causes = append(causes, v1.Cause{Field: field, Change: change})
		}
	}
	type revision = v1.ClusterRevisionSpec
	size := func(r *revision) *v1.MachineSize {
		_, size := spec.Machines(&r.Cluster, group)
		return size
	}
	was, is := size(old), size(c.Revision)
	if was.Flavor+is.Flavor == "" {
		try(block+".size.cpu", fromTo(*was.CPU, *is.CPU), func(r *revision) { size(r).CPU = was.CPU })
		try(block+".size.memory", fromTo(was.Memory, is.Memory), func(r *revision) { size(r).Memory = was.Memory })
	} else {
		try(block+".size.flavor", fromTo(orUnset(was.Flavor), orUnset(is.Flavor)), func(r *revision) {
			size(r).Flavor, size(r).CPU, size(r).Memory = was.Flavor, was.CPU, was.Memory
		})
	}
	try(block+".size.disk", fromTo(orUnset(was.Disk), orUnset(is.Disk)), func(r *revision) { size(r).Disk = was.Disk })
	if group != names.ControlPlane {
		zone := func(r *revision) *string { return &r.Cluster.NodeGroups[spec.FindGroup(&r.Cluster, group)].Zone }
		try(block+".zone", fromTo(orUnset(*zone(old)), orUnset(*zone(c.Revision))), func(r *revision) { *zone(r) = *zone(old) })
	}
	const changed = "changed"
	api, kubelet := old.Cluster.APIServer, old.Cluster.Kubelet
	try("spec.apiServer.oidc", changed, func(r *revision) { r.Cluster.APIServer.OIDC = api.OIDC })
	try("spec.apiServer.audit", changed, func(r *revision) { r.Cluster.APIServer.Audit = api.Audit })
	try("spec.apiServer.certSANs", changed, func(r *revision) { r.Cluster.APIServer.CertSANs = api.CertSANs })
	try("spec.apiServer.admissionPlugins", changed, func(r *revision) { r.Cluster.APIServer.AdmissionPlugins = api.AdmissionPlugins })
	try("spec.apiServer.tlsCipherSuites", changed, func(r *revision) { r.Cluster.APIServer.TLSCipherSuites = api.TLSCipherSuites })
	try("spec.apiServer.extraArgs", changed, func(r *revision) { r.Cluster.APIServer.Component = api.Component })
	try("spec.controllerManager.extraArgs", changed, func(r *revision) { r.Cluster.ControllerManager = old.Cluster.ControllerManager })
	try("spec.scheduler.extraArgs", changed, func(r *revision) { r.Cluster.Scheduler = old.Cluster.Scheduler })
	try("spec.kubelet.tlsCipherSuites", changed, func(r *revision) { r.Cluster.Kubelet.TLSCipherSuites = kubelet.TLSCipherSuites })
	try("spec.kubelet.extraArgs", changed, func(r *revision) { r.Cluster.Kubelet.Component = kubelet.Component })
	addons := old.Cluster.Addons
	try("spec.addons.csrApprover", "switched on or off", func(r *revision) { r.Cluster.Addons.CSRApprover = addons.CSRApprover })
	try("spec.addons.cloudController", "switched on or off", func(r *revision) { r.Cluster.Addons.CloudController = addons.CloudController })
	try("spec.addons.network.asn", changed, func(r *revision) { r.Cluster.Addons.Network.ASN = addons.Network.ASN })
	try("spec.addons.talosCloudController", "switched on or off", func(r *revision) { r.Cluster.Addons.TalosCloudController = addons.TalosCloudController })
	try("spec.talos", changed, func(r *revision) { r.Cluster.Talos = old.Cluster.Talos })
	try("spec.sshKeys", changed, func(r *revision) { r.Cluster.SSHKeys = old.Cluster.SSHKeys })
	try("spec.registry", changed, func(r *revision) { r.Cluster.Registry = old.Cluster.Registry })
	try("spec.proxy", changed, func(r *revision) { r.Cluster.Proxy = old.Cluster.Proxy })
	name := old.Cluster.Network.EndpointName
	try("spec.network.endpointName", fromTo(orUnset(name), orUnset(c.Revision.Cluster.Network.EndpointName)), func(r *revision) { r.Cluster.Network.EndpointName = name })
	try("spec.files", changed, func(r *revision) { r.Cluster.Files = old.Cluster.Files })
	try("spec.patches", changed, func(r *revision) { r.Cluster.Patches = old.Cluster.Patches })
	for _, kind := range spec.OverriddenKinds(old.Cluster.SiteOverrides, c.Revision.Cluster.SiteOverrides) {
		try("spec."+kind, changed, func(r *revision) { r.Cluster.SiteOverrides = old.Cluster.SiteOverrides })
	}
	overrides := func(r *revision) *v1.SiteOverrides { return spec.Overrides(&r.Cluster, group) }
	for _, kind := range spec.OverriddenKinds(*overrides(old), *overrides(c.Revision)) {
		try(block+"."+kind, changed, func(r *revision) { *overrides(r) = *overrides(old) })
	}
	if _, ok := old.LocationOf(group, c.Revision.ImageOf(group).Spec.Ref); ok {
		try("", "the ref now means another of the site's images", func(r *revision) { r.ImageLocations = old.ImageLocations })
	}
	try("spec.site", "the Site's registry changed", func(r *revision) { r.Site.Registry = old.Site.Registry })
	try("spec.site", "the Site's proxy changed", func(r *revision) { r.Site.Proxy = old.Site.Proxy })
	try("spec.site", "the Site's caBundle changed", func(r *revision) { r.Site.CABundle = old.Site.CABundle })
	try("spec.site", "the Site's ntp changed", func(r *revision) { r.Site.NTP = old.Site.NTP })
	try("spec.site", "the Site's settings changed", func(r *revision) {
		rest := old.Site
		rest.Egress, rest.CABundle, rest.NTP = r.Site.Egress, r.Site.CABundle, r.Site.NTP
		r.Site = rest
	})
	try("", "the cluster takes the defaults of this Slipway", func(r *revision) { r.Renderer = old.Renderer })
	try("", requested, func(r *revision) { r.Replacements = old.Replacements })
	return causes
}

func fromTo[T any](from, to T) string { return fmt.Sprintf("%v to %v", from, to) }

func orUnset(value string) string { return cmp.Or(value, "unset") }
