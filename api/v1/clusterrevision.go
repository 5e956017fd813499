package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ClusterRevision records what a ManagedCluster of the same name resolved to.
// It is the renderer's only input, so a newer image, an edited Site or a new
// default replaces no machine. Only the manager writes it.
//
// +kubebuilder:object:root=true
// +kubebuilder:printcolumn:name="ID",type=string,JSONPath=`.spec.id`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.spec.image.version`
// +kubebuilder:printcolumn:name="Image",type=string,JSONPath=`.spec.imageName`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ClusterRevision struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec holds the resolved values.
	Spec ClusterRevisionSpec `json:"spec"`
}

// ClusterRevisionSpec holds resolved values, with every default filled in.
type ClusterRevisionSpec struct {
	// ID is the cluster's short, unique and unchanging identity.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="id is immutable"
	ID string `json:"id"`

	// Renderer is the revision of the rules that turn this record into Cluster API objects.
	Renderer int32 `json:"renderer"`

	// Cluster is the last ManagedCluster spec that passed every check.
	Cluster ManagedClusterSpec `json:"cluster"`

	// Site is the Site's spec from when the cluster was made.
	Site SiteSpec `json:"site"`

	// ImageName is the name of the NodeImage that was chosen.
	ImageName string `json:"imageName"`

	// Image is that NodeImage's spec. Its version is the cluster's.
	Image NodeImageSpec `json:"image"`
}

// ClusterRevisionList is a list of ClusterRevisions.
//
// +kubebuilder:object:root=true
type ClusterRevisionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []ClusterRevision `json:"items"`
}
