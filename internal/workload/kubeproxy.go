package workload

import (
	"context"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

var kubeProxy = v1.ObjectRef{Kind: "DaemonSet", Namespace: metav1.NamespaceSystem, Name: "kube-proxy"}

// KubeProxyLag says why kube-proxy does not yet run a Kubernetes version on
// every node. It is empty once it does, and in a cluster where none runs.
func KubeProxyLag(ctx context.Context, cluster client.Reader, version string) (string, error) {
	var set appsv1.DaemonSet
	if err := cluster.Get(ctx, client.ObjectKey{Namespace: kubeProxy.Namespace, Name: kubeProxy.Name}, &set); err != nil {
		return "", client.IgnoreNotFound(err)
	}
	hasVersion := slices.ContainsFunc(set.Spec.Template.Spec.Containers, func(container corev1.Container) bool {
		image, _, _ := strings.Cut(container.Image, "@")
		return strings.HasSuffix(image, ":v"+version)
	})
	switch rollout := daemonSetRollout(kubeProxy, &set); {
	case rollout.Desired == 0:
		return "", nil
	case !hasVersion:
		return "Cluster API has yet to give kube-proxy the image of " + version, nil
	case !rollout.IsDone():
		return rollout.Explain(ctx, cluster), nil
	}
	return "", nil
}
