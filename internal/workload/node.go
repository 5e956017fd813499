package workload

import (
	"context"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// These annotations list what Slipway has put on a node, so that it takes away nothing else.
const (
	ownLabels = "slipway.dev/labels"
	ownTaints = "slipway.dev/taints"
)

// MarkNode gives a node some labels and taints in place of those it was last given.
func MarkNode(ctx context.Context, to client.Writer, node *corev1.Node, labels map[string]string, taints []corev1.Taint) error {
	marked := node.DeepCopy()
	for key := range strings.SplitSeq(node.Annotations[ownLabels], ",") {
		delete(marked.Labels, key)
	}
	for key, value := range labels {
		metav1.SetMetaDataLabel(&marked.ObjectMeta, key, value)
	}
	remember(marked, ownLabels, slices.Collect(maps.Keys(labels)))
	setTaints(marked, taints)

	if equality.Semantic.DeepEqual(node, marked) {
		return nil
	}
	var options []client.MergeFromOption
	// A patch replaces the whole list, to which Kubernetes may just have added.
	if !equality.Semantic.DeepEqual(node.Spec.Taints, marked.Spec.Taints) {
		options = append(options, client.MergeFromWithOptimisticLock{})
	}
	return client.IgnoreNotFound(to.Patch(ctx, marked, client.MergeFromWithOptions(node, options...)))
}

func setTaints(node *corev1.Node, taints []corev1.Taint) {
	identity := func(taint corev1.Taint) string { return taint.Key + ":" + string(taint.Effect) }
	var wanted []string
	for _, taint := range taints {
		wanted = append(wanted, identity(taint))
		if i := slices.IndexFunc(node.Spec.Taints, func(other corev1.Taint) bool { return other.MatchTaint(&taint) }); i >= 0 {
			node.Spec.Taints[i].Value = taint.Value
		} else {
			node.Spec.Taints = append(node.Spec.Taints, taint)
		}
	}
	given := strings.Split(node.Annotations[ownTaints], ",")
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		return slices.Contains(given, identity(taint)) && !slices.Contains(wanted, identity(taint))
	})
	remember(node, ownTaints, wanted)
}

func remember(node *corev1.Node, annotation string, keys []string) {
	delete(node.Annotations, annotation)
	if slices.Sort(keys); len(keys) > 0 {
		metav1.SetMetaDataAnnotation(&node.ObjectMeta, annotation, strings.Join(keys, ","))
	}
}
