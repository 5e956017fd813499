package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// ClusterPlan asks the manager what applying some documents would do. The
// manager answers because it, not the caller, can reach the site. A plan
// changes nothing, and is deleted ten minutes after it was made.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type ClusterPlan struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec holds the question.
	Spec ClusterPlanSpec `json:"spec"`
	// Status holds the answer, once observedGeneration equals the generation.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status ClusterPlanStatus `json:"status,omitzero"`
}

// ClusterPlanSpec holds the documents to judge.
type ClusterPlanSpec struct {
	// Documents are a Stack, Sites, NodeImages, and the ClusterTemplates and ManagedClusters
	// of the plan's own namespace. They are judged together, on top of what the manager holds.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=2000
	Documents []runtime.RawExtension `json:"documents"`

	// Components asks for offers of a Stack that has these too. Each has a
	// version, a minor, or "" for the newest that fits.
	// +optional
	// +kubebuilder:validation:MaxProperties=100
	Components map[string]string `json:"components,omitempty"`
}

// ClusterPlanStatus is the manager's answer.
type ClusterPlanStatus struct {
	Status `json:",inline"`

	// Findings lists every error and warning.
	// +optional
	// +listType=atomic
	Findings []Finding `json:"findings,omitempty"`

	// Changes lists what would be done to machines, cluster by cluster and in order.
	// +optional
	// +listType=atomic
	Changes []MachineChange `json:"changes,omitempty"`

	// Clusters sums up each cluster that would change.
	// +optional
	// +listType=atomic
	Clusters []PlanSummary `json:"clusters,omitempty"`

	// Edits lists the documents that are new, or whose spec differs from the stored one.
	// +optional
	// +listType=atomic
	Edits []ObjectRef `json:"edits,omitempty"`

	// Stack says what would become of Cluster API and the providers.
	// +optional
	Stack *StackPlan `json:"stack,omitempty"`

	// Simulated is true when no machine would be real.
	// +optional
	Simulated bool `json:"simulated,omitempty"`
}

// PlanSummary sums up a change to one cluster.
type PlanSummary struct {
	// Cluster is the ManagedCluster's name.
	Cluster string `json:"cluster"`
	// ID identifies this change to these machines. "slipway approve" takes it.
	ID string `json:"id"`
	// NeedsApproval is true when the manager would hold the change.
	// +optional
	NeedsApproval bool `json:"needsApproval,omitempty"`
	// PeakMachines is the most machines that exist at once during the change.
	PeakMachines int32 `json:"peakMachines"`
	// PeakAddresses counts one address for each of those, and the API endpoint's.
	PeakAddresses int32 `json:"peakAddresses"`
	// Patches describes each patch that is in force after the change.
	// +optional
	// +listType=atomic
	Patches []string `json:"patches,omitempty"`
	// Addons lists what would be done to add-ons.
	// +optional
	// +listType=atomic
	Addons []AddonChange `json:"addons,omitempty"`
}

// MachineChange is a change to the machines of a control plane or node group.
type MachineChange struct {
	// Cluster is the ManagedCluster's name.
	Cluster string `json:"cluster"`
	// Group is the node group's name, or "control-plane".
	Group string `json:"group"`
	// Step counts from 1. A cluster's changes with one number run together, once
	// those before are done.
	// +optional
	Step int32 `json:"step,omitempty"`
	// Add is the number of machines that would be made.
	// +optional
	Add int32 `json:"add,omitempty"`
	// Remove is the number of machines that would be drained and deleted.
	// +optional
	Remove int32 `json:"remove,omitempty"`
	// Replace is the number of machines that would each give way to a new one.
	// +optional
	Replace int32 `json:"replace,omitempty"`
	// Pods is the number that a hosted control plane would be brought to, in place of any that it has.
	// +optional
	Pods int32 `json:"pods,omitempty"`
	// Removed names the machines that Remove counts.
	// +optional
	// +listType=atomic
	Removed []string `json:"removed,omitempty"`
	// Replaced names the machines that Replace counts, but for those that an
	// earlier step has yet to make.
	// +optional
	// +listType=atomic
	Replaced []string `json:"replaced,omitempty"`
	// Version is the Kubernetes version of the machines that would be made.
	// +optional
	Version string `json:"version,omitempty"`
	// Image is their NodeImage.
	// +optional
	Image string `json:"image,omitempty"`
	// Causes lists the fields that bring the change about.
	// +optional
	// +listType=atomic
	Causes []Cause `json:"causes,omitempty"`
}

// Cause is one reason for a change to machines.
type Cause struct {
	// Field is a path such as spec.nodeGroups[0].size.memory. It is empty where no field is the reason.
	// +optional
	Field string `json:"field,omitempty"`
	// Change says what happened, as in "4Gi to 8Gi".
	Change string `json:"change"`
}

// Severity says whether a finding stops a change.
// +kubebuilder:validation:Enum=error;warning
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
)

// Finding is one mistake or doubt, with its cure.
type Finding struct {
	// Severity is error, which refuses the change, or warning.
	Severity Severity `json:"severity"`
	// File is the file that the document came from, where there is one.
	// +optional
	File string `json:"file,omitempty"`
	// Line is the line in that file.
	// +optional
	Line int32 `json:"line,omitempty"`
	// Object is the document that the finding is about.
	// +optional
	Object ObjectRef `json:"object,omitzero"`
	// Field is a path such as spec.nodeGroups[0].size.memory.
	// +optional
	Field string `json:"field,omitempty"`
	// Problem says what is wrong.
	Problem string `json:"problem"`
	// Cure says what to do.
	Cure string `json:"cure"`
}

// ObjectRef names one of Slipway's objects.
type ObjectRef struct {
	// Kind is the object's kind.
	Kind string `json:"kind"`
	// Namespace is empty for cluster-scoped kinds.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// Name is the object's name.
	Name string `json:"name"`
}

// ClusterPlanList is a list of ClusterPlans.
//
// +kubebuilder:object:root=true
type ClusterPlanList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []ClusterPlan `json:"items"`
}
