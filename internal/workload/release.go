package workload

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Holdings is what a cluster still has at its site, each described by its ID there.
type Holdings struct {
	// Going is being released, and Kept is not.
	Going, Kept []string
}

// Release has a cluster give back its load balancers and, if asked, its volumes.
// Only its own controllers can do that, so it has to happen while they run.
func Release(ctx context.Context, cluster client.Client, volumes bool) (h Holdings, err error) {
	err = each(ctx, cluster, &corev1.ServiceList{}, func(service *corev1.Service) error {
		if service.Spec.Type != corev1.ServiceTypeLoadBalancer {
			return nil
		}
		// One without a finalizer has no controller to wait for.
		if len(service.Finalizers) > 0 {
			h.Going = append(h.Going, describeService(service))
		}
		return remove(ctx, cluster, service)
	})
	if err == nil && volumes {
		err = releaseClaims(ctx, cluster)
	}
	if err != nil {
		return h, err
	}
	err = each(ctx, cluster, &corev1.PersistentVolumeList{}, func(volume *corev1.PersistentVolume) error {
		switch source := volume.Spec.PersistentVolumeSource; {
		case source.HostPath != nil || source.Local != nil:
			// It goes with its machine.
		case volumes && volume.Spec.ClaimRef != nil && volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete:
			h.Going = append(h.Going, describeVolume(volume))
		default:
			h.Kept = append(h.Kept, describeVolume(volume))
		}
		return nil
	})
	return h, err
}

// releaseClaims also deletes what would make a claim anew, and the pods that keep one in use.
func releaseClaims(ctx context.Context, cluster client.Client) error {
	err := each(ctx, cluster, &appsv1.StatefulSetList{}, func(set *appsv1.StatefulSet) error {
		if len(set.Spec.VolumeClaimTemplates) == 0 {
			return nil
		}
		return remove(ctx, cluster, set)
	})
	if err != nil && !meta.IsNoMatchError(err) {
		return err
	}
	err = each(ctx, cluster, &corev1.PersistentVolumeClaimList{}, func(claim *corev1.PersistentVolumeClaim) error { return remove(ctx, cluster, claim) })
	if err != nil {
		return err
	}
	return each(ctx, cluster, &corev1.PodList{}, func(pod *corev1.Pod) error {
		// A pod that has no node holds no claim, and its owner would only make another.
		if pod.Spec.NodeName == "" || !slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil || v.Ephemeral != nil }) {
			return nil
		}
		return remove(ctx, cluster, pod)
	})
}

func remove(ctx context.Context, from client.Writer, object client.Object) error {
	if object.GetDeletionTimestamp() != nil {
		return nil
	}
	return client.IgnoreNotFound(from.Delete(ctx, object))
}

func describeService(service *corev1.Service) string {
	text := fmt.Sprintf("load balancer of Service %s/%s", service.Namespace, service.Name)
	if ingress := service.Status.LoadBalancer.Ingress; len(ingress) > 0 {
		text += " at " + cmp.Or(ingress[0].IP, ingress[0].Hostname)
	}
	return text
}

func describeVolume(volume *corev1.PersistentVolume) string {
	text := "volume " + volume.Name
	if csi := volume.Spec.CSI; csi != nil {
		text = fmt.Sprintf("volume %s of %s", csi.VolumeHandle, csi.Driver)
	}
	if claim := volume.Spec.ClaimRef; claim != nil {
		text += fmt.Sprintf(" (claim %s/%s)", claim.Namespace, claim.Name)
	}
	return text
}
