package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ClusterAccess asks the manager for a client certificate of a cluster, so that
// a tenant need read no Secret. A read-only one stays until it expires, and
// deleting it revokes the certificate's rights. Any other is deleted after two minutes.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.spec.cluster`
// +kubebuilder:printcolumn:name="Read-only",type=boolean,JSONPath=`.spec.readOnly`
// +kubebuilder:printcolumn:name="Requester",type=string,JSONPath=`.spec.requester`
// +kubebuilder:printcolumn:name="Expires",type=string,JSONPath=`.status.expiresAt`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type ClusterAccess struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec holds the request.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a request cannot be changed; make another"
	Spec ClusterAccessSpec `json:"spec"`
	// Status holds the answer.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status ClusterAccessStatus `json:"status,omitzero"`
}

// ClusterAccessSpec says which cluster, and with what rights.
type ClusterAccessSpec struct {
	AccessRequest `json:",inline"`

	// Cluster is a ManagedCluster of the same namespace.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Cluster string `json:"cluster"`

	// ReadOnly asks for an inspector. Full rights need the right to create managedclusters/admin.
	// +optional
	ReadOnly bool `json:"readOnly,omitempty"`

	// Talos asks for a certificate of the machines' Talos API. Even a read-only one reads
	// logs and cannot be revoked, so it needs the same right as full ones.
	// +optional
	Talos bool `json:"talos,omitempty"`
}

// ClusterAccessStatus holds all of a kubeconfig but the private key.
type ClusterAccessStatus struct {
	AccessAnswer `json:",inline"`

	// Server is the URL of the cluster's API server.
	// +optional
	Server string `json:"server,omitempty"`
	// Endpoints are the addresses of a Talos API.
	// +optional
	// +listType=atomic
	Endpoints []string `json:"endpoints,omitempty"`
	// Authority is the cluster's CA certificate, in PEM.
	// +optional
	Authority string `json:"authority,omitempty"`
	// Certificate is the client certificate, in PEM.
	// +optional
	Certificate string `json:"certificate,omitempty"`
}

// Request implements Access.
func (a *ClusterAccess) Request() *AccessRequest { return &a.Spec.AccessRequest }

// Answer implements Access.
func (a *ClusterAccess) Answer() *AccessAnswer { return &a.Status.AccessAnswer }

// Revocable implements Access.
func (a *ClusterAccess) Revocable() bool { return a.Spec.ReadOnly && !a.Spec.Talos }

// ClusterAccessList is a list of ClusterAccesses.
//
// +kubebuilder:object:root=true
type ClusterAccessList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []ClusterAccess `json:"items"`
}
