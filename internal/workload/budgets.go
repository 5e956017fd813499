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

const (
	// maxReported is more than anyone reads before acting.
	maxReported = 20
	pageSize    = 500
)

// Blocker is a disruption budget that would refuse to let a pod leave a node.
type Blocker struct{ Budget, Pod, Node string }

// Blockers lists the budgets that would now block a drain of any of the nodes.
func Blockers(ctx context.Context, from client.Reader, nodes []string) ([]Blocker, error) {
	var blockers []Blocker
	var budgets policyv1.PodDisruptionBudgetList
	for more := true; more; more = budgets.Continue != "" {
		next := client.Continue(budgets.Continue)
		budgets = policyv1.PodDisruptionBudgetList{}
		if err := from.List(ctx, &budgets, client.Limit(pageSize), next); err != nil {
			return blockers, err
		}
		for _, budget := range budgets.Items {
			selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
			if budget.Status.DisruptionsAllowed > 0 || budget.Spec.Selector == nil || err != nil {
				continue
			}
			var pods corev1.PodList
			if err := from.List(ctx, &pods, client.InNamespace(budget.Namespace), client.MatchingLabelsSelector{Selector: selector}, client.Limit(pageSize)); err != nil {
				return blockers, err
			}
			if i := slices.IndexFunc(pods.Items, func(pod corev1.Pod) bool { return slices.Contains(nodes, pod.Spec.NodeName) && needsEviction(&pod) }); i >= 0 {
				blockers = append(blockers, Blocker{Budget: budget.Namespace + "/" + budget.Name, Pod: pods.Items[i].Name, Node: pods.Items[i].Spec.NodeName})
			}
			if len(blockers) == maxReported {
				return blockers, nil
			}
		}
	}
	return blockers, nil
}

// needsEviction leaves out pods that a drain passes over, and those that no budget protects.
func needsEviction(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOf(pod)
	_, isStatic := pod.Annotations[corev1.MirrorPodAnnotationKey]
	return !isStatic && (owner == nil || owner.Kind != "DaemonSet") &&
		!slices.Contains([]corev1.PodPhase{corev1.PodPending, corev1.PodSucceeded, corev1.PodFailed}, pod.Status.Phase)
}
