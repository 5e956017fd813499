package spec

import (
	"cmp"
	"fmt"
	"time"

	"k8s.io/utils/ptr"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

const (
	// MaxFailures is how many machines in a row may fail before a group's healing stops.
	MaxFailures = 3
	// MaxUnhealthyPercent is the share of a group above which the fault is not taken to be the machines'.
	MaxUnhealthyPercent = 80

	maxWait = 7 * 24 * time.Hour
)

// Healing is a valid healing block with its defaults filled in.
type Healing struct {
	Enabled, RenewCertificates                                            bool
	UnhealthyAfter, StartupTimeout, VolumeDetachTimeout, ProgressDeadline time.Duration
	// DrainTimeout is zero for no limit.
	DrainTimeout time.Duration
}

// HealingOf returns a cluster's settings. One that the first renderer made has
// them all off until it is refreshed or states any.
func HealingOf(revision *v1.ClusterRevisionSpec) Healing {
	given := revision.Cluster.Healing
	wait := func(text, otherwise string) time.Duration {
		value, _ := time.ParseDuration(cmp.Or(text, otherwise))
		return value
	}
	deadline := wait(given.ProgressDeadline, "15m")
	if revision.Renderer < 2 && given == (v1.Healing{}) {
		return Healing{ProgressDeadline: deadline}
	}
	return Healing{
		Enabled: ptr.Deref(given.Enabled, true), RenewCertificates: ptr.Deref(given.RenewCertificates, true),
		UnhealthyAfter: wait(given.UnhealthyAfter, "5m"), StartupTimeout: wait(given.StartupTimeout, "20m"),
		DrainTimeout: wait(given.DrainTimeout, "0"), VolumeDetachTimeout: wait(given.VolumeDetachTimeout, "10m"),
		ProgressDeadline: deadline,
	}
}

// MaxUnhealthy is the number of a group's machines that may be unhealthy while
// it still heals. A share of a single machine would round down to none.
func MaxUnhealthy(machines int32) int32 { return max(1, machines*MaxUnhealthyPercent/100) }

func validateHealing(r finding.Report, healing v1.Healing) {
	validateWait(r.Field("unhealthyAfter"), healing.UnhealthyAfter, time.Second)
	// Cluster API takes no less.
	validateWait(r.Field("startupTimeout"), healing.StartupTimeout, 30*time.Second)
	validateWait(r.Field("drainTimeout"), healing.DrainTimeout, time.Second)
	validateWait(r.Field("volumeDetachTimeout"), healing.VolumeDetachTimeout, time.Second)
	validateWait(r.Field("progressDeadline"), healing.ProgressDeadline, time.Second)
}

func validateWait(r finding.Report, text string, least time.Duration) {
	switch value, err := time.ParseDuration(text); {
	case text == "":
	case err != nil:
		r.Error(finding.Quote(text)+" is not a time with a unit", "write a number and s, m or h, such as 90s or 5m")
	case value < least || value > maxWait:
		r.Error(finding.Quote(text)+" is out of range", fmt.Sprintf("give %s to 168h, or leave it out for the default", least))
	}
}
