package v1

// The values of spec.bootstrap. Talos is also the os of the images that it takes.
const (
	BootstrapKubeadm = "kubeadm"
	BootstrapTalos   = "talos"
)

// TalosImage says which Talos an image holds.
type TalosImage struct {
	// Version is Talos's exact version, such as "1.12.6".
	Version string `json:"version"`

	// Schematic is the ID that the Image Factory gave its extensions and kernel
	// arguments. Default: that of plain Talos.
	// +optional
	Schematic string `json:"schematic,omitempty"`
}

// Talos holds the settings that only Talos has.
type Talos struct {
	// KubePrism has each node reach the API through a load balancer of its own, so
	// that it does not depend on the endpoint. Default: true.
	// +optional
	KubePrism *bool `json:"kubePrism,omitempty"`

	// SideroLink joins each machine to a management network.
	// +optional
	SideroLink *SideroLink `json:"sideroLink,omitempty"`
}

// HasKubePrism reports whether KubePrism is on.
func (t Talos) HasKubePrism() bool { return t.KubePrism == nil || *t.KubePrism }

// SideroLink is a WireGuard tunnel from each machine to one server.
type SideroLink struct {
	// URL is that of the server's API, with https:// or grpc://. It holds no join token,
	// since whoever can read the cluster can read it.
	URL string `json:"url"`

	// Events is the HOST:PORT, inside the tunnel, that gets the machines' events. Default: none.
	// +optional
	Events string `json:"events,omitempty"`

	// KernelLog is the HOST:PORT, inside the tunnel, that gets their kernel logs by TCP. Default: none.
	// +optional
	KernelLog string `json:"kernelLog,omitempty"`
}
