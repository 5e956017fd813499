package stack

import (
	"fmt"
	"maps"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/versions"
)

// OldestCore is the first Cluster API that serves what Slipway renders.
const OldestCore = "v1.11.0"

// Judge reports what speaks against a manager's taking a well-formed spec. The
// report is about the Stack. Today is a date, or empty to skip dates.
func (s State) Judge(r finding.Report, catalogue *versions.Catalogue, spec v1.StackSpec, today string) {
	at := func(component string) finding.Report {
		if _, pinned := spec.Components[component]; pinned {
			return r.Field("spec.components").Field(component).Field("version")
		}
		return r.Field("spec.components")
	}
	pins := s.PinsOf(spec)
	catalogue.Check(s.only(false, at), pins, today)
	if len(s.Adopted) > 0 {
		catalogue.CheckInventory(s.only(true, at), pins, today)
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Components)) {
		s.judgePin(r.Field("spec.components").Field(name), catalogue, name, spec.Components[name])
	}
	if len(s.Clusters) == 0 {
		return
	}
	wanted := s.Wanted(catalogue, spec)
	if len(Changes(s.proven(), wanted)) > 0 {
		s.judgeStep(at, catalogue, wanted)
		s.judgeClusters(r.Field("spec.components"), catalogue, pins)
		var already finding.List
		if catalogue.JudgeHost(already.About(v1.ObjectRef{}), s.Pins(), s.Host); already == nil {
			catalogue.JudgeHost(r.Field("spec.components"), pins, s.Host)
		}
	}
}

// only keeps the findings about what is adopted, or those about the rest.
func (s State) only(adopted bool, at func(string) finding.Report) func(string) finding.Report {
	return func(component string) finding.Report {
		if _, is := Find(s.Adopted, component); is != adopted {
			return new(finding.List).About(v1.ObjectRef{})
		}
		return at(component)
	}
}

func (s State) judgePin(r finding.Report, catalogue *versions.Catalogue, name string, pin v1.StackComponent) {
	adopted, isAdopted := Find(s.Adopted, name)
	switch component := installables[name]; {
	case slices.Contains(s.Operated, name):
		r.Warn("cluster-api-operator owns "+name+", so Slipway leaves it as it is", "change it through the operator")
	case isAdopted && (!versions.SameRelease(pin.Version, adopted.Version) || overridesOf(pin) != ""):
		r.Error(fmt.Sprintf("the cluster has %s %s already, and Slipway changes only what it installed", name, adopted.Version),
			"pin just that version, or leave it out; to change it, use what installed it, such as clusterctl upgrade")
	case component.needsPods != "" && !s.Pods:
		r.Error(fmt.Sprintf("%s needs %s, and the embedded plane runs no pods", name, component.needsPods), `leave it out of the Stack, or run the manager in Kubernetes with "slipway install"`)
	case component.providers == nil && catalogue.Role(name) != "" && overridesOf(pin) != "":
		r.Error(name+" is not a provider, so only its version is recorded", "leave out image, manifest and variables")
	case len(component.providers) > 1 && pin.Image != "" && !IsRepository(pin.Image):
		r.Field("image").Error(fmt.Sprintf("%s has %d images", name, len(component.providers)), `give the repository that holds them, ending in "/"`)
	case name == Core && versions.Compare(pin.Version, OldestCore) < 0:
		r.Field("version").Error(fmt.Sprintf("%s %s does not serve %s, which Slipway renders", name, pin.Version, servedByBuiltIn), "use "+OldestCore+" or later")
	}
}

// IsRepository reports whether a pin's image stands for all of a release's.
func IsRepository(image string) bool { return image != "" && image[len(image)-1] == '/' }

// judgeStep holds a change to the rules of an upgrade, which bind once there is something to lose.
func (s State) judgeStep(at func(string) finding.Report, catalogue *versions.Catalogue, wanted []v1.Installed) {
	from, to := pinsOf(s.Installed()), pinsOf(wanted)
	for _, next := range wanted {
		if was, ok := from[next.Name]; ok && versions.Compare(next.Version, was) < 0 {
			at(next.Name).Error(
				fmt.Sprintf("%s would go back from %s to %s, and the manager has %s", next.Name, was, next.Version, finding.Count(len(s.Clusters), "cluster")),
				fmt.Sprintf("keep %s or later; an older release can be chosen only while no cluster exists", was))
			delete(from, next.Name)
		}
	}
	catalogue.CheckStep(at, from, to)
}

// judgeClusters refuses pins that would leave a cluster outside their limits.
func (s State) judgeClusters(r finding.Report, catalogue *versions.Catalogue, pins versions.Pins) {
	refusals := func(pins versions.Pins, cluster string) finding.List {
		var findings finding.List
		catalogue.JudgeKubernetes(findings.About(v1.ObjectRef{}), Binding(pins, s.Uses[cluster]), s.Clusters[cluster], "")
		return findings.Errors()
	}
	judged := map[string]bool{}
	for _, cluster := range slices.Sorted(maps.Keys(s.Clusters)) {
		sort := fmt.Sprint(s.Clusters[cluster], s.Uses[cluster])
		if judged[sort] {
			continue
		}
		judged[sort] = true
		// A cluster that is outside them already must not block every change.
		if after := refusals(pins, cluster); len(after) > 0 && len(refusals(s.Pins(), cluster)) == 0 {
			r.Error(fmt.Sprintf("cluster %s would not be supported: %s", cluster, after[0].Problem), "upgrade the cluster first, or pin a release that supports it")
		}
	}
}
