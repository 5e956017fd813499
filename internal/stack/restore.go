package stack

import (
	"maps"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// AsItRan returns the spec of what a Stack had running. Its own may be ahead of
// that: the backup before an upgrade is taken once the new pins are stored.
func AsItRan(saved *v1.Stack) v1.StackSpec {
	installed := saved.Status.Installed
	if change := saved.Status.Change; change != nil {
		installed = change.Proven
	}
	pins := map[string]v1.StackComponent{}
	maps.Copy(pins, saved.Spec.Components)
	if len(installed) == 0 {
		return v1.StackSpec{Components: pins}
	}
	for name := range pins {
		// Another Slipway has another Cluster API built in.
		if ran, ok := Find(installed, name); Providers(name) != nil && (!ok || ran.Mode == v1.RunBuiltIn) {
			delete(pins, name)
		}
	}
	for _, ran := range installed {
		if ran.Mode == v1.RunBuiltIn {
			continue
		}
		pin := pins[ran.Name]
		if ran.Overrides == "" {
			pin = v1.StackComponent{}
		}
		pin.Version = ran.Version
		pins[ran.Name] = pin
	}
	return v1.StackSpec{Components: pins}
}
