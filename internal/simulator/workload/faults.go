package workload

import (
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	simv1 "github.com/slipway-k8s/slipway/api/simulator/v1alpha1"
	"github.com/slipway-k8s/slipway/internal/simulator/store"
)

// SetFaults puts exactly these faults in effect. Serve must follow.
func (c *Cluster) SetFaults(faults []simv1.Fault) error {
	if slices.Equal(c.record.Load().Faults, faults) {
		return nil
	}
	return c.change(func(tx *store.Tx, r *record) error {
		before := r.Faults
		r.Faults = faults
		for _, fault := range slices.Concat(before, faults) {
			if slices.Contains(before, fault) == r.has(fault) {
				continue
			}
			if err := r.toggle(tx, fault); err != nil {
				return err
			}
		}
		return nil
	})
}

// toggle changes the API objects for a fault that has just come or gone.
func (r *record) toggle(tx *store.Tx, fault simv1.Fault) error {
	switch blocker := "blocks-" + fault.Machine; {
	case fault.Kind == simv1.DeadNode:
		return setAlive(tx, fault.Machine, r.runs(fault.Machine))
	case fault.Kind == simv1.BlockedDrain && r.has(fault):
		return blockDrain(tx, blocker, fault.Machine)
	case fault.Kind == simv1.BlockedDrain:
		return errors.Join(tx.Remove(store.Pods, metav1.NamespaceDefault, blocker), tx.Remove(store.Budgets, metav1.NamespaceDefault, blocker))
	}
	return nil
}

func blockDrain(tx *store.Tx, name, node string) error {
	metadata := metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name, Labels: map[string]string{simv1.GroupVersion.Group + "/blocks": node}}
	return putAll(tx,
		&policyv1.PodDisruptionBudget{
			ObjectMeta: metadata,
			Spec:       policyv1.PodDisruptionBudgetSpec{Selector: metav1.SetAsLabelSelector(metadata.Labels), MinAvailable: new(intstr.FromInt32(1))},
			Status:     policyv1.PodDisruptionBudgetStatus{ObservedGeneration: 1, ExpectedPods: 1, CurrentHealthy: 1, DesiredHealthy: 1, DisruptionsAllowed: 0},
		},
		runningPod(metadata, node, corev1.Container{Name: "pause", Image: registry + "pause:3.10"}))
}
