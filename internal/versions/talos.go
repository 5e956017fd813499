package versions

import (
	"fmt"
	"maps"

	"github.com/slipway-k8s/slipway/internal/finding"
)

const talosName = "talos"

// NewestPatch returns the newest release of Kubernetes 1.<minor> that is known, without its v, or "".
func (c *Catalogue) NewestPatch(minor int) string {
	newest, known := c.newestOf(kubernetesName, Version{numbers: []int{1, minor}})
	if !known {
		return ""
	}
	return fmt.Sprintf("1.%d.%d", minor, newest.number(2))
}

// TalosRuns reports whether a release of Talos is known to run Kubernetes 1.<minor>, and words what it does run.
func (c *Catalogue) TalosRuns(talos string, minor int) (runs bool, declared string) {
	release, err := parseVersion(talos)
	component := c.components[talosName]
	for _, rule := range component.Declared {
		if err == nil && rule.covers(release) && rule.Component == kubernetesName {
			declared = rule.Versions.words()
		}
	}
	return declared != "" && component.ageBeside(release, Version{numbers: []int{1, minor}}) == 0, declared
}

// JudgeTalos reports the pins that do not support a release of Talos.
func (c *Catalogue) JudgeTalos(r finding.Report, pins Pins, talos string) {
	release, err := parseVersion(talos)
	known := c.known(pins)
	for _, name := range c.inOrder(installOrder, maps.Keys(known)) {
		for _, l := range c.limitsOf(name, known[name]) {
			if err == nil && l.target == talosName && l.kind == declaredSupport && !l.rule.Versions.holds(release) {
				r.Error(fmt.Sprintf("the image holds Talos %s, and %s %s supports %s", talos, name, known[name], l.rule.Versions.words()), "use an image of such a Talos")
			}
		}
	}
}
