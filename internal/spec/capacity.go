package spec

import (
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// The capacity checks, by the names under which they can be waived.
const (
	CheckMemory  = "memory"
	CheckStorage = "storage"
	CheckQuota   = "quota"
	CheckHosts   = "hosts"
)

func validateWaivers(r finding.Report, waived []string) {
	known := []string{CheckMemory, CheckStorage, CheckQuota, CheckHosts}
	if validateCount(r, len(waived), len(known), "waived checks") {
		for i, name := range waived {
			validateChoice(r.Index(i), name, known...)
		}
	}
}

// ReportShortage refuses a cluster that fails a capacity check, unless it waives that one.
func ReportShortage(r finding.Report, cluster *v1.ManagedClusterSpec, check, problem, cure string) {
	if slices.Contains(cluster.WaivedChecks, check) {
		r.Warn("the "+check+" check is waived: "+problem, cure)
	} else {
		r.Error(problem, cure+"; to go ahead regardless, add "+check+" to spec.waivedChecks")
	}
}

// Peaks returns, by group, the most machines that exist on the way from one
// revision, which may be nil, to the next. A group that stays has one more
// while a machine is replaced; one that goes may outlast the others' growth.
func Peaks(running, next *v1.ClusterRevisionSpec) map[string]int {
	peaks := map[string]int{}
	for group, count := range Counts(running) {
		peaks[group] = int(count)
	}
	for group, count := range Counts(next) {
		if count > 0 {
			peaks[group] = max(peaks[group], int(count)+1)
		}
	}
	return peaks
}

// Peak adds up Peaks.
func Peak(running, next *v1.ClusterRevisionSpec) (total int) {
	for _, peak := range Peaks(running, next) {
		total += peak
	}
	return total
}
