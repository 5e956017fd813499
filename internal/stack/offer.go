package stack

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/versions"
)

// The names of the offers.
const (
	// Keep leaves all that is pinned as it is, and asks only that the contract fits.
	Keep = "keep"
	// Declared may move Cluster API, to where each component declares support for the others.
	Declared = "declared"
)

// InstallCure starts the cure for a cluster whose provider is missing. The components follow.
const InstallCure = "an administrator installs it with: slipway stack apply "

// Offers lists the ways in which a spec can come to hold a request. If there is
// none, the report says why.
func (s State) Offers(r finding.Report, catalogue *versions.Catalogue, spec v1.StackSpec, request versions.Request) (offers []v1.StackOffer) {
	pins := s.PinsOf(spec)
	kept := versions.Request(maps.Clone(pins))
	maps.Copy(kept, request)
	free := maps.Clone(kept)
	free[Core] = request[Core]

	var obstacles finding.List
	offer := func(name string, request versions.Request, policy versions.Policy) bool {
		solved, err := catalogue.Solve(request, policy)
		if err != nil {
			obstacles = finding.List{{Problem: err.Error(), Cure: `ask for other versions; "slipway versions solve" shows what fits`}}
			return false
		}
		next := v1.StackOffer{Name: name, Pins: slices.DeleteFunc(solved, func(pin v1.Pin) bool { return versions.SameRelease(pin.Version, pins[pin.Name]) })}
		var findings finding.List
		if s.Judge(findings.About(v1.ObjectRef{}), catalogue, With(spec, next), ""); findings.Refused() {
			obstacles = findings.Errors()
			return false
		}
		next.Undeclared = catalogue.Undeclared(s.PinsOf(With(spec, next)))
		offers = append(offers, next)
		return true
	}
	// Declared support is best where it costs nothing.
	if offer(Keep, kept, versions.PolicyDeclared) {
		return offers
	}
	// Nor is a choice that was made before put again.
	if accepted := catalogue.Undeclared(pins); offer(Keep, kept, versions.PolicyContract) && len(accepted) > 0 && slices.Equal(offers[0].Undeclared, accepted) {
		return offers
	}
	why := obstacles
	if offer(Declared, free, versions.PolicyDeclared); len(offers) == 0 {
		for _, obstacle := range why {
			r.Error(obstacle.Problem, obstacle.Cure)
		}
	}
	return offers
}

// With returns a spec that has taken an offer. A pin keeps its image, manifest and variables.
func With(spec v1.StackSpec, offer v1.StackOffer) v1.StackSpec {
	next := v1.StackSpec{Components: map[string]v1.StackComponent{}}
	maps.Copy(next.Components, spec.Components)
	for _, pin := range offer.Pins {
		component := next.Components[pin.Name]
		component.Version = pin.Version
		if asked := offer.Variables[pin.Name]; len(asked) > 0 {
			component.Variables = labels.Merge(asked, component.Variables)
		}
		next.Components[pin.Name] = component
	}
	return next
}
