package explain

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const (
	kamajiReady = "KamajiControlPlaneIsReady"
	podsCure    = "look at its TenantControlPlane and its pods in the hosting cluster, and at the log of Kamaji there"
)

// ControlPlane is what a TalosControlPlane or KamajiControlPlane says of itself.
type ControlPlane struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Replicas int32  `json:"replicas"`
		Version  string `json:"version"`
	} `json:"spec"`
	Status struct {
		Version    string             `json:"version"`
		Replicas   int32              `json:"replicas"`
		Ready      int32              `json:"readyReplicas"`
		UpToDate   int32              `json:"upToDateReplicas"`
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

// ReadControlPlane takes an object that fits its CRD.
func ReadControlPlane(object *unstructured.Unstructured) *ControlPlane {
	read := &ControlPlane{}
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, read)
	return read
}

// HasRolledOut reports whether a hosted control plane has just the pods that it asks for, all ready and of its version.
func (c *ControlPlane) HasRolledOut() bool {
	ready, status := conditionOf(c.Status.Conditions, kamajiReady), c.Status
	return ready.Status == metav1.ConditionTrue && ready.ObservedGeneration == c.Generation && status.Version == c.Spec.Version &&
		status.Replicas == c.Spec.Replicas && status.Ready == c.Spec.Replicas && status.UpToDate == c.Spec.Replicas
}

// OldestAPIServer returns the minor of the oldest that a cluster has, or is about to have.
func OldestAPIServer(revision *v1.ClusterRevisionSpec, machines []Machine) int {
	oldest, _ := spec.ParseVersion(revision.Image.Version)
	running := []string{revision.HostedVersion}
	for _, machine := range machines {
		if machine.Group == names.ControlPlane {
			running = append(running, machine.Version)
		}
	}
	for _, text := range running {
		if version, ok := spec.ParseVersion(text); ok {
			oldest.Minor = min(oldest.Minor, version.Minor)
		}
	}
	return oldest.Minor
}

func (o Observed) isHosted() bool { return spec.IsHosted(&o.Revision.Cluster) }

// Pods counts those of a hosted control plane.
func (o Observed) Pods() v1.MachineCounts {
	counts := v1.MachineCounts{Desired: *o.Revision.Cluster.ControlPlane.Replicas}
	if o.ControlPlane != nil {
		counts.Current, counts.Ready = o.ControlPlane.Status.Replicas, o.ControlPlane.Status.Ready
	}
	return counts
}

// kamajiStages are its provider's conditions, in the order in which it works, each with what is wrong while it is false.
var kamajiStages = []struct{ condition, problem, cure string }{
	{"FoundExternalReferenceClient", "the hosting cluster cannot be used", "see that it is Ready, with its add-on kamaji"},
	{"TenantControlPlaneCreated", "Kamaji has not taken the control plane", podsCure},
	{"TenantControlPlaneAddressReady", "the control plane has no address", "see that Services of type LoadBalancer get one in the hosting cluster, and that Kamaji's DataStore is ready"},
	{"InfrastructureClusterPatched", "the site's provider has not been given the endpoint", managerLogCure},
	{"KubeadmResourcesCreated", "the control plane has no kubeconfig yet", podsCure},
	{kamajiReady, "the control plane is not ready", podsCure},
}

// hostedTrouble comes before the infrastructure, which may be waiting for the endpoint.
func (o Observed) hostedTrouble() (Verdict, bool) {
	if !o.isHosted() || o.ControlPlane == nil {
		return Verdict{}, false
	}
	for _, stage := range kamajiStages {
		if found := conditionOf(o.ControlPlane.Status.Conditions, stage.condition); found.Status == metav1.ConditionFalse {
			return o.waiting(found.LastTransitionTime.Time, Verdict{Reason: v1.ReasonProvisioning, Message: stage.problem + ": " + say(found)}, stage.cure), true
		}
	}
	return Verdict{}, false
}

// hostedPods leaves a rollout to speak for its own step.
func (o Observed) hostedPods() (Verdict, bool) {
	if steps := o.Revision.Steps(); !o.isHosted() || len(steps) > 0 && steps[0].Group == names.ControlPlane {
		return Verdict{}, false
	}
	if o.ControlPlane == nil || len(o.ControlPlane.Status.Conditions) == 0 {
		verdict := Verdict{Reason: v1.ReasonProvisioning, Message: "Kamaji's provider has not taken up the control plane"}
		return o.waiting(o.Cluster.CreationTimestamp.Time, verdict, `see that it runs, with "slipway status"`), true
	}
	pods, since := o.Pods(), o.lastProgress()
	if changed := conditionOf(o.ControlPlane.Status.Conditions, kamajiReady).LastTransitionTime; changed.After(since) {
		since = changed.Time
	}
	verdict := Verdict{Reason: v1.ReasonProvisioning, Message: fmt.Sprintf("the control plane has %d of %s ready", pods.Ready, finding.Count(pods.Desired, "pod"))}
	return o.waiting(since, verdict, podsCure), pods.Ready < pods.Desired
}

func (o Observed) podsRollOut(step v1.RolloutStep) Verdict {
	verdict := Verdict{Reason: v1.ReasonProvisioning, Message: fmt.Sprintf("bringing the control plane to %s of Kubernetes %s", finding.Count(step.Replicas, "pod"), o.Revision.ImageAt(step).Spec.Version)}
	if has := o.ControlPlane; has != nil {
		verdict.Evidence = []string{fmt.Sprintf("it has %d, of which %d ready and %d up to date, and says that it runs %s",
			has.Status.Replicas, has.Status.Ready, has.Status.UpToDate, oneLine(strings.TrimPrefix(has.Status.Version, "v")))}
	}
	return o.waiting(o.Revision.Rollout.Since.Time, verdict, podsCure)
}

// talosStages are the conditions of a TalosControlPlane that tell more than its machines do.
var talosStages = []string{"MachinesCreated", "MachinesBootstrapped", "EtcdClusterHealthyCondition", "ControlPlaneComponentsHealthy"}

// withTalosEvidence adds what the provider has met at Talos's own API.
func (o Observed) withTalosEvidence(v Verdict) Verdict {
	if !spec.IsTalos(&o.Revision.Cluster) || o.ControlPlane == nil {
		return v
	}
	for _, stage := range talosStages {
		found := conditionOf(o.ControlPlane.Status.Conditions, stage)
		if found.Status != metav1.ConditionFalse {
			continue
		}
		v.Evidence = append(slices.Clip(v.Evidence), "Talos's provider says: "+say(found))
		if stage == "MachinesBootstrapped" {
			v.Evidence = append(v.Evidence, "it starts etcd through port 50000 of a control-plane machine, which the manager has to reach")
		}
		break
	}
	return v
}
