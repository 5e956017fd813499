package controllers

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// snapshot is a cache that holds one machine and one machine set.
type snapshot struct {
	client.Reader
	machine clusterv1.Machine
	set     clusterv1.MachineSet
}

func (s *snapshot) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	switch typed := list.(type) {
	case *clusterv1.MachineList:
		typed.Items = []clusterv1.Machine{s.machine}
	case *clusterv1.MachineSetList:
		typed.Items = []clusterv1.MachineSet{s.set}
	}
	return nil
}

func TestOnlyAYoungWaitIsNudged(t *testing.T) {
	nudged := func(waiting bool, age time.Duration) (names []string) {
		since, ready, scaling, deleting := metav1.NewTime(time.Now().Add(-age)), metav1.ConditionTrue, metav1.ConditionFalse, clusterv1.MachineNotDeletingReason
		if waiting {
			ready, scaling, deleting = metav1.ConditionFalse, metav1.ConditionTrue, clusterv1.MachineDeletingDrainingNodeReason
		}
		cache := &snapshot{}
		cache.machine.ObjectMeta = metav1.ObjectMeta{Name: "machine", OwnerReferences: []metav1.OwnerReference{{Name: "control-plane", Controller: new(true)}}}
		cache.machine.Status = clusterv1.MachineStatus{
			NodeRef:  clusterv1.MachineNodeReference{Name: "node"},
			Deletion: &clusterv1.MachineDeletionStatus{NodeDrainStartTime: since},
			Conditions: []metav1.Condition{
				{Type: clusterv1.MachineReadyCondition, Status: ready},
				{Type: clusterv1.MachineNodeReadyCondition, LastTransitionTime: since},
				{Type: clusterv1.MachineDeletingCondition, Reason: deleting},
			},
		}
		cache.set.Name = "set"
		cache.set.Status.Conditions = []metav1.Condition{{Type: clusterv1.MachineSetScalingUpCondition, Status: scaling, LastTransitionTime: since}}
		for _, list := range []func(context.Context, client.Reader) []client.ObjectKey{almostReady, draining, heldBack} {
			for _, key := range list(t.Context(), cache) {
				names = append(names, key.Name)
			}
		}
		return names
	}
	assert.Equal(t, []string{"control-plane", "machine", "set"}, nudged(true, time.Second))
	assert.Empty(t, nudged(true, nudgeFor))
	assert.Empty(t, nudged(false, time.Second))
}
