package records

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	simv1 "github.com/slipway-k8s/slipway/api/simulator/v1alpha1"
	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// API is a manager's API server, with the kinds that it served when it was opened.
type API struct {
	rest  rest.Interface
	kinds map[schema.GroupKind]*kind
	// Simulated is true of a manager whose machines are not real.
	Simulated bool
}

type kind struct {
	resource   string
	namespaced bool
	// versions has the preferred one first.
	versions []string
}

// Open finds the kinds that hold records.
func Open(ctx context.Context, config *rest.Config) (*API, error) {
	server, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	provided, err := providersCRDs(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("listing the providers' kinds: %w", err)
	}
	groups, lists, err := server.ServerGroupsAndResources()
	// A host cluster's metrics API is often down, and is none of ours.
	if failed, ok := errors.AsType[*discovery.ErrGroupDiscoveryFailed](err); err != nil &&
		(!ok || slices.ContainsFunc(slices.Collect(maps.Keys(failed.Groups)), func(v schema.GroupVersion) bool { return isRecordGroup(v.Group) })) {
		return nil, fmt.Errorf("listing the manager's kinds: %w", err)
	}
	served := map[string][]metav1.APIResource{}
	for _, list := range lists {
		served[list.GroupVersion] = list.APIResources
	}
	api := &API{rest: server.RESTClient(), kinds: map[schema.GroupKind]*kind{}}
	for _, group := range groups {
		api.Simulated = api.Simulated || group.Name == simv1.GroupVersion.Group
		for _, version := range group.Versions {
			for _, resource := range served[version.GroupVersion] {
				name := schema.GroupKind{Group: group.Name, Kind: resource.Kind}
				if strings.Contains(resource.Name, "/") || !holdsRecords(name, provided.Has(resource.Name+"."+group.Name)) {
					continue
				}
				if api.kinds[name] == nil {
					api.kinds[name] = &kind{resource: resource.Name, namespaced: resource.Namespaced}
				}
				api.kinds[name].versions = append(api.kinds[name].versions, version.Version)
			}
		}
	}
	if api.kinds[Revision] == nil {
		return nil, fmt.Errorf("%s is not a Slipway manager, or is still starting", config.Host)
	}
	return api, nil
}

// providersCRDs finds those in groups of a provider's own, such as OpenStack's resource controller's.
func providersCRDs(ctx context.Context, config *rest.Config) (sets.Set[string], error) {
	client, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	crds, err := client.Resource(apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")).
		List(ctx, metav1.ListOptions{LabelSelector: clusterv1.ProviderNameLabel})
	if err != nil {
		return nil, err
	}
	names := sets.New[string]()
	for _, crd := range crds.Items {
		names.Insert(crd.Name)
	}
	return names, nil
}

func isRecordGroup(group string) bool {
	return group == v1.GroupVersion.Group || strings.HasSuffix("."+group, "."+clusterv1.GroupVersion.Group)
}

func holdsRecords(name schema.GroupKind, isProviders bool) bool {
	switch name {
	case Namespace, Secret, RoleBinding:
		return true
	// These are requests, and end with the manager that answered them.
	case own("ClusterPlan"), own(v1.KindClusterAccess), own(v1.KindTenantAccess):
		return false
	}
	// These say what runs in one manager, which is not true of the next.
	if name.Group == "clusterctl.cluster.x-k8s.io" || name.Group == "operator.cluster.x-k8s.io" {
		return false
	}
	return isProviders || isRecordGroup(name.Group)
}

// Serves reports whether the server would take an object as it is written.
func (a *API) Serves(o *Object) bool {
	kind := a.kinds[o.Ref().GroupKind]
	return kind != nil && slices.Contains(kind.versions, o.GroupVersionKind().Version)
}

func (a *API) at(request *rest.Request, of schema.GroupVersionKind, namespace string) *rest.Request {
	root := []string{"/apis", of.Group, of.Version}
	if of.Group == "" {
		root[0] = "/api"
	}
	var resource string
	if kind := a.kinds[of.GroupKind()]; kind != nil {
		resource = kind.resource
	}
	return request.AbsPath(root...).NamespaceIfScoped(namespace, namespace != "").Resource(resource).SetHeader("Accept", "application/json")
}

func (a *API) about(request *rest.Request, o *Object) *rest.Request {
	return a.at(request, o.GroupVersionKind(), o.Namespace).Name(o.Name)
}

func answer[T any](ctx context.Context, request *rest.Request) (*T, error) {
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return nil, err
	}
	data, _ := result.Raw()
	into := new(T)
	return into, json.Unmarshal(data, into)
}

// Get returns the stored twin of an object.
func (a *API) Get(ctx context.Context, o *Object) (*Object, error) {
	return answer[Object](ctx, a.about(a.rest.Get(), o))
}

// Create stores an object, and returns it as stored.
func (a *API) Create(ctx context.Context, o *Object) (*Object, error) {
	return write(ctx, a.at(a.rest.Post(), o.GroupVersionKind(), o.Namespace), o)
}

// Update replaces an object, and returns it as stored.
func (a *API) Update(ctx context.Context, o *Object) (*Object, error) {
	return write(ctx, a.about(a.rest.Put(), o), o)
}

func write(ctx context.Context, request *rest.Request, o *Object) (*Object, error) {
	data, err := o.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return answer[Object](ctx, request.Param("fieldManager", v1.RestoreFieldManager).SetHeader("Content-Type", "application/json").Body(data))
}

// PatchMetadata merges fields into an object's metadata. A nil value removes one.
func (a *API) PatchMetadata(ctx context.Context, o *Object, fields map[string]any) error {
	data, err := json.Marshal(map[string]any{"metadata": fields})
	if err != nil {
		return err
	}
	return a.about(a.rest.Patch(types.MergePatchType), o).Param("fieldManager", v1.RestoreFieldManager).Body(data).Do(ctx).Error()
}

// Delete asks for an object's deletion.
func (a *API) Delete(ctx context.Context, o *Object) error {
	return a.about(a.rest.Delete(), o).Do(ctx).Error()
}
