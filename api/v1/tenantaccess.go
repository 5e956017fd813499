package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TenantRole is a set of rights in one namespace of the manager. Each includes those before it.
// +kubebuilder:validation:Enum=inspector;viewer;editor;admin
type TenantRole string

// The roles.
const (
	RoleInspector TenantRole = "inspector"
	RoleViewer    TenantRole = "viewer"
	RoleEditor    TenantRole = "editor"
	RoleAdmin     TenantRole = "admin"
)

// TenantAccess asks the manager for a token with a role in this namespace. It
// stays until the token expires. Deleting it revokes the token, and every
// revocable credential that was asked for with it.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Role",type=string,JSONPath=`.spec.role`
// +kubebuilder:printcolumn:name="Requester",type=string,JSONPath=`.spec.requester`
// +kubebuilder:printcolumn:name="Expires",type=string,JSONPath=`.status.expiresAt`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type TenantAccess struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec holds the request.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a request cannot be changed; make another"
	Spec TenantAccessSpec `json:"spec"`
	// Status holds the answer.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status TenantAccessStatus `json:"status,omitzero"`
}

// TenantAccessSpec says with what rights.
type TenantAccessSpec struct {
	AccessRequest `json:",inline"`

	// Role is inspector, viewer, editor or admin.
	Role TenantRole `json:"role"`
}

// TenantAccessStatus holds the token, in a form that only the requester can read.
type TenantAccessStatus struct {
	AccessAnswer `json:",inline"`

	// SealedToken is the token encrypted to spec.publicKey, by HPKE (RFC 9180) with
	// HKDF-SHA256, AES-256-GCM and the info "slipway.dev/token".
	// +optional
	SealedToken []byte `json:"sealedToken,omitempty"`
}

// Request implements Access.
func (a *TenantAccess) Request() *AccessRequest { return &a.Spec.AccessRequest }

// Answer implements Access.
func (a *TenantAccess) Answer() *AccessAnswer { return &a.Status.AccessAnswer }

// Revocable implements Access.
func (a *TenantAccess) Revocable() bool { return true }

// TenantAccessList is a list of TenantAccesses.
//
// +kubebuilder:object:root=true
type TenantAccessList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []TenantAccess `json:"items"`
}
