package kubeapi

import (
	"fmt"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/slipway-k8s/slipway/internal/simulator/store"
)

func (c call) evict() error {
	var eviction policyv1.Eviction
	if err := c.decodeBody(&eviction); err != nil {
		return err
	}
	options := ptr.Deref(eviction.DeleteOptions, metav1.DeleteOptions{})
	err := c.transact(len(options.DryRun) > 0, func(tx *store.Tx) error {
		pod, err := c.doomed(tx, options)
		if err != nil {
			return err
		}
		if err := checkBudgets(tx, pod.(*corev1.Pod)); err != nil {
			return err
		}
		return discard(tx, store.Pods, pod)
	})
	if err == nil {
		writeJSON(c.writer, http.StatusCreated, metav1.Status{TypeMeta: coreType("Status"), Status: metav1.StatusSuccess, Code: http.StatusCreated})
	}
	return err
}

// checkBudgets refuses in the real API server's words, which Cluster API matches and shows.
func checkBudgets(tx *store.Tx, pod *corev1.Pod) error {
	if phase := pod.Status.Phase; phase == corev1.PodPending || phase == corev1.PodSucceeded || phase == corev1.PodFailed {
		return nil
	}
	budgets, err := tx.List(store.Budgets, pod.Namespace)
	if err != nil {
		return err
	}
	for _, object := range budgets {
		budget := object.(*policyv1.PodDisruptionBudget)
		selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
		if err != nil || !selector.Matches(labels.Set(pod.Labels)) || budget.Status.DisruptionsAllowed > 0 {
			continue
		}
		refusal := apierrors.NewTooManyRequests("Cannot evict pod as it would violate the pod's disruption budget.", 0)
		refusal.ErrStatus.Details.Causes = []metav1.StatusCause{{
			Type:    policyv1.DisruptionBudgetCause,
			Message: fmt.Sprintf("The disruption budget %s needs %d healthy pods and has %d currently", budget.Name, budget.Status.DesiredHealthy, budget.Status.CurrentHealthy),
		}}
		return refusal
	}
	return nil
}
