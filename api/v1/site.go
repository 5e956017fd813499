package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// CredentialsNamespace holds the Secrets that Sites name. No tenant has rights there.
const CredentialsNamespace = "slipway-system"

// Site says where machines run. It is stated once and shared by clusters.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=slipway
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type Site struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec names the kind of site and its settings.
	Spec SiteSpec `json:"spec"`
	// Status says whether the site passed its checks.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status Status `json:"status,omitzero"`
}

// SiteSpec holds exactly one provider's block, and settings common to all.
type SiteSpec struct {
	// Local runs machines as system containers on the manager's own host. It
	// needs root, and is for trials and tests.
	// +optional
	Local *LocalSite `json:"local,omitempty"`

	// Proxmox runs machines as VMs on Proxmox VE.
	// +optional
	Proxmox *ProxmoxSite `json:"proxmox,omitempty"`

	// OpenStack runs machines as Nova servers.
	// +optional
	OpenStack *OpenStackSite `json:"openstack,omitempty"`

	// VSphere runs machines as VMs of a vCenter.
	// +optional
	VSphere *VSphereSite `json:"vsphere,omitempty"`

	// Libvirt runs machines as VMs on one libvirt host. It is for labs.
	// +optional
	Libvirt *LibvirtSite `json:"libvirt,omitempty"`

	// KubeVirt runs machines as VMs in the manager's cluster or another.
	// +optional
	KubeVirt *KubeVirtSite `json:"kubevirt,omitempty"`

	// Metal3 runs machines on BareMetalHosts. It needs the manager in Kubernetes.
	// +optional
	Metal3 *Metal3Site `json:"metal3,omitempty"`

	// Sidero runs Talos on Sidero Metal's servers. It needs the manager in Kubernetes.
	// +optional
	Sidero *SideroSite `json:"sidero,omitempty"`

	// Magnum serves OpenStack's container-infra API, whose clusters run at this site.
	// +optional
	Magnum *Magnum `json:"magnum,omitempty"`

	// Kamaji lets the site's clusters have hosted control planes. Write {} for its defaults.
	// +optional
	Kamaji *KamajiSite `json:"kamaji,omitempty"`

	// Credentials names a Secret in slipway-system, which "slipway site login" makes.
	// +optional
	Credentials string `json:"credentials,omitempty"`

	// WorkloadCredentials names another Secret there, for the cloud controller and the
	// storage driver. They run inside each cluster, whose administrators can read it.
	// +optional
	WorkloadCredentials string `json:"workloadCredentials,omitempty"`

	Egress `json:",inline"`

	// CABundle holds certificate authorities, in PEM form, that machines and add-ons trust beside the system's.
	// +optional
	CABundle string `json:"caBundle,omitempty"`

	// NTP lists the machines' time servers. Default: those of the image.
	// +optional
	// +listType=atomic
	NTP []string `json:"ntp,omitempty"`

	// AllowedOverrides lists which of registry, proxy and images a cluster may set for itself. Default: none, or with magnum all.
	// +optional
	// +listType=atomic
	AllowedOverrides []string `json:"allowedOverrides,omitempty"`

	// Networks says where Slipway hands out addresses. A cluster takes the first unless it names one.
	// +optional
	// +listType=atomic
	Networks []SiteNetwork `json:"networks,omitempty"`

	// AllowedNamespaces lists the namespaces whose clusters may use the site.
	// Default: only "default". With magnum, those of the projects may too.
	// +optional
	// +listType=set
	AllowedNamespaces []string `json:"allowedNamespaces,omitempty"`

	// AllowedRepositories lists the URLs at and below which clusters' own charts and manifests
	// may be. Default: anywhere but on the manager's own host and at link-local addresses.
	// +optional
	// +listType=atomic
	AllowedRepositories []string `json:"allowedRepositories,omitempty"`

	// AllowedPatches lists where clusters at the site may use spec.patches. Default: nowhere.
	// +optional
	// +listType=atomic
	AllowedPatches []AllowedPatch `json:"allowedPatches,omitempty"`

	// Region is the nodes' topology.kubernetes.io/region. Default: the Site's name.
	// +optional
	Region string `json:"region,omitempty"`
}

// AllowedPatch opens a part of a rendered kind to patches.
type AllowedPatch struct {
	// Kind is the kind of the rendered objects.
	Kind string `json:"kind"`
	// Path is a JSON Pointer. It and everything below it may be patched.
	Path string `json:"path"`
}

// LocalSite holds the settings of the local provider.
type LocalSite struct {
	// CIDR is the private IPv4 range from which each cluster takes a /24 for
	// its machines. Default: 10.213.0.0/16.
	// +optional
	CIDR string `json:"cidr,omitempty"`

	// Directory holds node images and machines' disks.
	// Default: /var/lib/slipway-local.
	// +optional
	Directory string `json:"directory,omitempty"`

	// Egress lets machines and pods reach the networks that the host reaches,
	// and so pull images. Default: false.
	// +optional
	Egress bool `json:"egress,omitempty"`
}

// SiteList is a list of Sites.
//
// +kubebuilder:object:root=true
type SiteList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []Site `json:"items"`
}
