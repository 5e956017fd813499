package versions

import (
	"fmt"
	"maps"
	"slices"

	"github.com/slipway-k8s/slipway/internal/finding"
)

const (
	clusterAPIName = "cluster-api"
	kubernetesName = "kubernetes"
	kubelet        = "kubelet"
)

// KubeletSkew returns how many minors a kubelet of Kubernetes 1.<minor> may be behind the API server.
func (c *Catalogue) KubeletSkew(minor int) int {
	series := Version{numbers: []int{1, minor}}
	// An override that only adds a patch should not have to repeat the policy.
	for _, catalogue := range []*Catalogue{c, Builtin()} {
		for _, skew := range catalogue.components[kubernetesName].Skew {
			if slices.Contains(skew.Parts, kubelet) && skew.Releases.holds(series) {
				return skew.Behind
			}
		}
	}
	return 0
}

// JudgeKubernetes reports what speaks against a workload cluster of an exact Kubernetes version
// beside the pins. Today is a date such as 2026-12-25, or empty to skip dates.
func (c *Catalogue) JudgeKubernetes(r finding.Report, pins Pins, kubernetes, today string) {
	wanted, err := parseVersion(kubernetes)
	if err != nil || !wanted.exact() {
		return
	}
	if problem, cure := c.beyondPins(c.known(pins), wanted); problem != "" {
		r.Error(problem, cure)
		return
	}
	if newest, known := c.newestOf(kubernetesName, wanted.series()); known && wanted.compare(newest) > 0 {
		r.Warn(fmt.Sprintf("Kubernetes %s is newer than %s, the newest patch of %s that the catalogue knows", wanted, newest, wanted.series()),
			"check that it exists, or override the catalogue with catalogue.yaml in the plane's folder")
	}
	if end := c.datesOf(kubernetesName, wanted).EndOfLife; end != "" && end < Date(today) {
		r.Warn(fmt.Sprintf("Kubernetes %s reached its end of life on %s, and gets no more security fixes", wanted.series(), end),
			"move to a newer minor")
	}
}

// beyondPins names the tightest declared limit that a workload version lies outside, if there is one.
func (c *Catalogue) beyondPins(pins state, wanted Version) (problem, cure string) {
	var tightest Range
	for _, name := range c.inOrder(installOrder, maps.Keys(pins)) {
		for _, l := range c.limitsOf(name, pins[name]) {
			// A companion of the same minor is chosen for each cluster.
			if l.target != kubernetesName || l.rule == nil || l.rule.Same != "" || l.kind == presumedCeiling {
				continue
			}
			switch allowed := l.rule.Versions; {
			case allowed.tooNew(wanted) && (tightest.highest == nil || allowed.tooNew(*tightest.highest)):
				tightest.highest = allowed.highest
				problem = fmt.Sprintf("Kubernetes %s is too new: %s %s supports workload clusters up to %s", wanted, name, pins[name], allowed.highest)
				cure = fmt.Sprintf("use %s or older", allowed.highest)
			case allowed.tooOld(wanted) && (tightest.lowest == nil || allowed.tooOld(*tightest.lowest)):
				tightest.lowest = allowed.lowest
				problem = fmt.Sprintf("Kubernetes %s is too old: %s %s supports workload clusters from %s", wanted, name, pins[name], allowed.lowest)
				cure = fmt.Sprintf("use %s or newer", allowed.lowest)
			}
		}
	}
	return problem, cure
}
