// Package workload reads and changes what is inside a cluster that Slipway made.
// That cluster's administrator is not trusted, so every answer is bounded.
package workload

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// maxReported is more than anyone reads before acting.
const maxReported = 20

// Blocker is a disruption budget that would refuse to let a pod leave a node.
type Blocker struct{ Budget, Pod, Node string }

// Blockers lists the budgets that would now block a drain of any of the nodes.
func Blockers(ctx context.Context, from client.Reader, nodes []string) (blockers []Blocker, err error) {
	err = each(ctx, from, &policyv1.PodDisruptionBudgetList{}, func(budget *policyv1.PodDisruptionBudget) error {
		if budget.Status.DisruptionsAllowed > 0 || budget.Spec.Selector == nil || len(blockers) == maxReported {
			return nil
		}
		selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
		if err != nil {
			return err
		}
		found := false
		return each(ctx, from, &corev1.PodList{}, func(pod *corev1.Pod) error {
			if !found && slices.Contains(nodes, pod.Spec.NodeName) && needsEviction(pod) {
				found, blockers = true, append(blockers, Blocker{Budget: budget.Namespace + "/" + budget.Name, Pod: pod.Name, Node: pod.Spec.NodeName})
			}
			return nil
		}, client.InNamespace(budget.Namespace), client.MatchingLabelsSelector{Selector: selector})
	})
	return blockers, err
}

// needsEviction leaves out pods that a drain passes over, and those that no budget protects.
func needsEviction(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOf(pod)
	_, isStatic := pod.Annotations[corev1.MirrorPodAnnotationKey]
	return !isStatic && (owner == nil || owner.Kind != "DaemonSet") &&
		!slices.Contains([]corev1.PodPhase{corev1.PodPending, corev1.PodSucceeded, corev1.PodFailed}, pod.Status.Phase)
}
