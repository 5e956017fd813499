package explain

import (
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Probation is how long a group must go without a failure for its earlier ones to be forgotten.
const Probation = time.Hour

// Failures returns the revision's counts of failures, brought up to date. Only a
// machine made after the last failure counts, so many that die together count once.
func Failures(o Observed) map[string]v1.Failures {
	failures, groups := map[string]v1.Failures{}, spec.Counts(o.Revision)
	maps.Copy(failures, o.Revision.Failures)
	maps.DeleteFunc(failures, func(group string, f v1.Failures) bool {
		return !o.Now.Before(f.Last.Add(Probation)) && !slices.ContainsFunc(o.Machines, func(m Machine) bool { return m.Group == group && m.Phase != Ready })
	})
	for _, m := range o.Machines {
		f := failures[m.Group]
		_, exists := groups[m.Group]
		if exists && !m.Condemned.IsZero() && !o.isGivenUp(m) && f.Count < spec.MaxFailures && m.Condemned.After(f.Last.Time) && !m.Created.Before(f.Last.Time) {
			failures[m.Group] = v1.Failures{Count: f.Count + 1, Last: metav1.NewTime(m.Condemned)}
		}
	}
	return failures
}

// isGivenUp reports whether a machine is being replaced for another reason than its health.
func (o Observed) isGivenUp(m Machine) bool {
	return m.Superseded || slices.ContainsFunc(o.Revision.Steps(), func(step v1.RolloutStep) bool {
		return slices.Contains(step.Delete, m.Name) || slices.Contains(step.Remove, m.Name)
	})
}
