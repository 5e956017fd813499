package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// NodeImage is a machine image and the one Kubernetes version inside it, or the Talos that fetches its own.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=slipway
// +kubebuilder:printcolumn:name="Site",type=string,JSONPath=`.spec.site`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.spec.version`
// +kubebuilder:printcolumn:name="OS",type=string,JSONPath=`.spec.os`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type NodeImage struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec describes the image. It cannot be changed.
	Spec NodeImageSpec `json:"spec"`
	// Status says whether the site has the image as described.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status Status `json:"status,omitzero"`
}

// NodeImageSpec declares what an image holds.
type NodeImageSpec struct {
	// Site is the name of the Site that has the image.
	Site string `json:"site"`

	// Ref is the site's own name for the image.
	Ref string `json:"ref"`

	// Version is the exact version of the kubelet inside, such as "1.34.3". It is required,
	// but of a Talos image, which holds none. There a cluster's record has the one that it runs.
	// +optional
	Version string `json:"version,omitempty"`

	// OS is the operating system inside: debian, ubuntu, rocky, flatcar or talos.
	OS string `json:"os"`

	// Arch is amd64 or arm64. Default: amd64.
	// +optional
	Arch string `json:"arch,omitempty"`

	// Bootstrap is how a machine becomes a node. It follows from the os: talos, or else kubeadm.
	// +optional
	Bootstrap string `json:"bootstrap,omitempty"`

	// Talos is required of a Talos image.
	// +optional
	Talos TalosImage `json:"talos,omitzero"`

	// Source is a file that the manager imports under the ref, when a cluster first needs it.
	// At a Metal3 site it is required, and each host downloads it. Default: none.
	// +optional
	Source ImageSource `json:"source,omitzero"`
}

// OwnImage is an image that one cluster declares for itself.
type OwnImage struct {
	// Name is what the cluster calls it.
	Name string `json:"name"`
	// Ref is the site's own name for it.
	Ref string `json:"ref"`
	// Version is the exact version of the kubelet inside.
	Version string `json:"version"`
	// OS is debian, ubuntu, rocky or flatcar.
	OS string `json:"os"`
	// Arch is amd64 or arm64. Default: amd64.
	// +optional
	Arch string `json:"arch,omitempty"`
}

// At returns what a NodeImage would declare of it.
func (i OwnImage) At(site string) NodeImageSpec {
	return NodeImageSpec{Site: site, Ref: i.Ref, Version: i.Version, OS: i.OS, Arch: i.Arch}
}

// ImageSource is a prebuilt image: qcow2 or raw, or for vSphere an OVA. It may be compressed.
type ImageSource struct {
	// URL is its http or https address.
	URL string `json:"url"`

	// SHA256 is the checksum of the file at the URL, in hexadecimal.
	SHA256 string `json:"sha256"`
}

// ConditionImported is on a NodeImage once the site has its source.
const ConditionImported = "Imported"

// The reasons that have to do with a NodeImage's source.
const (
	ReasonOnDemand        = "OnDemand"
	ReasonImporting       = "Importing"
	ReasonImportFailed    = "ImportFailed"
	ReasonWaitingForImage = "WaitingForImage"
	// ReasonVerified and ReasonDeclared say whether the version was read from inside.
	ReasonVerified = "Verified"
	ReasonDeclared = "Declared"
)

// NodeImageList is a list of NodeImages.
//
// +kubebuilder:object:root=true
type NodeImageList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []NodeImage `json:"items"`
}
