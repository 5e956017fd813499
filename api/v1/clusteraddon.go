package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// ClusterAddon is one Helm release in one cluster. Only the manager writes it.
// Deleting it uninstalls nothing.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.message`
type ClusterAddon struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec is the release that is asked for.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Spec ClusterAddonSpec `json:"spec"`
	// Status is the release that exists.
	// +optional
	Status ClusterAddonStatus `json:"status,omitzero"`
}

// ClusterAddonSpec is a release, less what is secret. Its objects are those of a
// chart, of a manifest, of the cloud's credentials, or copies of Secrets.
type ClusterAddonSpec struct {
	Cluster   string `json:"cluster"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	// Field is the part of the ManagedCluster's spec that it comes from.
	Field string `json:"field"`

	// Stage orders it after all of a lower one, whatever becomes of those.
	Stage AddonStage `json:"stage"`
	// After names add-ons that must be ready before it is first installed.
	After []string `json:"after,omitempty"`

	Chart *Chart `json:"chart,omitempty"`
	// Defaults are Slipway's values, under the user's.
	Defaults   *runtime.RawExtension `json:"defaults,omitempty"`
	Values     *runtime.RawExtension `json:"values,omitempty"`
	ValuesFrom []SecretKey           `json:"valuesFrom,omitempty"`

	Manifest         *Manifest    `json:"manifest,omitempty"`
	CloudCredentials bool         `json:"cloudCredentials,omitempty"`
	Secrets          []SecretCopy `json:"secrets,omitempty"`

	// Pinned says that the catalogue, and no user, says where it is fetched from.
	Pinned bool      `json:"pinned,omitempty"`
	Pods   AddonPods `json:"pods,omitzero"`

	Unmanaged bool `json:"unmanaged,omitempty"`
	// Remove has it uninstalled, and this object then deleted.
	Remove bool `json:"remove,omitempty"`
}

// AddonStage is a place in the order of installation.
type AddonStage int32

// The stages.
const (
	StageSecrets AddonStage = iota
	StageDefinitions
	StageNetwork
	StageCloud
	StageSystem
	// StageSettings has the objects that the earlier ones read.
	StageSettings
	StageUser
)

// Chart is one version of a chart.
type Chart struct {
	Repository string `json:"repository"`
	Name       string `json:"name"`
	Version    string `json:"version"`
	// Login names a Secret with the repository's username and password.
	Login string `json:"login,omitempty"`
}

// Manifest is YAML from one of three places.
type Manifest struct {
	Content string     `json:"content,omitempty"`
	From    *SecretKey `json:"from,omitempty"`
	URL     string     `json:"url,omitempty"`
	SHA256  string     `json:"sha256,omitempty"`
	// Version is the release of which the URL is, if the catalogue knows it.
	Version string `json:"version,omitempty"`
}

// SecretCopy is a Secret beside the ManagedCluster, and its name in the cluster.
type SecretCopy struct {
	From string `json:"from"`
	Name string `json:"name"`
}

// AddonPods is what is done to every pod that a release has.
type AddonPods struct {
	Placement Placement `json:"placement,omitempty"`
	// APIServer, as HOST:PORT, lets them work before the pod network and its DNS do.
	APIServer string `json:"apiServer,omitempty"`
	// CallCloud has them trust the cloud's authority, and restart with its credentials.
	CallCloud bool `json:"callCloud,omitempty"`
	// MaxReplicas bounds each Deployment.
	MaxReplicas int32 `json:"maxReplicas,omitempty"`
	// OnWorkers drops their wish for control-plane nodes, in a cluster that has none.
	OnWorkers bool `json:"onWorkers,omitempty"`

	Mirror     string   `json:"mirror,omitempty"`
	Flat       bool     `json:"flat,omitempty"`
	HTTPProxy  string   `json:"httpProxy,omitempty"`
	HTTPSProxy string   `json:"httpsProxy,omitempty"`
	NoProxy    []string `json:"noProxy,omitempty"`
	CABundle   string   `json:"caBundle,omitempty"`
}

// Placement says which taints an add-on's pods are made to tolerate.
type Placement string

// The placements.
const (
	// PlaceAnywhere also opens the control plane, and every node to a DaemonSet.
	PlaceAnywhere Placement = "Anywhere"
	// PlaceEarly also opens nodes that wait for the network or the cloud controller.
	PlaceEarly Placement = "Early"
)

// Version returns that of the chart or manifest, if it has one.
func (s *ClusterAddonSpec) Version() string {
	switch {
	case s.Chart != nil:
		return s.Chart.Version
	case s.Manifest != nil:
		return s.Manifest.Version
	}
	return ""
}

// ClusterAddonStatus is the release that exists.
type ClusterAddonStatus struct {
	// ObservedGeneration is the generation that the state describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// State is Waiting, Installing, Ready, Failed, Removing or Unmanaged.
	// +optional
	State AddonState `json:"state,omitempty"`
	// Since is when the state began.
	// +optional
	Since metav1.Time `json:"since,omitzero"`
	// Message says what it waits for, or why it failed.
	// +optional
	Message string `json:"message,omitempty"`
	// Cure says what to do about a failure.
	// +optional
	Cure string `json:"cure,omitempty"`
	// Version is that of the chart which is installed.
	// +optional
	Version string `json:"version,omitempty"`
	// Installed is a digest of all that went into the release.
	// +optional
	Installed string `json:"installed,omitempty"`
	// Credentials changes when the cloud's do, in the add-on that holds them.
	// +optional
	Credentials string `json:"credentials,omitempty"`
	// Authority is the cloud's, in that add-on.
	// +optional
	Authority string `json:"authority,omitempty"`
	// Workloads are what must run for it to be ready.
	// +optional
	// +listType=atomic
	Workloads []ObjectRef `json:"workloads,omitempty"`
}

// ClusterAddonList is a list of ClusterAddons.
//
// +kubebuilder:object:root=true
type ClusterAddonList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []ClusterAddon `json:"items"`
}

// AddonPin is the release of a built-in add-on that a cluster has beside one Kubernetes minor.
type AddonPin struct {
	// Component is its name in the catalogue.
	Component string `json:"component"`
	// Kubernetes is the minor of the control plane, as the 34 of 1.34.
	Kubernetes int32 `json:"kubernetes"`
	// Version is the release.
	Version string `json:"version"`
	// Source is a chart's repository, or a manifest's URL.
	Source string `json:"source"`
	// Chart is its name there.
	// +optional
	Chart string `json:"chart,omitempty"`
	// SHA256 is a manifest's checksum.
	// +optional
	SHA256 string `json:"sha256,omitempty"`
}

// SiteFacts is what a cluster's add-ons need to know of a cloud, and only the cloud can say.
type SiteFacts struct {
	// DiskTypes each get a storage class. Where names would clash, the earlier keeps the plain one.
	// +optional
	// +listType=atomic
	DiskTypes []string `json:"diskTypes,omitempty"`
	// DiskIDs says, by type, what the storage driver calls it, where that is not its name.
	// +optional
	DiskIDs map[string]string `json:"diskIDs,omitempty"`
	// DefaultDiskType is the cloud's own choice.
	// +optional
	DefaultDiskType string `json:"defaultDiskType,omitempty"`
	// ShareTypes are the same for file shares.
	// +optional
	// +listType=atomic
	ShareTypes []string `json:"shareTypes,omitempty"`
	// ExternalNetwork is the ID of the network with the load balancers' addresses.
	// +optional
	ExternalNetwork string `json:"externalNetwork,omitempty"`
	// PublicURL is where workloads log in, if that is not where the manager does.
	// +optional
	PublicURL string `json:"publicURL,omitempty"`
	// Subnet is the range of the machines' addresses, where the Site does not give it.
	// +optional
	Subnet string `json:"subnet,omitempty"`
}

// AddonChange is what a plan does to one add-on.
type AddonChange struct {
	// Name is the add-on's.
	Name string `json:"name"`
	// Action is install, upgrade, change, remove, or "hand over".
	Action string `json:"action"`
	// From is the version that goes.
	// +optional
	From string `json:"from,omitempty"`
	// To is the version that comes.
	// +optional
	To string `json:"to,omitempty"`
}

// The actions of an AddonChange.
const (
	ActionInstall  = "install"
	ActionUpgrade  = "upgrade"
	ActionChange   = "change"
	ActionRemove   = "remove"
	ActionHandOver = "hand over"
)
