package explain

import (
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// maxHoldEvidence leaves the rest to "slipway restore status".
const maxHoldEvidence = 10

// Held says why a manager leaves a cluster alone.
func Held(name string, hold *v1.Hold) Verdict {
	verdict := Verdict{State: Stalled, Reason: string(hold.State)}
	switch hold.State {
	case v1.HoldRestoring:
		verdict.Message, verdict.Cure = "its records are being restored", "if the restore or move was cut short, run it again"
	case v1.HoldRestored:
		return restored(name, hold.Comparison, verdict)
	case v1.HoldClaiming, v1.HoldWaking:
		verdict.State, verdict.Message = Reconciling, "this manager is taking it up, and waits for its machines to report"
	case v1.HoldLeaving:
		verdict.Message, verdict.Cure = "it is moving to another manager", `if the move was cut short, run it again`
	case v1.HoldLost:
		verdict.Message = "manager " + finding.Quote(hold.Manager) + " has claimed it, so this one has stood down"
		verdict.Cure = "run: slipway forget " + name + "; or to take it back: slipway restore resume " + name
	case v1.HoldForgetting:
		verdict.Message, verdict.Cure = "its records are being removed", "if that was cut short, run: slipway forget "+name
	default:
		verdict.Message, verdict.Cure = "a newer Slipway has put it on hold", "run that version or a later one"
	}
	return verdict
}

func restored(name string, comparison *v1.Comparison, verdict Verdict) Verdict {
	if comparison == nil {
		verdict.State, verdict.Message = Reconciling, "it is restored and paused, and is being compared with what exists"
		return verdict
	}
	verdict.Message, verdict.Cure = "it is restored and paused, and its records match what exists", "run: slipway restore resume "+name
	if count := len(comparison.Differences); count > 0 {
		verdict.Message, verdict.Cure = "it is restored and paused, with "+finding.Count(count, "difference")+" from what exists", "run: slipway restore status "+name
	}
	for _, difference := range comparison.Differences[:min(len(comparison.Differences), maxHoldEvidence)] {
		verdict.Evidence = append(verdict.Evidence, strings.TrimPrefix(difference.Machine+": "+difference.Problem, ": "))
	}
	return verdict
}
