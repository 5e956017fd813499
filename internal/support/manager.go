package support

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/pager"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// maxPodLines bounds what is fetched of a container's log.
const maxPodLines = 10000

// requests live for minutes, and carry whole documents or credentials.
var requests = sets.New("ClusterPlan", v1.KindClusterAccess, v1.KindTenantAccess)

// gatherer reads one manager.
type gatherer struct {
	*Bundle
	typed   kubernetes.Interface
	untyped dynamic.Interface
	// namespaces are those that hold an object of ours. The cluster that a manager runs in has others.
	namespaces sets.Set[string]
}

// AddManager gathers a manager's objects and events, and the logs of its pods.
// It fails only if the manager does not answer at all.
func (b *Bundle) AddManager(ctx context.Context, config *rest.Config) (err error) {
	g := gatherer{Bundle: b, namespaces: sets.New(v1.CredentialsNamespace)}
	if g.typed, err = kubernetes.NewForConfig(config); err != nil {
		return err
	}
	if g.untyped, err = dynamic.NewForConfig(config); err != nil {
		return err
	}
	groups, err := g.typed.Discovery().ServerPreferredResources()
	if len(groups) == 0 && err != nil {
		return err
	}
	b.Miss("some kinds", err)
	for _, group := range groups {
		version, _ := schema.ParseGroupVersion(group.GroupVersion)
		for _, resource := range group.APIResources {
			if isOurs(version.Group) && !requests.Has(resource.Kind) {
				g.addObjects(ctx, version.WithResource(resource.Name), metav1.NamespaceAll, "")
			}
		}
	}
	g.addPods(ctx, v1.CredentialsNamespace, "")
	g.addPods(ctx, metav1.NamespaceAll, clusterv1.ProviderNameLabel)
	for _, namespace := range sets.List(g.namespaces) {
		g.addObjects(ctx, corev1.SchemeGroupVersion.WithResource("events"), namespace, "")
		g.addSecrets(ctx, namespace)
	}
	return ctx.Err()
}

// list returns what it could read.
func (g gatherer) list(ctx context.Context, resource schema.GroupVersionResource, namespace, selector string) (objects []*unstructured.Unstructured) {
	err := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return g.untyped.Resource(resource).Namespace(namespace).List(ctx, options)
	}).EachListItem(ctx, metav1.ListOptions{LabelSelector: selector}, func(item runtime.Object) error {
		objects = append(objects, item.(*unstructured.Unstructured))
		return nil
	})
	g.Miss(path.Join(namespace, resource.GroupResource().String()), err)
	return objects
}

func (g gatherer) addObjects(ctx context.Context, resource schema.GroupVersionResource, namespace, selector string) []*unstructured.Unstructured {
	objects := g.list(ctx, resource, namespace, selector)
	for _, object := range objects {
		if object.GetNamespace() != "" {
			g.namespaces.Insert(object.GetNamespace())
		}
		g.secrets.strip(object)
		g.append(path.Join("objects", object.GetNamespace(), resource.GroupResource().String()+".yaml"), object.Object)
	}
	return objects
}

func (g gatherer) append(file string, item any) {
	items, _ := g.data[file].([]any)
	g.data[file] = append(items, item)
}

// secretOutline is all that a bundle says of a Secret.
type secretOutline struct {
	Name    string            `json:"name"`
	Type    corev1.SecretType `json:"type"`
	Created metav1.Time       `json:"created"`
	Keys    []string          `json:"keys"`
}

func (g gatherer) addSecrets(ctx context.Context, namespace string) {
	for _, object := range g.list(ctx, corev1.SchemeGroupVersion.WithResource("secrets"), namespace, "") {
		var secret corev1.Secret
		if g.Miss("Secret "+object.GetName(), runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &secret)) {
			continue
		}
		g.append(path.Join("objects", namespace, "secrets.yaml"), secretOutline{secret.Name, secret.Type, secret.CreationTimestamp, slices.Sorted(maps.Keys(secret.Data))})
		// Cluster API's are full of names and addresses, and what is secret in them is known by its shape.
		if secret.Type != clusterv1.ClusterSecretType {
			for _, value := range secret.Data {
				g.secrets.addText(string(value))
			}
		}
	}
}

func (g gatherer) addPods(ctx context.Context, namespace, selector string) {
	for _, object := range g.addObjects(ctx, corev1.SchemeGroupVersion.WithResource("pods"), namespace, selector) {
		var pod corev1.Pod
		if g.Miss("pod "+object.GetName(), runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &pod)) {
			continue
		}
		for _, container := range pod.Status.ContainerStatuses {
			g.addPodLog(ctx, &pod, container.Name, false)
			if container.RestartCount > 0 {
				g.addPodLog(ctx, &pod, container.Name, true)
			}
		}
	}
}

func (g gatherer) addPodLog(ctx context.Context, pod *corev1.Pod, container string, previous bool) {
	name := strings.Join([]string{pod.Namespace, pod.Name, container}, "_")
	if previous {
		name += "_previous"
	}
	text, err := g.typed.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{Container: container, Previous: previous, TailLines: new(int64(maxPodLines))}).DoRaw(ctx)
	if !g.Miss("the log "+name, err) {
		g.texts["logs/"+name+".log"] = lastLines(string(text))
	}
}
