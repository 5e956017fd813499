package v1

// MagnumNamespacePrefix starts the name of the namespace that holds an OpenStack project's clusters.
const MagnumNamespacePrefix = "magnum-"

// LabelMagnumProject is on such a namespace.
const LabelMagnumProject = "slipway.dev/magnum-project"

// Magnum has the manager serve OpenStack's container-infra API for a Site.
type Magnum struct {
	// PublicURL is where users and clusters reach it, without /v1.
	PublicURL string `json:"publicURL"`

	// Listen is an address with a port. Default: 0.0.0.0:9511.
	// +optional
	Listen string `json:"listen,omitempty"`

	// TLSSecret names a Secret in slipway-system with tls.crt and tls.key. Default: none, for a proxy that ends TLS.
	// +optional
	TLSSecret string `json:"tlsSecret,omitempty"`

	// DefaultLabels apply where a cluster has no label of that name.
	// +optional
	DefaultLabels map[string]string `json:"defaultLabels,omitempty"`

	// ClusterLimit is the number of clusters that a project without a quota may have. Default: 20.
	// +optional
	ClusterLimit *int32 `json:"clusterLimit,omitempty"`
}
