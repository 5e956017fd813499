package versions

import (
	"fmt"
	"maps"

	"github.com/slipway-k8s/slipway/internal/finding"
)

// JudgeHost refuses a Kubernetes that the pinned components cannot themselves run on.
func (c *Catalogue) JudgeHost(r finding.Report, pins Pins, kubernetes string) {
	wanted, err := parseVersion(kubernetes)
	if err != nil {
		return
	}
	known := c.known(pins)
	for _, name := range c.inOrder(installOrder, maps.Keys(known)) {
		for _, l := range c.limitsOf(name, known[name]) {
			// Each distribution of Kubernetes has a limit from the same rule, so the first will do.
			if rule := l.rule; rule != nil && rule.Component == kubernetesName && rule.Cluster == managementCluster && rule.Same == "" && !rule.Versions.holds(wanted) {
				r.Error(
					fmt.Sprintf("the manager would run on Kubernetes %s, and %s %s runs only on %s", wanted, name, known[name], rule.Versions.words()),
					"keep the manager's cluster in the range of its "+name,
				)
				break
			}
		}
	}
}
