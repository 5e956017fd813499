package v1

import "k8s.io/apimachinery/pkg/runtime"

// LabelAddonSecret lets the add-ons of a namespace's clusters read a Secret there, if it is "true".
const LabelAddonSecret = "slipway.dev/addon-secret"

// Addons says what is installed in a cluster.
type Addons struct {
	// Network connects pods, and gives LoadBalancer Services their addresses where the site has no load balancers.
	// +optional
	Network NetworkAddon `json:"network,omitzero"`

	// CloudController ties nodes and load balancers to the cloud. Default: on, where the site has one.
	// +optional
	CloudController Addon `json:"cloudController,omitzero"`

	// Storage is the cloud's driver for disks, with a class for each of its types. Default: on, where the site has one.
	// +optional
	Storage StorageAddon `json:"storage,omitzero"`

	// SharedStorage is the cloud's driver for file shares. Default: on, where the cloud has share types.
	// +optional
	SharedStorage Addon `json:"sharedStorage,omitzero"`

	// CSRApprover signs off the kubelets' serving certificates. Default: on, at a cloud site and without Talos.
	// +optional
	CSRApprover Addon `json:"csrApprover,omitzero"`

	// TalosCloudController does that on Talos, and there may also give nodes their provider IDs. Default: on, with Talos.
	// +optional
	TalosCloudController Addon `json:"talosCloudController,omitzero"`

	// MetricsServer serves "kubectl top" and autoscalers. Default: on, at a cloud site.
	// +optional
	MetricsServer Addon `json:"metricsServer,omitzero"`

	// Ingress is Traefik. Default: off.
	// +optional
	Ingress IngressAddon `json:"ingress,omitzero"`

	// Flux keeps the cluster in step with a Git repository. Default: on, once that is given.
	// +optional
	Flux FluxAddon `json:"flux,omitzero"`

	// Kamaji lets the cluster host the control planes of others, with an etcd for them. Default: off.
	// +optional
	Kamaji Addon `json:"kamaji,omitzero"`

	// CertManager issues the certificates that Kamaji needs. Default: on, with Kamaji.
	// +optional
	CertManager Addon `json:"certManager,omitzero"`

	// Credentials names a Secret in this namespace, to use in place of the Site's workloadCredentials.
	// +optional
	Credentials string `json:"credentials,omitempty"`

	// Charts are Helm charts of your own.
	// +optional
	// +listType=map
	// +listMapKey=name
	Charts []ChartAddon `json:"charts,omitempty"`

	// Manifests are plain objects of your own.
	// +optional
	// +listType=map
	// +listMapKey=name
	Manifests []ManifestAddon `json:"manifests,omitempty"`
}

// SignsKubelets reports whether an add-on approves the kubelets' serving certificates.
func (a *Addons) SignsKubelets() bool { return a.CSRApprover.IsOn() || a.TalosCloudController.IsOn() }

// AddonSwitch says whether Slipway installs an add-on.
type AddonSwitch struct {
	// Enabled, when false, uninstalls it.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`

	// Unmanaged leaves it as it is, installed or not, for another tool to keep. Default: false.
	// +optional
	Unmanaged *bool `json:"unmanaged,omitempty"`
}

// IsOn reports whether the add-on is enabled, be it managed or not.
func (s AddonSwitch) IsOn() bool { return s.Enabled != nil && *s.Enabled }

// IsOff reports whether it is disabled in so many words.
func (s AddonSwitch) IsOff() bool { return s.Enabled != nil && !*s.Enabled }

// IsUnmanaged reports whether it is left to another tool.
func (s AddonSwitch) IsUnmanaged() bool { return s.Unmanaged != nil && *s.Unmanaged }

// Addon holds what can be said of any chart.
type Addon struct {
	AddonSwitch `json:",inline"`

	// Version is the chart's exact version. For one that is built in, the default is the catalogue's.
	// +optional
	Version string `json:"version,omitempty"`

	// Repository is an https:// or http:// Helm repository, or oci://HOST/PATH. For a chart
	// that is built in, the default is its makers'.
	// +optional
	Repository string `json:"repository,omitempty"`

	// Values are laid over the chart's and Slipway's. Whoever can read the cluster can read them.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Values *runtime.RawExtension `json:"values,omitempty"`

	// ValuesFrom are laid over those, in order.
	// +optional
	// +listType=atomic
	ValuesFrom []SecretKey `json:"valuesFrom,omitempty"`
}

// SecretKey is one entry of a Secret in the cluster's namespace, which has the label slipway.dev/addon-secret=true.
type SecretKey struct {
	// Secret is its name.
	Secret string `json:"secret"`
	// Key holds YAML. Default: values.yaml.
	// +optional
	Key string `json:"key,omitempty"`
}

// The values of spec.addons.network.plugin.
const (
	PluginCilium = "cilium"
	PluginCalico = "calico"
)

// NetworkAddon is the pod network.
type NetworkAddon struct {
	Addon `json:",inline"`

	// Plugin is cilium or calico, for the cluster's life. Default: cilium, at a cloud site.
	// +optional
	Plugin string `json:"plugin,omitempty"`

	// KubeProxyReplacement has Cilium serve Services, for the cluster's life. Default: true.
	// +optional
	KubeProxyReplacement *bool `json:"kubeProxyReplacement,omitempty"`

	// Hubble adds Cilium's relay and web page for looking at flows. Default: false.
	// +optional
	Hubble *bool `json:"hubble,omitempty"`

	// ASN is the cluster's own number, on a network with BGP. Default: the network's.
	// +optional
	ASN *int64 `json:"asn,omitempty"`

	// NodeSelector picks the nodes that announce Services' addresses. Default: all that can.
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
}

// IsCilium reports whether the cluster has Cilium.
func (n *NetworkAddon) IsCilium() bool { return n.IsOn() && n.Plugin == PluginCilium }

// ReplacesKubeProxy reports whether the cluster does without kube-proxy.
func (n *NetworkAddon) ReplacesKubeProxy() bool {
	return n.IsCilium() && (n.KubeProxyReplacement == nil || *n.KubeProxyReplacement)
}

// StorageAddon is the cloud's driver for disks.
type StorageAddon struct {
	Addon `json:",inline"`

	// DefaultType is the cloud's type whose class claims get if they name none. Default: the cloud's own choice.
	// +optional
	DefaultType string `json:"defaultType,omitempty"`
}

// IngressAddon is an ingress controller behind a LoadBalancer Service.
type IngressAddon struct {
	Addon `json:",inline"`

	// APIHost is a DNS name whose TLS connections are passed on to the Kubernetes API, unopened.
	// It must be among apiServer.certSANs.
	// +optional
	APIHost string `json:"apiHost,omitempty"`
}

// FluxAddon is Flux, pointed at a repository.
type FluxAddon struct {
	Addon `json:",inline"`

	// URL is the Git repository's, with https:// or ssh://.
	// +optional
	URL string `json:"url,omitempty"`

	// Branch is followed. Default: main.
	// +optional
	Branch string `json:"branch,omitempty"`

	// Path is the folder that is applied. Default: the top.
	// +optional
	Path string `json:"path,omitempty"`

	// DeployKey names a Secret in the cluster's namespace, with identity and known_hosts, or username and password.
	// +optional
	DeployKey string `json:"deployKey,omitempty"`

	// SOPSKey names one with the keys that decrypt the repository's Secrets, as NAME.agekey or NAME.asc.
	// +optional
	SOPSKey string `json:"sopsKey,omitempty"`
}

// ChartAddon is a Helm chart of the user's.
type ChartAddon struct {
	// Name is the release's.
	Name string `json:"name"`

	// Chart is its name in the repository. Default: the release's.
	// +optional
	Chart string `json:"chart,omitempty"`

	// Namespace is made if it is missing. Default: the release's name.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// Login names a Secret in the cluster's namespace, with the repository's username and password.
	// +optional
	Login string `json:"login,omitempty"`

	// After names add-ons that must be ready first.
	// +optional
	// +listType=atomic
	After []string `json:"after,omitempty"`

	Addon `json:",inline"`
}

// ManifestAddon is a set of plain objects. Those that are taken out of it are deleted.
type ManifestAddon struct {
	// Name is that of the Helm release which keeps track of them.
	Name string `json:"name"`

	// Namespace is for objects that name none. Default: default.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// Content is YAML. Give this, from or url.
	// +optional
	Content string `json:"content,omitempty"`

	// From holds the YAML, where that is secret.
	// +optional
	From *SecretKey `json:"from,omitempty"`

	// URL is where the YAML is fetched from.
	// +optional
	URL string `json:"url,omitempty"`

	// SHA256 is the checksum of what the URL gives, which it requires.
	// +optional
	SHA256 string `json:"sha256,omitempty"`

	// After names add-ons that must be ready first.
	// +optional
	// +listType=atomic
	After []string `json:"after,omitempty"`

	AddonSwitch `json:",inline"`
}

// AddonStatus is one add-on as its cluster shows it.
type AddonStatus struct {
	// Name is the add-on's.
	Name string `json:"name"`
	// Version is that of the chart which is installed.
	// +optional
	Version string `json:"version,omitempty"`
	// State is Waiting, Installing, Ready, Failed, Removing or Unmanaged.
	State AddonState `json:"state"`
	// Message says what it waits for, or why it failed.
	// +optional
	Message string `json:"message,omitempty"`
}

// AddonState is how far an add-on has come.
type AddonState string

// The states.
const (
	AddonWaiting    AddonState = "Waiting"
	AddonInstalling AddonState = "Installing"
	AddonReady      AddonState = "Ready"
	AddonFailed     AddonState = "Failed"
	AddonRemoving   AddonState = "Removing"
	AddonUnmanaged  AddonState = "Unmanaged"
)
