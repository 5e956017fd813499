package pods

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/internal/component"
)

// ordinaryWaits are the reasons for which a container waits that are no trouble.
var ordinaryWaits = []string{"ContainerCreating", "PodInitializing", "CrashLoopBackOff"}

// Observe implements component.Runner.
func (r *Runner) Observe() (component.Observation, error) {
	ctx, cancel := bounded()
	defer cancel()
	asked, err := r.roster(ctx)
	if err != nil {
		return component.Observation{}, err
	}
	wanted, strays, err := r.deployments(ctx, asked)
	if err != nil {
		return component.Observation{}, err
	}
	observed := component.Observation{Current: len(strays) == 0 && asked.withoutBuiltIn != r.BuiltIn}
	for _, id := range asked.releases {
		release, err := r.Load(id)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return component.Observation{}, err
		}
		observed.Current = observed.Current && (release == nil || len(wanted[id]) == countDeployments(release))
		for _, deployment := range wanted[id] {
			process, err := Describe(ctx, r.Client, &deployment)
			if err != nil {
				return component.Observation{}, err
			}
			process.Component = deployment.Labels[managerLabel]
			observed.Managers = append(observed.Managers, process)
		}
	}
	return observed, nil
}

// Describe sums up a Deployment's pods as one process, which serves if any of them does.
func Describe(ctx context.Context, from client.Reader, deployment *appsv1.Deployment) (component.Process, error) {
	process := component.Process{Manager: deployment.Name, Log: logOf(deployment)}
	for _, condition := range deployment.Status.Conditions {
		if condition.Type == appsv1.DeploymentReplicaFailure {
			process.Cause = condition.Message
		}
	}
	pods, err := podsOf(ctx, from, deployment)
	for i := range pods {
		if pods[i].DeletionTimestamp == nil {
			note(&process, &pods[i].Status)
		}
	}
	return process, err
}

func logOf(deployment *appsv1.Deployment) string {
	return fmt.Sprintf(`"kubectl logs -n %s deployment/%s"`, deployment.Namespace, deployment.Name)
}

func note(process *component.Process, pod *corev1.PodStatus) {
	for _, condition := range pod.Conditions {
		if condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue {
			process.Uptime = max(process.Uptime, time.Since(condition.LastTransitionTime.Time), 1)
		} else if condition.Reason == corev1.PodReasonUnschedulable {
			process.Cause = condition.Message
		}
	}
	for _, container := range slices.Concat(pod.InitContainerStatuses, pod.ContainerStatuses) {
		process.Deaths = max(process.Deaths, int(container.RestartCount))
		if waiting := container.State.Waiting; waiting != nil && !slices.Contains(ordinaryWaits, waiting.Reason) {
			process.Cause = waiting.Reason + ": " + waiting.Message
		} else if ended := container.LastTerminationState.Terminated; ended != nil {
			process.Cause = lastWords(ended)
		}
	}
}

func lastWords(ended *corev1.ContainerStateTerminated) string {
	if message := strings.TrimSpace(ended.Message); message != "" {
		return message[strings.LastIndex(message, "\n")+1:]
	}
	return fmt.Sprintf("%s, with exit code %d", ended.Reason, ended.ExitCode)
}

// podsOf leaves out those that have ended for good, such as evicted ones.
func podsOf(ctx context.Context, from client.Reader, deployment *appsv1.Deployment) ([]corev1.Pod, error) {
	selector, err := metav1.LabelSelectorAsSelector(deployment.Spec.Selector)
	if err != nil {
		return nil, err
	}
	var pods corev1.PodList
	if err := from.List(ctx, &pods, client.InNamespace(deployment.Namespace), client.MatchingLabelsSelector{Selector: selector}); err != nil {
		return nil, fmt.Errorf("listing the pods of %s: %w", deployment.Name, err)
	}
	return slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool {
		return pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
	}), nil
}

// Components names those that a manager has installed in a cluster.
func Components(ctx context.Context, c client.Client) (names []string, _ error) {
	_, all, err := (&Runner{Client: c}).deployments(ctx, roster{})
	for _, deployment := range all {
		names = append(names, deployment.Labels[managerLabel])
	}
	slices.Sort(names)
	return slices.Compact(names), err
}
