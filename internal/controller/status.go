package controller

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// maxMessage is the API server's limit for an event.
const maxMessage = 1024

// verdictOf turns findings into a verdict, with a message for when they refuse nothing.
func verdictOf(findings finding.List, passed string) explain.Verdict {
	if findings.Refused() {
		return explain.Verdict{State: explain.Stalled, Reason: v1.ReasonRefused, Message: findings.Summary()}
	}
	return explain.Verdict{State: explain.Settled, Reason: v1.ReasonReady, Message: passed}
}

// report sets the conditions in status, which is part of object, and writes the
// status if it differs from that of before. A new reason is also an event.
func (b base) report(ctx context.Context, before, object client.Object, status *v1.Status, verdict explain.Verdict) error {
	verdict.Message = shorten(verdict.Message)
	previous := meta.FindStatusCondition(status.Conditions, v1.ConditionReady)
	isNews := previous == nil || previous.Reason != verdict.Reason
	setConditions(status, object.GetGeneration(), verdict)
	if equality.Semantic.DeepEqual(before, object) {
		return nil
	}
	// After a conflict the newer object is on its way, and is reconciled in turn.
	if err := b.client.Status().Update(ctx, object); apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return fmt.Errorf("writing status: %w", err)
	}
	if _, isPlan := object.(*v1.ClusterPlan); isNews && !isPlan {
		kind := corev1.EventTypeNormal
		if verdict.State == explain.Stalled {
			kind = corev1.EventTypeWarning
		}
		b.events.Eventf(object, nil, kind, verdict.Reason, "Reconcile", "%s", verdict.Message)
	}
	return nil
}

func shorten(message string) string {
	return strings.ToValidUTF8(message[:min(len(message), maxMessage)], "")
}

func setConditions(status *v1.Status, generation int64, verdict explain.Verdict) {
	status.ObservedGeneration = generation
	for _, c := range []struct {
		name string
		when explain.State
	}{
		{v1.ConditionReady, explain.Settled},
		{v1.ConditionReconciling, explain.Reconciling},
		{v1.ConditionStalled, explain.Stalled},
	} {
		condition := metav1.Condition{Type: c.name, Status: metav1.ConditionTrue, ObservedGeneration: generation, Reason: verdict.Reason, Message: verdict.Message}
		switch {
		case verdict.State == c.when:
		case c.name == v1.ConditionReady:
			condition.Status = metav1.ConditionFalse
		default:
			meta.RemoveStatusCondition(&status.Conditions, c.name)
			continue
		}
		meta.SetStatusCondition(&status.Conditions, condition)
	}
}
