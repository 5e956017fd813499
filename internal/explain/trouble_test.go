package explain

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func after(wait time.Duration, o Observed) Observed {
	o.Now, o.Revision.Renderer, o.Cluster.CreationTimestamp = noon.Add(wait), 2, metav1.NewTime(noon)
	return o
}

func TestAWaitBecomesAStallAtItsDeadline(t *testing.T) {
	short := observed(machine("cp", names.ControlPlane))
	short.Machines[0].Since = noon.Add(time.Minute)
	early := Cluster(after(15*time.Minute, short))
	assert.Equal(t, Reconciling, early.State)
	assert.Equal(t, noon.Add(16*time.Minute), early.Deadline, "it runs from the last progress")

	late := Cluster(after(16*time.Minute, short))
	assert.Equal(t, []any{Stalled, v1.ReasonDeadlineExceeded, "no progress for 15m0s: a has 0 machines and needs 1"}, []any{late.State, late.Reason, late.Message})
	assert.Equal(t, late, Cluster(after(time.Hour, short)), "a status that named an age would be written for ever")
}

func TestTheCauseComesBeforeItsEffects(t *testing.T) {
	silent := failing(clusterv1.MachineNodeReadyCondition, clusterv1.MachineNodeReadyUnknownReason, "silent")
	booting := machine("b", "a", unjoined, unprovisioned)
	assert.Equal(t, v1.ReasonNodeDown, Cluster(after(0, observed(machine("cp", names.ControlPlane), booting, machine("z", "a", silent)))).Reason)

	three := func(second ...edit) Observed {
		return after(0, observed(machine("1", names.ControlPlane, silent), machine("2", names.ControlPlane, second...), machine("3", names.ControlPlane)))
	}
	assert.Equal(t, Reconciling, Cluster(three()).State)
	assert.Contains(t, Cluster(three(silent)).Cure, "etcd can take no new one")
}

func TestMachinesThatDieTogetherCountOnce(t *testing.T) {
	o := after(time.Hour, observed())
	dead := func(created, condemned time.Duration) Machine {
		return Machine{Group: "a", Phase: NotReady, Created: noon.Add(created), Condemned: noon.Add(condemned)}
	}
	o.Machines = []Machine{dead(0, 10*time.Minute), dead(time.Minute, 11*time.Minute), dead(2*time.Minute, 12*time.Minute)}
	o.Revision.Failures = Failures(o)
	assert.EqualValues(t, 1, o.Revision.Failures["a"].Count)
	assert.Equal(t, o.Revision.Failures, Failures(o))

	o.Machines = append(o.Machines, dead(13*time.Minute, 20*time.Minute))
	o.Revision.Failures = Failures(o)
	assert.EqualValues(t, 2, o.Revision.Failures["a"].Count)

	o.Now = noon.Add(20*time.Minute + Probation)
	assert.NotEmpty(t, Failures(o), "nothing is forgotten while a machine is down")
	o.Machines = []Machine{{Group: "a", Phase: Ready}}
	assert.Empty(t, Failures(o))
}

func TestTheCureForAGroupsOwnImageNamesTheGroup(t *testing.T) {
	o := observed(machine("cp", names.ControlPlane), machine("w", "a", kubelet("v1.33.4")))
	o.Revision.GroupImages = map[string]v1.ChosenImage{"a": {Name: "own", Spec: o.Revision.Image}}
	assert.Contains(t, Cluster(o).Line(), `NodeImage "own" declares 1.34.3; register an image that holds 1.34.3 and run: slipway upgrade c --group a --to`)
}

func TestStoppedHealingIsNamedWithoutTheHealthChecksWord(t *testing.T) {
	silent := failing(clusterv1.MachineNodeReadyCondition, clusterv1.MachineNodeReadyUnknownReason, "silent")
	tooMany := observed(machine("cp", names.ControlPlane), machine("v", "a", silent), machine("w", "a", silent))
	tooOften := observed(machine("cp", names.ControlPlane), machine("w", "a", silent))
	tooOften.Revision.Failures = map[string]v1.Failures{"a": {Count: 3}}
	for _, o := range []Observed{tooMany, tooOften} {
		for i := range o.Machines {
			o.Machines[i].Since = noon
		}
		early := Cluster(after(time.Minute, o))
		assert.Equal(t, []any{v1.ReasonNodeDown, noon.Add(5 * time.Minute)}, []any{early.Reason, early.Deadline})
		assert.Equal(t, v1.ReasonHealingStopped, Cluster(after(5*time.Minute, o)).Reason)
	}
}
