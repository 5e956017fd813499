// Package v1alpha1 holds the kind through which faults are injected into
// simulated clusters. Only a simulated plane serves it.
//
// +kubebuilder:object:generate=true
// +groupName=simulator.slipway.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the group and version of this package's kinds.
var GroupVersion = schema.GroupVersion{Group: "simulator.slipway.dev", Version: "v1alpha1"}

// AddToScheme registers the kinds of this package.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &FaultSet{}, &FaultSetList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
