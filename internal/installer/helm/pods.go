package helm

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/egress"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const (
	trustVolume = "slipway-trust"
	trustFolder = "/etc/slipway/trust"
)

// fields are those of a pod or container. A Go type would drop what a newer Kubernetes has.
type fields = map[string]any

// podPaths says where each kind has its pod.
var podPaths = map[string][]string{
	"Pod":                   {"spec"},
	"ReplicationController": {"spec", "template", "spec"},
	"Deployment.apps":       {"spec", "template", "spec"},
	"DaemonSet.apps":        {"spec", "template", "spec"},
	"StatefulSet.apps":      {"spec", "template", "spec"},
	"ReplicaSet.apps":       {"spec", "template", "spec"},
	"Job.batch":             {"spec", "template", "spec"},
	"CronJob.batch":         {"spec", "jobTemplate", "spec", "template", "spec"},
}

// adaptPods gives every pod the Site's mirror, proxy and authorities, and the add-on's
// placement. Doing it here, and not through values, reaches every chart alike.
func (w *work) adaptPods(all objects) (objects, error) {
	trust := strings.TrimSpace(w.Addon.Pods.CABundle + "\n" + string(w.Secret.Authority))
	way := w.egress(all)
	var namespaces []string
	for _, object := range all {
		path, hasPod := podPaths[kindOf(object)]
		found, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
		pod, ok := found.(fields)
		if !hasPod || !ok {
			continue
		}
		w.adaptPod(pod, way, object, trust != "")
		if trust != "" && !slices.Contains(namespaces, w.namespaceOf(object)) {
			namespaces = append(namespaces, w.namespaceOf(object))
		}
		if err := w.adaptWorkload(object, trust); err != nil {
			return nil, fmt.Errorf("%s: %w", describe(object), err)
		}
	}
	for _, namespace := range namespaces {
		all = append(all, &unstructured.Unstructured{Object: generic(&corev1.ConfigMap{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: w.trustName()}, Data: map[string]string{"authorities.crt": trust + "\n"},
		})})
	}
	return all, nil
}

func (w *work) trustName() string { return w.Addon.Name + "-" + trustVolume }

func (w *work) adaptWorkload(object *unstructured.Unstructured, trust string) error {
	if !isWorkload(object) {
		return nil
	}
	if replicas, _, _ := unstructured.NestedInt64(object.Object, "spec", "replicas"); w.Addon.Pods.MaxReplicas > 0 && replicas > int64(w.Addon.Pods.MaxReplicas) {
		object.Object["spec"].(fields)["replicas"] = int64(w.Addon.Pods.MaxReplicas)
	}
	if trust+w.Secret.Credentials == "" {
		return nil
	}
	// Programs read both only when they start.
	sum := sha256.Sum256([]byte(trust + w.Secret.Credentials))
	metadata := []string{"spec", "template", "metadata", "annotations"}
	if annotations, found, _ := unstructured.NestedFieldNoCopy(object.Object, metadata...); found && annotations == nil {
		unstructured.RemoveNestedField(object.Object, metadata...)
	}
	return unstructured.SetNestedField(object.Object, hex.EncodeToString(sum[:8]), append(metadata, "slipway.dev/settings")...)
}

// egress adds two exceptions that nodes have no use for. Pods call their own Services by short
// names, and others by full ones with a final dot, which the same domain without one does not match.
func (w *work) egress(all objects) egress.Settings {
	asked := w.Addon.Pods
	direct := slices.Clone(asked.NoProxy)
	for _, entry := range asked.NoProxy {
		if strings.HasPrefix(entry, ".") && !strings.HasSuffix(entry, ".") {
			direct = append(direct, entry+".")
		}
	}
	for _, object := range all {
		if kindOf(object) == "Service" {
			direct = append(direct, object.GetName(), object.GetName()+"."+w.namespaceOf(object))
		}
	}
	return egress.Settings{Mirror: asked.Mirror, Flat: asked.Flat, HTTPProxy: asked.HTTPProxy, HTTPSProxy: asked.HTTPSProxy, NoProxy: direct}
}

func (w *work) adaptPod(pod fields, way egress.Settings, owner *unstructured.Unstructured, trusts bool) {
	asked, variables, kind := w.Addon.Pods, way.Environment(), owner.GetKind()
	mirrored := func(image string) string {
		// Slipway never runs a chart's tests.
		if isTest := strings.HasPrefix(owner.GetAnnotations()["helm.sh/hook"], "test"); !isTest && hide(image, w.secrets) == image {
			w.result.Images = append(w.result.Images, image)
		}
		return way.Image(image)
	}
	if host, port, err := net.SplitHostPort(asked.APIServer); err == nil {
		variables = append(variables, corev1.EnvVar{Name: "KUBERNETES_SERVICE_HOST", Value: host}, corev1.EnvVar{Name: "KUBERNETES_SERVICE_PORT", Value: port})
		pod["dnsPolicy"] = string(corev1.DNSDefault)
	}
	if trusts {
		variables = append(variables, corev1.EnvVar{Name: "SSL_CERT_DIR", Value: trustFolder + ":/etc/ssl/certs:/etc/pki/tls/certs"})
		// It is optional for the hooks that run before it is made.
		add(pod, "volumes", &corev1.Volume{Name: trustVolume, VolumeSource: corev1.VolumeSource{
			ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: w.trustName()}, Optional: new(true)},
		}})
	}
	for _, container := range slices.Concat(listOf(pod, "initContainers"), listOf(pod, "containers")) {
		if image, _ := container["image"].(string); image != "" {
			container["image"] = mirrored(image)
		}
		own := listOf(container, "env")
		for _, variable := range variables {
			if !slices.ContainsFunc(own, func(other fields) bool { return strings.EqualFold(fmt.Sprint(other["name"]), variable.Name) }) {
				add(container, "env", &variable)
			}
		}
		if trusts {
			add(container, "volumeMounts", &corev1.VolumeMount{Name: trustVolume, MountPath: trustFolder, ReadOnly: true})
		}
	}
	for _, volume := range listOf(pod, "volumes") {
		source, _ := volume["image"].(fields)
		if image, _ := source["reference"].(string); image != "" {
			source["reference"] = mirrored(image)
		}
	}
	for _, toleration := range tolerationsFor(asked.Placement, kind) {
		add(pod, "tolerations", &toleration)
	}
	if asked.OnWorkers {
		dropControlPlaneWish(pod)
	}
}

// dropControlPlaneWish lets a pod that insists on a control-plane node run on any.
func dropControlPlaneWish(pod fields) {
	unstructured.RemoveNestedField(pod, "nodeSelector", spec.ControlPlaneRole)
	path := []string{"affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"}
	found, _, _ := unstructured.NestedFieldNoCopy(pod, path...)
	required, _ := found.(fields)
	for _, term := range listOf(required, "nodeSelectorTerms") {
		if slices.ContainsFunc(listOf(term, "matchExpressions"), func(wish fields) bool {
			return wish["key"] == spec.ControlPlaneRole && (wish["operator"] == string(corev1.NodeSelectorOpExists) || wish["operator"] == string(corev1.NodeSelectorOpIn))
		}) {
			unstructured.RemoveNestedField(pod, path...)
		}
	}
}

func tolerationsFor(placement v1.Placement, kind string) (tolerations []corev1.Toleration) {
	taints := []string{spec.ControlPlaneRole}
	switch {
	case placement == "":
		return nil
	case kind == "DaemonSet":
		return []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	case placement == v1.PlaceEarly:
		taints = append(taints, corev1.TaintNodeNotReady, "node.cloudprovider.kubernetes.io/uninitialized", clusterv1.NodeUninitializedTaint.Key)
	}
	for _, key := range taints {
		tolerations = append(tolerations, corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule})
	}
	return tolerations
}

func listOf(in fields, key string) (items []fields) {
	list, _ := in[key].([]any)
	for _, item := range list {
		if item, ok := item.(fields); ok {
			items = append(items, item)
		}
	}
	return items
}

func add(to fields, key string, item any) {
	list, _ := to[key].([]any)
	to[key] = append(list, generic(item))
}

// generic takes a pointer to one of Kubernetes' types, which all convert.
func generic(typed any) fields {
	converted, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	return converted
}
