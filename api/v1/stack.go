package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// StackName is the name of a manager's one Stack.
const StackName = "default"

// Stack locks the versions of Cluster API, its providers and whatever else is
// pinned with them. The manager runs the providers that it names.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=slipway
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type Stack struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec holds the pins.
	Spec StackSpec `json:"spec"`
	// Status holds their reasons, and what runs.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status StackStatus `json:"status,omitzero"`
}

// StackSpec holds the pins.
type StackSpec struct {
	// Components has a pin for each name in the catalogue that is used.
	// Without cluster-api, the built-in one runs.
	// +optional
	Components map[string]StackComponent `json:"components,omitempty"`
}

// StackComponent is one pin.
type StackComponent struct {
	// Version is an exact release, such as v1.12.11.
	Version string `json:"version"`
	// Image replaces the image of a provider's manager. Ending in "/", it is the
	// repository under which each of the release's images keeps its name and tag.
	// +optional
	Image string `json:"image,omitempty"`
	// Manifest replaces where a provider's release comes from: a folder on the
	// manager's host, or the URL of a components file as clusterctl takes it.
	// +optional
	Manifest string `json:"manifest,omitempty"`
	// Variables fill the ${NAME} places in the release's manifest.
	// +optional
	Variables map[string]string `json:"variables,omitempty"`
}

// StackStatus explains the pins.
type StackStatus struct {
	Status `json:",inline"`

	// Components gives the reason for each pin that is in force.
	// +optional
	// +listType=map
	// +listMapKey=name
	Components []Pin `json:"components,omitempty"`

	// Installed lists Cluster API and the providers, as they run.
	// +optional
	// +listType=atomic
	Installed []Installed `json:"installed,omitempty"`

	// Change is the move to other releases that is under way.
	// +optional
	Change *StackChange `json:"change,omitempty"`

	// Failure is why the spec did not take effect. A change of the spec, or of
	// the annotation slipway.dev/attempt, clears it.
	// +optional
	Failure *StackFailure `json:"failure,omitempty"`

	// Attempt is the value of that annotation which was last taken up.
	// +optional
	Attempt string `json:"attempt,omitempty"`
}

// Pin is a component's version, with the reason for it.
type Pin struct {
	// Name is the component's.
	Name string `json:"name"`
	// Version is the pinned release.
	Version string `json:"version"`
	// Newest is the newest release in the catalogue.
	// +optional
	Newest string `json:"newest,omitempty"`
	// Why says what keeps the pin from being newer, or what brought it in.
	// +optional
	Why string `json:"why,omitempty"`
}

// StackList is a list of Stacks.
//
// +kubebuilder:object:root=true
type StackList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []Stack `json:"items"`
}
