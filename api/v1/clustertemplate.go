package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ClusterTemplate holds defaults for the ManagedClusters of its namespace. A
// cluster records the values that it took, so an edit here changes no cluster.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=slipway
// +kubebuilder:printcolumn:name="Site",type=string,JSONPath=`.spec.site`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.spec.version`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ClusterTemplate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec takes any field of a ManagedCluster but clusterTemplate, paused and revision.
	Spec ManagedClusterSpec `json:"spec"`
}

// ClusterTemplateList is a list of ClusterTemplates.
//
// +kubebuilder:object:root=true
type ClusterTemplateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []ClusterTemplate `json:"items"`
}
