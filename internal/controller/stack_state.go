package controller

import (
	"context"
	"fmt"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/buildinfo"
	"github.com/slipway-k8s/slipway/internal/stack"
)

var (
	operatorAPI = schema.GroupVersion{Group: "operator.cluster.x-k8s.io", Version: "v1alpha2"}
	// builtInClusterAPI is read once, since that parses the binary's list of modules.
	builtInClusterAPI = sync.OnceValue(func() string { return buildinfo.Read().ClusterAPI })
)

// stackState reads what the manager runs. Only for a change of that does it read all that bears on one.
func (b base) stackState(ctx context.Context, from client.Reader, forChange bool) (stack.State, error) {
	stored, err := find[v1.Stack](ctx, from, client.ObjectKey{Name: v1.StackName})
	host := b.runner.Host()
	state := stack.State{Stored: stored, BuiltIn: builtInClusterAPI(), Simulated: b.simulated, Pods: host.Pods, Adopted: host.Adopted}
	if err != nil || !forChange {
		return state, err
	}
	var revisions v1.ClusterRevisionList
	if err := from.List(ctx, &revisions); err != nil {
		return state, fmt.Errorf("listing ClusterRevisions: %w", err)
	}
	clusters, err := b.clusters(ctx, from)
	if err != nil {
		return state, err
	}
	// One that Slipway did not make has as much to lose.
	state.Clusters, state.Uses = map[string]string{}, map[string][]string{}
	for i := range clusters {
		state.Clusters[client.ObjectKeyFromObject(&clusters[i]).String()] = ""
	}
	for i := range revisions.Items {
		key := client.ObjectKeyFromObject(&revisions.Items[i]).String()
		state.Clusters[key], state.Uses[key] = revisions.Items[i].Spec.Image.Version, stack.Uses(&revisions.Items[i].Spec.Cluster)
		if revisions.Items[i].HostsManager {
			state.Host = revisions.Items[i].Spec.Image.Version
		}
	}
	state.Operated, err = b.operated(ctx)
	return state, err
}

// operated lists the components for which cluster-api-operator has an object.
func (b base) operated(ctx context.Context) (components []string, _ error) {
	// Its CRDs come together. Asking for a kind that does not exist would repeat all discovery.
	crd := &metav1.PartialObjectMetadata{}
	crd.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
	if err := b.live.Get(ctx, client.ObjectKey{Name: "coreproviders." + operatorAPI.Group}, crd); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	for _, kind := range stack.Types {
		var objects metav1.PartialObjectMetadataList
		objects.SetGroupVersionKind(operatorAPI.WithKind(string(kind) + "List"))
		if err := b.live.List(ctx, &objects); err != nil && !meta.IsNoMatchError(err) && !apierrors.IsNotFound(err) {
			return nil, fmt.Errorf("listing cluster-api-operator's %ss: %w", kind, err)
		}
		for _, object := range objects.Items {
			if name := stack.ComponentOf(object.Name, kind); name != "" && !slices.Contains(components, name) {
				components = append(components, name)
			}
		}
	}
	return components, nil
}
