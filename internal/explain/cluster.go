package explain

import (
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
)

const managerLogCure = `see the log of the controllers, which "slipway status" names`

// Cluster explains a cluster that has started, naming the first thing in its way.
func Cluster(o Observed) Verdict {
	for _, look := range []func() (Verdict, bool){o.hostedTrouble, o.infrastructure, o.hostedPods, o.lostControlPlane, o.wrongKubelet, o.unreachable, o.vitalAddon, o.machineTrouble, o.counts, o.rollout, o.addons} {
		if verdict, found := look(); found {
			return o.withTalosEvidence(verdict)
		}
	}
	return Verdict{State: Settled, Reason: v1.ReasonReady, Message: finding.Count(len(o.Machines), "node") + " ready"}
}

func (o Observed) infrastructure() (Verdict, bool) {
	if ready := o.condition(clusterv1.ClusterInfrastructureReadyCondition); o.DeadEnd.holds(ready) {
		return Verdict{State: Stalled, Reason: v1.ReasonInfrastructureFailed, Message: "the cluster's network failed: " + say(ready)}, true
	}
	preparing := Verdict{Reason: v1.ReasonProvisioning, Message: "preparing the cluster's network" + o.because(clusterv1.ClusterInfrastructureReadyCondition)}
	if o.Cluster == nil {
		return preparing, true
	}
	return o.waiting(o.Cluster.CreationTimestamp.Time, preparing, managerLogCure), !ptr.Deref(o.Cluster.Status.Initialization.InfrastructureProvisioned, false)
}

// lostControlPlane is hopeless: a new machine can only join, and there is nothing left to join.
func (o Observed) lostControlPlane() (Verdict, bool) {
	return Verdict{
		State: Stalled, Reason: v1.ReasonControlPlaneLost,
		Message: "the last control-plane machine was deleted, and etcd with it", Cure: "delete the cluster and make it anew",
	}, !o.isHosted() && o.isInitialized() && !o.controlPlaneHas(Booting, Joining, NotReady, Ready, Failed, WrongKubelet)
}

func (o Observed) isInitialized() bool {
	return ptr.Deref(o.Cluster.Status.Initialization.ControlPlaneInitialized, false)
}

func (o Observed) wrongKubelet() (Verdict, bool) {
	for _, machine := range o.Machines {
		// Once the cluster has another image, the machine is on its way out.
		if machine.Phase != WrongKubelet || machine.Superseded {
			continue
		}
		image, which := o.imageOf(machine), o.Name
		if machine.Group != names.ControlPlane && image != o.Revision.ImageOf(names.ControlPlane) {
			which += " --group " + machine.Group
		}
		return Verdict{
			State: Stalled, Reason: v1.ReasonKubeletMismatch,
			Message: fmt.Sprintf("node %s runs kubelet %s, but its NodeImage %q declares %s", machine.Name, machine.Kubelet, image.Name, machine.Version),
			Cure:    fmt.Sprintf("register an image that holds %[1]s and run: slipway upgrade %[2]s --to %[1]s --image NAME", machine.Version, which),
			Evidence: []string{
				fmt.Sprintf("the site's name for the image is %q", image.Spec.Ref),
				"no healthy machine of " + machine.Group + " is replaced until this is mended",
			},
		}, true
	}
	return Verdict{}, false
}

// imageOf returns the image that a machine which is up to date was made from.
func (o Observed) imageOf(machine Machine) v1.ChosenImage {
	for _, step := range o.Revision.Steps() {
		if step.Group == machine.Group && step.Image != nil && step.Image.Spec.Version == machine.Version {
			return *step.Image
		}
	}
	return o.Revision.ImageOf(machine.Group)
}

// unreachable comes before the nodes, since whatever is said of them is old news then.
func (o Observed) unreachable() (Verdict, bool) {
	probe := o.condition(clusterv1.ClusterRemoteConnectionProbeCondition)
	hasStarted := o.controlPlaneHas(Joining, NotReady, Ready) || o.isHosted() && o.isInitialized()
	if probe.Status != metav1.ConditionFalse || !hasStarted {
		return Verdict{}, false
	}
	verdict := Verdict{Reason: v1.ReasonUnreachable, Message: "the manager cannot reach the API server at " + o.Cluster.Spec.ControlPlaneEndpoint.String()}
	for _, machine := range o.Machines {
		if machine.Group == names.ControlPlane && machine.Phase == Failed {
			verdict.Evidence = append(verdict.Evidence, machine.String())
		}
	}
	cure := "check the control-plane machines, and the network between them and the manager"
	if o.isHosted() {
		cure = "check that the control plane's Service has that address in the hosting cluster, and the network between there and the manager"
	}
	return o.waiting(probe.LastTransitionTime.Time, verdict, cure), true
}

// counts names a group that has too many or too few machines for the step that it is at.
func (o Observed) counts() (Verdict, bool) {
	counts, steps := o.Counts(), o.Revision.Steps()
	for _, group := range slices.SortedFunc(maps.Keys(counts), names.CompareGroups) {
		if slices.ContainsFunc(steps, func(step v1.RolloutStep) bool { return step.Group == group }) {
			continue
		}
		if count := counts[group]; count.Current != count.Desired {
			message := fmt.Sprintf("%s has %s and needs %d%s", group, finding.Count(count.Current, "machine"), count.Desired, o.scalingBlocked(group))
			return o.waiting(o.lastProgress(), Verdict{Reason: v1.ReasonWaitingForNodes, Message: message}, managerLogCure), true
		}
	}
	return Verdict{}, false
}

func (o Observed) rollout() (Verdict, bool) {
	steps := o.Revision.Steps()
	if len(steps) == 0 {
		return Verdict{}, false
	}
	if steps[0].Group == addonsStep {
		if verdict, waits := o.firstAddon(func(a Addon) bool { return a.Skewed }); waits {
			return verdict, true
		}
		steps = steps[1:]
	}
	step := o.AsScaled(steps[0])
	if o.isHosted() && step.Group == names.ControlPlane {
		return o.podsRollOut(step), true
	}
	message := fmt.Sprintf("bringing %s to %s", step.Group, finding.Count(step.Replicas, "machine"))
	if step.Replicas > 0 {
		message += " of Kubernetes " + o.Revision.ImageAt(step).Spec.Version
	}
	return o.waiting(o.lastProgress(), Verdict{Reason: v1.ReasonWaitingForNodes, Message: message + o.scalingBlocked(step.Group)}, managerLogCure), true
}
