package stack

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/versions"
)

// servedByBuiltIn is the one API version of the built-in Cluster API, and the one that Slipway renders.
const servedByBuiltIn = "v1beta2"

// State is what a manager runs.
type State struct {
	// Stored is its Stack, if it has one.
	Stored *v1.Stack
	// BuiltIn is the version of the Cluster API that is compiled in. Where that
	// is empty, nothing is known of the manager.
	BuiltIn   string
	Simulated bool
	// Clusters holds the Kubernetes version of each cluster, or "", by NAMESPACE/NAME.
	// Only a change of the Stack needs it.
	Clusters map[string]string
	// Uses holds, likewise, what Uses returns for each.
	Uses map[string][]string
	// Host is the Kubernetes version of the one among those that the manager runs in, if any.
	Host string
	// Operated lists the components that cluster-api-operator owns.
	Operated []string
	// Pods is set where the manager runs in a cluster, and Adopted lists what someone else has installed there.
	Pods    bool
	Adopted []v1.Installed
}

// Installed lists what runs, by name.
func (s State) Installed() []v1.Installed {
	installed := []v1.Installed{s.builtIn()}
	if s.Stored != nil && len(s.Stored.Status.Installed) > 0 {
		installed = slices.Clone(s.Stored.Status.Installed)
	}
	for i := range installed {
		// Another Slipway may have written the status.
		if installed[i].Mode == v1.RunBuiltIn {
			installed[i] = s.builtIn()
		}
	}
	if s.Pods {
		return s.withAdopted(installed)
	}
	return installed
}

// withAdopted follows what others install, upgrade and remove without a word to the Stack.
func (s State) withAdopted(recorded []v1.Installed) []v1.Installed {
	installed := slices.Clone(s.Adopted)
	for _, component := range append(recorded, s.builtIn()) {
		if _, has := Find(installed, component.Name); !has && component.Mode != v1.RunAdopted {
			installed = append(installed, component)
		}
	}
	slices.SortFunc(installed, func(a, b v1.Installed) int { return strings.Compare(a.Name, b.Name) })
	return installed
}

func (s State) builtIn() v1.Installed {
	return v1.Installed{Name: Core, Version: s.BuiltIn, Mode: v1.RunBuiltIn}
}

// Pins are those in force: what runs, and what was recorded along with it.
func (s State) Pins() versions.Pins {
	pins := pinsOf(s.Installed())
	if s.Stored != nil {
		for _, pin := range s.Stored.Status.Components {
			if Providers(pin.Name) == nil {
				pins[pin.Name] = pin.Version
			}
		}
	}
	return pins
}

// PinsOf returns the pins that a spec would put in force.
func (s State) PinsOf(spec v1.StackSpec) versions.Pins {
	pins := versions.Pins{}
	if s.BuiltIn != "" {
		pins[Core] = s.BuiltIn
	}
	for name, pin := range spec.Components {
		pins[name] = pin.Version
	}
	maps.Copy(pins, pinsOf(s.Adopted))
	return pins
}

func pinsOf(installed []v1.Installed) versions.Pins {
	pins := versions.Pins{}
	for _, component := range installed {
		if component.Version != "" {
			pins[component.Name] = component.Version
		}
	}
	return pins
}

// Wanted lists what a spec would have running. What runs already comes back as
// it is, so that only the rest lacks a Release.
func (s State) Wanted(catalogue *versions.Catalogue, spec v1.StackSpec) (wanted []v1.Installed) {
	pins, installed := s.PinsOf(spec), s.Installed()
	for _, component := range installed {
		if slices.Contains(s.Operated, component.Name) {
			pins[component.Name] = component.Version
		}
	}
	for _, name := range slices.Sorted(maps.Keys(pins)) {
		if Providers(name) == nil {
			continue
		}
		next := v1.Installed{Name: name, Version: catalogue.Spell(name, pins[name]), Mode: v1.RunUpstream, Overrides: overridesOf(spec.Components[name])}
		running, runs := Find(installed, name)
		switch operated := slices.Contains(s.Operated, name); {
		case operated && runs, s.Pods && running.Mode == v1.RunAdopted:
			next = running
		case operated:
			next.Mode = v1.RunOperator
		case name == Core && s.builtInFits(catalogue, pins, next):
			next = s.builtIn()
		case s.Simulated && IsInfrastructure(name):
			next.Mode = v1.RunSimulated
		}
		wanted = append(wanted, reuse(next, installed, s.proven()))
	}
	return wanted
}

func (s State) builtInFits(catalogue *versions.Catalogue, pins versions.Pins, core v1.Installed) bool {
	return versions.SameRelease(core.Version, s.BuiltIn) && core.Overrides == "" &&
		!slices.ContainsFunc(catalogue.APINeeds(pins, Core), func(api string) bool { return api != servedByBuiltIn })
}

// proven is the set to which an unfinished change may go back.
func (s State) proven() []v1.Installed {
	if s.Stored == nil || s.Stored.Status.Change == nil {
		return nil
	}
	return s.Stored.Status.Change.Proven
}

// reuse finds a component among those that were fetched, whose digests then stay.
func reuse(wanted v1.Installed, fetched ...[]v1.Installed) v1.Installed {
	for _, had := range slices.Concat(fetched...) {
		if had.Name == wanted.Name && versions.SameRelease(had.Version, wanted.Version) && had.Mode == wanted.Mode && had.Overrides == wanted.Overrides {
			return had
		}
	}
	return wanted
}

func overridesOf(pin v1.StackComponent) string {
	if pin.Image == "" && pin.Manifest == "" && len(pin.Variables) == 0 {
		return ""
	}
	pin.Version = ""
	// It holds only text, so it encodes.
	data, _ := json.Marshal(pin)
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// Find returns the component of a name.
func Find(set []v1.Installed, name string) (v1.Installed, bool) {
	if i := slices.IndexFunc(set, func(c v1.Installed) bool { return c.Name == name }); i >= 0 {
		return set[i], true
	}
	return v1.Installed{}, false
}

// Has reports whether a set has exactly this copy of a component.
func Has(set []v1.Installed, component v1.Installed) bool {
	found, ok := Find(set, component.Name)
	return ok && found.Version == component.Version && found.Mode == component.Mode &&
		found.Overrides == component.Overrides && found.Release == component.Release
}

// Without returns the components of a set that the other does not have as they are.
func Without(set, other []v1.Installed) []v1.Installed {
	return slices.DeleteFunc(slices.Clone(set), func(c v1.Installed) bool { return Has(other, c) })
}

// Changes lists what is installed or replaced on the way to another set, and then what is removed.
func Changes(from, to []v1.Installed) (changes []v1.ComponentChange) {
	for _, next := range Without(to, from) {
		was, _ := Find(from, next.Name)
		changes = append(changes, v1.ComponentChange{Name: next.Name, From: was.Version, FromMode: was.Mode, To: next.Version, Mode: next.Mode})
	}
	for _, was := range from {
		if _, stays := Find(to, was.Name); !stays {
			changes = append(changes, v1.ComponentChange{Name: was.Name, From: was.Version})
		}
	}
	return changes
}

// Replaced lists the components that stay, but not as they are. Only they call for a pause.
func Replaced(from, to []v1.Installed) []v1.Installed {
	return slices.DeleteFunc(Without(from, to), func(c v1.Installed) bool {
		_, stays := Find(to, c.Name)
		return !stays
	})
}

// Describe lists components for a person.
func Describe(set []v1.Installed) string {
	described := make([]string, len(set))
	for i, component := range set {
		described[i] = component.Name + " " + component.Version + Remark(component.Mode)
	}
	return strings.Join(described, ", ")
}

// Remark is what follows the version of a component that is not run from its own image.
func Remark(mode v1.RunMode) string {
	return map[v1.RunMode]string{
		v1.RunBuiltIn: " (built in)", v1.RunSimulated: " (simulated)", v1.RunOperator: " (cluster-api-operator's)", v1.RunAdopted: " (adopted)",
	}[mode]
}
