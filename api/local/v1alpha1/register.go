// Package v1alpha1 holds the kinds of the local infrastructure provider. They
// follow Cluster API's v1beta2 provider contract. Slipway renders them; users
// do not write them.
//
// +kubebuilder:object:generate=true
// +groupName=infrastructure.cluster.x-k8s.io
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is shared with every other infrastructure provider. An alpha
// version never becomes the group's preferred one, which some clients assume
// that all of the group's kinds serve.
var GroupVersion = schema.GroupVersion{Group: "infrastructure.cluster.x-k8s.io", Version: "v1alpha1"}

// AddToScheme registers the kinds of this package.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&LocalCluster{}, &LocalClusterList{},
		&LocalMachine{}, &LocalMachineList{},
		&LocalMachineTemplate{}, &LocalMachineTemplateList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// Initialization tells Cluster API that first provisioning is over.
type Initialization struct {
	// Provisioned turns true once and stays true.
	// +optional
	Provisioned *bool `json:"provisioned,omitempty"`
}
