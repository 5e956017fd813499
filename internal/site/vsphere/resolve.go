package vsphere

import (
	"fmt"
	"path"
	"slices"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

func (in *inventory) candidates(settings *v1.VSphereSite, k kind) []*entity {
	root := k.root(settings)
	return in.where(func(e *entity) bool { return slices.Contains(k.types, e.ref.Type) && e.isUnder(root) })
}

// find returns all that the provider would take a reference for.
func (in *inventory) find(settings *v1.VSphereSite, k kind, reference string) []*entity {
	spelt := k.spell(settings, reference)
	return slices.DeleteFunc(in.candidates(settings, k), func(e *entity) bool { return e.path != spelt && e.name != spelt })
}

// one returns nil unless a reference means exactly one thing.
func (in *inventory) one(settings *v1.VSphereSite, k kind, reference string) *entity {
	if found := in.find(settings, k, reference); len(found) == 1 {
		return found[0]
	}
	return nil
}

// shortest is the plainest reference that means only an entity.
func (in *inventory) shortest(settings *v1.VSphereSite, k kind, e *entity) string {
	// Every compute cluster has a pool called Resources, so that name would not stay unique.
	if e.name != "Resources" && in.one(settings, k, e.name) == e {
		return e.name
	}
	if relative, ok := strings.CutPrefix(e.path, k.root(settings)+"/"); ok && strings.Contains(relative, "/") {
		return relative
	}
	return e.path
}

// resolve is one, and says what is wrong.
func (in *inventory) resolve(r finding.Report, settings *v1.VSphereSite, k kind, reference string) *entity {
	switch found := in.find(settings, k, reference); len(found) {
	case 1:
		return found[0]
	case 0:
		r.Error(fmt.Sprintf("%s sees no %s %s in %s", in.user, k.noun, finding.Quote(reference), datacenterPath(settings)), in.nearMatches(settings, k, reference))
	default:
		r.Error(fmt.Sprintf("%s are called %s: %s", finding.Count(len(found), k.noun), finding.Quote(reference), finding.Choices(list(found, (*entity).String))),
			"write the path of one, or rename the others")
	}
	return nil
}

func (in *inventory) nearMatches(settings *v1.VSphereSite, k kind, reference string) string {
	const maxSpelt = 200
	known := slices.DeleteFunc(in.candidates(settings, k), func(e *entity) bool { return e.ref.Type == "VirtualMachine" && !e.isTemplate() })
	if len(known) == 0 {
		return "there is no other; check the name, and that the user has the role ReadOnly on the datacenter and below"
	}
	// The right name at the wrong path, a slip in the name, or a compute cluster in place of its pool.
	meant := finding.Nearest(path.Base(reference), list(known, nameOf))
	near := slices.DeleteFunc(slices.Clone(known), func(e *entity) bool {
		return e.name != meant && (e.name != "Resources" || e.parent == nil || e.parent.name != path.Base(reference))
	})
	if len(near) > 0 {
		known = near
	}
	spellings := list(known[:min(len(known), maxSpelt)], func(e *entity) string { return in.shortest(settings, k, e) })
	if len(near) == 1 {
		return fmt.Sprintf("write %q", spellings[0])
	}
	return finding.Pick(reference, spellings)
}

func (in *inventory) checkDatacenter(r finding.Report, settings *v1.VSphereSite) bool {
	known := list(in.ofType("Datacenter"), func(e *entity) string { return e.path[1:] })
	if slices.Contains(known, datacenterPath(settings)[1:]) {
		return true
	}
	cure := "as an administrator, run: " + grantCommand(in.user, "ReadOnly", datacenterPath(settings))
	if known != nil {
		cure = finding.Pick(settings.Datacenter, known) + "; or, " + cure
	}
	r.Error(in.user+" sees no datacenter "+finding.Quote(settings.Datacenter), cure)
	return false
}

// resolveSite returns all that a Site names, and that machines can thus be made in, on or with.
func (in *inventory) resolveSite(r finding.Report, at *v1.SiteSpec) (things []*entity) {
	settings, asked := at.VSphere, map[string]bool{}
	add := func(k kind, reference string) {
		if key := k.noun + " " + k.spell(settings, reference); !asked[key] {
			asked[key] = true
			if found := in.resolve(r, settings, k, reference); found != nil && !slices.Contains(things, found) {
				things = append(things, found)
			}
		}
	}
	for _, location := range siteLocations(settings) {
		for _, s := range settingsOf(settings, location) {
			for _, reference := range append([]string{s.value}, s.allowed...) {
				add(s.kind, reference)
			}
		}
	}
	for _, network := range at.Networks {
		add(networkKind, portGroupOf(settings, network))
	}
	return things
}

// siteLocations lists the Site's own, and then each zone's.
func siteLocations(settings *v1.VSphereSite) []v1.VSphereLocation {
	locations := []v1.VSphereLocation{settings.VSphereLocation}
	for _, zone := range settings.Zones {
		locations = append(locations, layered(zone.VSphereLocation, settings.VSphereLocation))
	}
	return locations
}
