package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// The kinds that ask for a credential.
const (
	KindClusterAccess = "ClusterAccess"
	KindTenantAccess  = "TenantAccess"
)

// The bounds of AccessRequest.ExpirationSeconds, which its schema repeats.
// Kubernetes issues no shorter token.
const (
	MinAccessSeconds = 10 * 60
	MaxAccessSeconds = 30 * 24 * 60 * 60
)

// Access is a ClusterAccess or a TenantAccess.
//
// +kubebuilder:object:generate=false
type Access interface {
	metav1.Object
	runtime.Object
	Request() *AccessRequest
	Answer() *AccessAnswer
	// Revocable reports whether deleting the object ends the credential.
	Revocable() bool
}

// AccessRequest is what every request for a credential holds. Nothing in it is secret.
type AccessRequest struct {
	// PublicKey is an ECDSA P-256 key in PEM. The answer is of use only with its private half.
	// +kubebuilder:validation:MaxLength=1024
	PublicKey string `json:"publicKey"`

	// ExpirationSeconds is how long the credential is to last: ten minutes to thirty days.
	// +kubebuilder:validation:Minimum=600
	// +kubebuilder:validation:Maximum=2592000
	ExpirationSeconds int32 `json:"expirationSeconds"`

	// Requester is the user who asked. The manager sets it.
	// +optional
	Requester string `json:"requester,omitempty"`
}

// AccessAnswer is what every answer holds.
type AccessAnswer struct {
	Status `json:",inline"`

	// User is the name under which the credential acts.
	// +optional
	User string `json:"user,omitempty"`

	// ExpiresAt is when the credential ends. It is set once the credential is issued.
	// +optional
	ExpiresAt *metav1.Time `json:"expiresAt,omitempty"`
}
