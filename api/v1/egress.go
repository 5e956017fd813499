package v1

// Egress says how machines and add-ons reach what is outside their network.
type Egress struct {
	// Registry is where container images and OCI charts come from.
	// +optional
	Registry *Registry `json:"registry,omitempty"`

	// Proxy carries HTTP and HTTPS.
	// +optional
	Proxy *Proxy `json:"proxy,omitempty"`
}

// Registry is a mirror of other registries.
type Registry struct {
	// Mirror is HOST or HOST/PREFIX. It has quay.io/cilium/cilium as HOST/PREFIX/quay.io/cilium/cilium.
	Mirror string `json:"mirror"`

	// PlainHTTP speaks to the mirror without TLS. Default: false.
	// +optional
	PlainHTTP bool `json:"plainHTTP,omitempty"`

	// Layout is nested, as above, or flat, for a mirror that was filled for magnum-cluster-api. Default: nested.
	// +optional
	Layout string `json:"layout,omitempty"`
}

// The layouts of a mirror.
const (
	LayoutNested = "nested"
	LayoutFlat   = "flat"
)

// Proxy is a forward proxy.
type Proxy struct {
	// HTTP is the proxy's URL for plain requests.
	// +optional
	HTTP string `json:"http,omitempty"`

	// HTTPS is its URL for those with TLS.
	// +optional
	HTTPS string `json:"https,omitempty"`

	// NoProxy lists hosts, domains and ranges that are reached directly, beside the cluster's own.
	// +optional
	// +listType=atomic
	NoProxy []string `json:"noProxy,omitempty"`
}
