package explain

import (
	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// AsScaled gives the step of an autoscaled group the count that the group has now.
func (o Observed) AsScaled(step v1.RolloutStep) v1.RolloutStep {
	if spec.Bounds(o.Revision, step.Group) != nil {
		step.Replicas = o.Scaled.Counts(o.Revision)[step.Group]
	}
	return step
}

// WithAutoscaler holds back a cluster that is whole but for its autoscaler. Any other trouble comes first.
func (o Observed) WithAutoscaler(verdict Verdict, status *v1.AutoscalerStatus) Verdict {
	if verdict.State != Settled || !spec.Autoscales(&o.Revision.Cluster) {
		return verdict
	}
	waiting := Verdict{Reason: v1.ReasonAutoscaler, Message: "the autoscaler has not started"}
	if status == nil {
		return o.waiting(o.lastProgress(), waiting, managerLogCure)
	}
	switch status.State {
	case v1.AutoscalerRunning:
		return verdict
	case v1.AutoscalerSimulated:
		verdict.Message += "; " + status.Message
		return verdict
	case v1.AutoscalerFailing:
		return Verdict{State: Stalled, Reason: v1.ReasonAutoscaler, Message: "the autoscaler does not run: " + status.Message, Cure: status.Cure}
	}
	waiting.Message += ": " + status.Message
	return o.waiting(status.Since.Time, waiting, status.Cure)
}
