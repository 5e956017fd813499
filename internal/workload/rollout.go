package workload

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// Rollout is how far a Deployment, DaemonSet or StatefulSet has come.
type Rollout struct {
	Ref                v1.ObjectRef
	Desired, Available int32
	// Current is true once every pod is of the latest template.
	Current  bool
	selector *metav1.LabelSelector
}

// IsDone reports whether all its pods are current and available.
func (r Rollout) IsDone() bool { return r.Current && r.Available >= r.Desired }

// IsDown reports whether it should have pods, and none is available.
func (r Rollout) IsDown() bool { return r.Desired > 0 && r.Available == 0 }

// ReadRollout looks at a workload. One that is gone gives the API server's error.
func ReadRollout(ctx context.Context, cluster client.Reader, ref v1.ObjectRef) (Rollout, error) {
	key := client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}
	switch ref.Kind {
	case "Deployment":
		var d appsv1.Deployment
		err := cluster.Get(ctx, key, &d)
		desired := ptr.Deref(d.Spec.Replicas, 1)
		current := d.Status.ObservedGeneration >= d.Generation && d.Status.UpdatedReplicas >= desired && d.Status.Replicas <= d.Status.UpdatedReplicas
		return Rollout{ref, desired, d.Status.AvailableReplicas, current, d.Spec.Selector}, err
	case "DaemonSet":
		var d appsv1.DaemonSet
		err := cluster.Get(ctx, key, &d)
		return daemonSetRollout(ref, &d), err
	}
	var s appsv1.StatefulSet
	err := cluster.Get(ctx, key, &s)
	desired, strategy := ptr.Deref(s.Spec.Replicas, 1), s.Spec.UpdateStrategy
	byHand := strategy.Type == appsv1.OnDeleteStatefulSetStrategyType || strategy.RollingUpdate != nil && ptr.Deref(strategy.RollingUpdate.Partition, 0) > 0
	current := s.Status.ObservedGeneration >= s.Generation && (byHand || s.Status.UpdatedReplicas >= desired)
	return Rollout{ref, desired, s.Status.AvailableReplicas, current, s.Spec.Selector}, err
}

func daemonSetRollout(ref v1.ObjectRef, d *appsv1.DaemonSet) Rollout {
	desired, byHand := d.Status.DesiredNumberScheduled, d.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType
	current := d.Status.ObservedGeneration >= d.Generation && (byHand || d.Status.UpdatedNumberScheduled >= desired)
	return Rollout{ref, desired, d.Status.NumberAvailable, current, d.Spec.Selector}
}

// Explain says what the rollout waits for, with the trouble of its first pod that has any.
func (r Rollout) Explain(ctx context.Context, cluster client.Reader) string {
	line := fmt.Sprintf("%s %s/%s has %d of %s available", r.Ref.Kind, r.Ref.Namespace, r.Ref.Name, r.Available, finding.Count(r.Desired, "pod"))
	if r.Available >= r.Desired {
		line = fmt.Sprintf("%s %s/%s is rolling out", r.Ref.Kind, r.Ref.Namespace, r.Ref.Name)
	}
	var pods corev1.PodList
	selector, err := metav1.LabelSelectorAsSelector(r.selector)
	if err != nil || cluster.List(ctx, &pods, client.InNamespace(r.Ref.Namespace), client.MatchingLabelsSelector{Selector: selector}, client.Limit(500)) != nil {
		return line
	}
	for _, pod := range pods.Items {
		if trouble := troubleOf(&pod); trouble != "" {
			return fmt.Sprintf("%s: pod %s %s", line, pod.Name, trouble)
		}
	}
	return line
}

// troubleOf words each trouble in one way, although a kubelet goes back and forth between two reasons for it.
func troubleOf(pod *corev1.Pod) string {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable {
			return "fits no node: " + condition.Message
		}
	}
	for _, container := range append(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses...) {
		waiting := ptr.Deref(container.State.Waiting, corev1.ContainerStateWaiting{})
		switch last := container.LastTerminationState.Terminated; {
		case waiting.Reason == "ErrImagePull", waiting.Reason == "ImagePullBackOff", waiting.Reason == "ErrImageNeverPull":
			return "cannot pull " + container.Image
		case last != nil && last.ExitCode != 0 && !container.Ready:
			return fmt.Sprintf("keeps failing: container %s exits with %d", container.Name, last.ExitCode)
		case waiting.Message != "":
			return "cannot start: " + waiting.Message
		}
	}
	return ""
}
