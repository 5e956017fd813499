// Package render turns a cluster's revision into plain Cluster API objects.
// It is a pure function of its arguments.
package render

import (
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
)

// Revision numbers the rules of this package and of every site's Render. A
// change that alters an existing cluster's output needs a new number, and must
// keep the old output for clusters that recorded the old one.
const Revision = 1

// The kinds of Cluster API's own that are rendered.
var (
	ClusterKind           = clusterv1.GroupVersion.WithKind("Cluster")
	DeploymentKind        = clusterv1.GroupVersion.WithKind("MachineDeployment")
	ControlPlaneKind      = controlplanev1.GroupVersion.WithKind("KubeadmControlPlane")
	BootstrapTemplateKind = bootstrapv1.GroupVersion.WithKind("KubeadmConfigTemplate")
)

// Cluster renders a cluster's objects, each after those it refers to.
func Cluster(key types.NamespacedName, revision *v1.ClusterRevisionSpec, provider site.Provider) []*unstructured.Unstructured {
	r := renderer{key: key, revision: revision, infrastructure: provider.Render(revision)}
	infrastructure := r.add(r.infrastructure.Cluster.Kind, key.Name, r.infrastructure.Cluster.Spec)
	controlPlane := r.controlPlane()
	for _, group := range revision.Cluster.NodeGroups {
		r.nodeGroup(group)
	}
	network := revision.Cluster.Network
	r.add(ClusterKind, key.Name, clusterv1.ClusterSpec{
		ClusterNetwork: clusterv1.ClusterNetwork{
			Pods:          clusterv1.NetworkRanges{CIDRBlocks: []string{network.Pods}},
			Services:      clusterv1.NetworkRanges{CIDRBlocks: []string{network.Services}},
			ServiceDomain: network.Domain,
		},
		InfrastructureRef: infrastructure,
		ControlPlaneRef:   controlPlane,
	})
	return r.objects
}

type renderer struct {
	key            types.NamespacedName
	revision       *v1.ClusterRevisionSpec
	infrastructure site.Infrastructure
	objects        []*unstructured.Unstructured
}

func (r *renderer) controlPlane() clusterv1.ContractVersionedObjectReference {
	asked := r.revision.Cluster.ControlPlane
	machines := r.template(r.infrastructure.MachineTemplateKind, names.ControlPlane, r.infrastructure.MachineSpec(asked.Size))
	return r.add(ControlPlaneKind, names.Group(r.key.Name, names.ControlPlane), controlplanev1.KubeadmControlPlaneSpec{
		Replicas:      asked.Replicas,
		Version:       r.version(),
		MachineNaming: controlplanev1.MachineNamingSpec{Template: names.NodePattern(r.key.Name, names.ControlPlaneInNode)},
		MachineTemplate: controlplanev1.KubeadmControlPlaneMachineTemplate{
			Spec: controlplanev1.KubeadmControlPlaneMachineTemplateSpec{InfrastructureRef: machines},
		},
		KubeadmConfigSpec: bootstrapv1.KubeadmConfigSpec{
			InitConfiguration:  bootstrapv1.InitConfiguration{NodeRegistration: r.infrastructure.Registration},
			JoinConfiguration:  bootstrapv1.JoinConfiguration{NodeRegistration: r.infrastructure.Registration},
			Files:              r.infrastructure.ControlPlaneFiles,
			PreKubeadmCommands: r.infrastructure.ControlPlaneCommands,
		},
	})
}

func (r *renderer) nodeGroup(group v1.NodeGroup) {
	machines := r.template(r.infrastructure.MachineTemplateKind, group.Name, r.infrastructure.MachineSpec(group.Size))
	bootstrap := r.template(BootstrapTemplateKind, group.Name, bootstrapv1.KubeadmConfigSpec{
		JoinConfiguration: bootstrapv1.JoinConfiguration{NodeRegistration: r.infrastructure.Registration},
	})
	name := names.Group(r.key.Name, group.Name)
	labels := map[string]string{
		clusterv1.ClusterNameLabel:           r.key.Name,
		clusterv1.MachineDeploymentNameLabel: name,
		v1.LabelNodeGroup:                    group.Name,
	}
	r.add(DeploymentKind, name, clusterv1.MachineDeploymentSpec{
		ClusterName:   r.key.Name,
		Replicas:      group.Replicas,
		MachineNaming: clusterv1.MachineNamingSpec{Template: names.NodePattern(r.key.Name, group.Name)},
		Selector:      metav1.LabelSelector{MatchLabels: labels},
		Template: clusterv1.MachineTemplateSpec{
			ObjectMeta: clusterv1.ObjectMeta{Labels: labels},
			Spec: clusterv1.MachineSpec{
				ClusterName:       r.key.Name,
				Version:           r.version(),
				Bootstrap:         clusterv1.Bootstrap{ConfigRef: bootstrap},
				InfrastructureRef: machines,
			},
		},
	})
}

// version always comes from the image, so that the two cannot disagree.
func (r *renderer) version() string { return "v" + r.revision.Image.Version }

// template adds an immutable template, named by a hash of its content.
func (r *renderer) template(kind schema.GroupVersionKind, group string, machine any) clusterv1.ContractVersionedObjectReference {
	var spec struct {
		Template struct {
			Spec any `json:"spec"`
		} `json:"template"`
	}
	spec.Template.Spec = machine
	// The hash is of sorted keys, so that reordering a struct replaces no machine.
	return r.add(kind, names.Template(r.key.Name, group, encode(object(kind, metav1.ObjectMeta{}, spec).Object["spec"])), spec)
}

func (r *renderer) add(kind schema.GroupVersionKind, name string, spec any) clusterv1.ContractVersionedObjectReference {
	r.objects = append(r.objects, object(kind, metav1.ObjectMeta{
		Namespace: r.key.Namespace,
		Name:      name,
		Labels:    map[string]string{clusterv1.ClusterNameLabel: r.key.Name, v1.LabelClusterID: r.revision.ID},
	}, spec))
	return clusterv1.ContractVersionedObjectReference{APIGroup: kind.Group, Kind: kind.Kind, Name: name}
}

func object(kind schema.GroupVersionKind, metadata metav1.ObjectMeta, spec any) *unstructured.Unstructured {
	typed := struct {
		metav1.TypeMeta `json:",inline"`
		Metadata        metav1.ObjectMeta `json:"metadata"`
		Spec            any               `json:"spec"`
	}{Metadata: metadata, Spec: spec}
	typed.SetGroupVersionKind(kind)

	result := &unstructured.Unstructured{}
	if err := result.UnmarshalJSON(encode(typed)); err != nil {
		panic(fmt.Sprintf("render: %s is not an object: %v", kind, err))
	}
	return result
}

// encode panics on failure, which only a wrong Go type can cause.
func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("render: cannot encode %T: %v", value, err))
	}
	return data
}
