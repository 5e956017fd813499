package versions

import (
	"fmt"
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

// JudgeWorkload reports what speaks against a workload cluster of an exact Kubernetes version
// under an exact Cluster API version. Today is a date such as 2026-12-25, or empty to skip dates.
func (c *Catalogue) JudgeWorkload(r finding.Report, clusterAPI, kubernetes, today string) {
	wanted, err := parseVersion(kubernetes)
	if err != nil || !wanted.exact() {
		return
	}
	if core, err := parseVersion(clusterAPI); err == nil && core.exact() {
		if problem, cure := c.beyondCore(core, wanted); problem != "" {
			r.Error(problem, cure)
			return
		}
	}
	component := c.components[kubernetesName]
	if newest, known := component.newestOf(wanted.series()); known && wanted.compare(newest) > 0 {
		r.Warn(fmt.Sprintf("Kubernetes %s is newer than %s, the newest patch of %s that the catalogue knows", wanted, newest, wanted.series()),
			"check that it exists, or override the catalogue with catalogue.yaml in the plane's folder")
	}
	if end := component.endOfLife(wanted); end != "" && end < Date(today) {
		r.Warn(fmt.Sprintf("Kubernetes %s reached its end of life on %s, and gets no more security fixes", wanted.series(), end),
			"move to a newer minor")
	}
}

// beyondCore says how a version lies outside what Cluster API declares for workload clusters, if it does.
func (c *Catalogue) beyondCore(core, wanted Version) (problem, cure string) {
	for _, rule := range c.components[clusterAPIName].Declared {
		if rule.Component != kubernetesName || rule.Cluster == managementCluster || !rule.Releases.holds(core) {
			continue
		}
		switch allowed := rule.Versions; {
		case allowed.tooNew(wanted):
			return fmt.Sprintf("Kubernetes %s is too new: %s %s supports workload clusters up to %s", wanted, clusterAPIName, core, allowed.highest),
				fmt.Sprintf("use %s or older", allowed.highest)
		case allowed.tooOld(wanted):
			return fmt.Sprintf("Kubernetes %s is too old: %s %s supports workload clusters from %s", wanted, clusterAPIName, core, allowed.lowest),
				fmt.Sprintf("use %s or newer", allowed.lowest)
		}
	}
	return "", ""
}

func (c Component) newestOf(series Version) (newest Version, known bool) {
	for _, releases := range c.Releases {
		for _, v := range releases.Versions {
			if v.compare(series) == 0 && (!known || v.compare(newest) > 0) {
				newest, known = v, true
			}
		}
	}
	return newest, known
}

func (c Component) endOfLife(v Version) Date {
	for _, dates := range c.Lifecycle {
		if dates.EndOfLife != "" && dates.Releases.holds(v) {
			return dates.EndOfLife
		}
	}
	return ""
}
