// Package render turns a cluster's revision into plain Cluster API objects.
// It is a pure function of its arguments.
package render

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Revision numbers the rules of this package and of every site's Render. A
// change that alters an existing cluster's output needs a new number, and must
// keep the old output for clusters that recorded the old one.
//
// 2 adds healing, certificate renewal and an order of deletion.
// 3 adds the default add-ons, and turns profiling and weak ciphers off.
const Revision = 3

// Objects are rendered objects, each after those it refers to.
type Objects []*unstructured.Unstructured

// Owner returns the control plane or MachineDeployment among one group's objects.
func (o Objects) Owner() *unstructured.Unstructured {
	return o[slices.IndexFunc(o, func(object *unstructured.Unstructured) bool {
		return object.GroupVersionKind().Group == ControlPlaneKind.Group || object.GroupVersionKind() == DeploymentKind
	})]
}

// MachineSources returns all that machines are made from: the templates' names, and what their owners add.
func (o Objects) MachineSources() (sources []any) {
	for _, object := range o {
		if strings.HasSuffix(object.GetKind(), "Template") {
			sources = append(sources, object.GetName())
			continue
		}
		for _, path := range [][]string{{"spec", "version"}, {"spec", "template", "spec", "version"}, {"spec", "kubeadmConfigSpec"}, {"spec", "controlPlaneConfig"}} {
			if source, ok, _ := unstructured.NestedFieldNoCopy(object.Object, path...); ok {
				sources = append(sources, source)
			}
		}
	}
	return sources
}

// Renderer renders one cluster. Its methods fail only with a *PatchError.
type Renderer struct {
	Key      types.NamespacedName
	Revision *v1.ClusterRevisionSpec
	Provider site.Provider
	// Scaled is nil where nothing runs.
	Scaled spec.Scaled
}

// All renders the whole cluster as it is once no step of a rollout is left.
func (r Renderer) All() (Objects, error) {
	return r.Compose(r.Group)
}

// Compose renders the cluster's own objects around what it is given for each group.
func (r Renderer) Compose(objectsOf func(group string) (Objects, error)) (Objects, error) {
	b := r.builder("")
	infrastructure := b.add(b.infrastructure.Cluster.Kind, r.Key.Name, b.infrastructure.Cluster.Spec)
	if manager := b.infrastructure.ManagedBy; manager != "" {
		b.objects[0].SetAnnotations(map[string]string{clusterv1.ManagedByAnnotation: manager})
	}
	for _, object := range b.infrastructure.More {
		if b.add(object.Kind, object.Name, object.Spec); object.NamesCluster {
			// Its spec is an object, so this cannot fail.
			_ = unstructured.SetNestedField(b.objects[len(b.objects)-1].Object, r.Key.Name, "spec", "clusterName")
		}
	}
	groups := []string{names.ControlPlane}
	for _, group := range r.Revision.Cluster.NodeGroups {
		groups = append(groups, group.Name)
	}
	for _, group := range groups {
		objects, err := objectsOf(group)
		if err != nil {
			return nil, err
		}
		b.objects = append(b.objects, objects...)
	}
	network := r.Revision.Cluster.Network
	b.add(ClusterKind, r.Key.Name, clusterv1.ClusterSpec{
		ClusterNetwork: clusterv1.ClusterNetwork{
			Pods:          clusterv1.NetworkRanges{CIDRBlocks: []string{network.Pods}},
			Services:      clusterv1.NetworkRanges{CIDRBlocks: []string{network.Services}},
			ServiceDomain: network.Domain,
		},
		ControlPlaneEndpoint: b.infrastructure.Endpoint,
		InfrastructureRef:    infrastructure,
		ControlPlaneRef:      reference(ControlPlaneOf(r.Key.Name, &r.Revision.Cluster)),
	})
	return b.objects, b.err
}

// Group renders the control plane or one of the revision's node groups.
func (r Renderer) Group(group string) (Objects, error) {
	return r.builder(group).machines(nil)
}

// Step renders a group as a step of a rollout leaves it.
func (r Renderer) Step(step v1.RolloutStep) (Objects, error) {
	b := r.builder(step.Group)
	if step.Image != nil {
		b.boot(*step.Image)
	}
	return b.machines(&step.Replicas)
}

// builder gathers the objects of one group, or those of the cluster itself.
type builder struct {
	Renderer
	group          string
	image          v1.NodeImageSpec
	infrastructure site.Infrastructure
	objects        Objects
	err            error
}

func (r Renderer) builder(group string) *builder {
	b := &builder{Renderer: r, group: group}
	b.boot(r.Revision.ImageOf(group))
	return b
}

// boot sets the image, and with it the version, so that the two cannot disagree.
func (b *builder) boot(image v1.ChosenImage) {
	seen := *b.Revision
	seen.ImageName, seen.Image = image.Name, image.Spec
	b.image, b.infrastructure = image.Spec, b.Provider.Render(&seen)
}

// template adds an immutable template, named by a hash of its content and of a salt, if any.
func (b *builder) template(kind schema.GroupVersionKind, machine any, salt int32) clusterv1.ContractVersionedObjectReference {
	var spec struct {
		Template struct {
			Spec any `json:"spec"`
		} `json:"template"`
	}
	spec.Template.Spec = machine
	b.add(kind, "", spec)
	added := b.objects[len(b.objects)-1]
	// The hash is of sorted keys, so that reordering a struct replaces no machine.
	content := encode(added.Object["spec"])
	if salt != 0 {
		content = strconv.AppendInt(content, int64(salt), 10)
	}
	added.SetName(names.Template(b.Key.Name, b.group, content))
	return reference(kind, added.GetName())
}

func (b *builder) add(kind schema.GroupVersionKind, name string, spec any) clusterv1.ContractVersionedObjectReference {
	typed := struct {
		metav1.TypeMeta `json:",inline"`
		Metadata        metav1.ObjectMeta `json:"metadata"`
		Spec            any               `json:"spec,omitempty"`
	}{Spec: spec, Metadata: metav1.ObjectMeta{
		Namespace: b.Key.Namespace,
		Name:      name,
		Labels:    map[string]string{clusterv1.ClusterNameLabel: b.Key.Name, v1.LabelClusterID: b.Revision.ID},
	}}
	typed.SetGroupVersionKind(kind)

	result := &unstructured.Unstructured{}
	if err := result.UnmarshalJSON(b.patch(kind, encode(typed))); err != nil {
		panic(fmt.Sprintf("render: %s is not an object: %v", kind, err))
	}
	b.objects = append(b.objects, result)
	return reference(kind, name)
}

func reference(kind schema.GroupVersionKind, name string) clusterv1.ContractVersionedObjectReference {
	return clusterv1.ContractVersionedObjectReference{APIGroup: kind.Group, Kind: kind.Kind, Name: name}
}

// encode panics on failure, which only a wrong Go type can cause.
func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("render: cannot encode %T: %v", value, err))
	}
	return data
}
