package v1

// The values of spec.controlPlane.type.
const (
	ControlPlaneMachines = "machines"
	ControlPlaneKamaji   = "kamaji"
)

// KamajiSite says where the control planes of a Site's clusters may run as pods.
type KamajiSite struct {
	// Host is the ManagedCluster that runs them, as NAMESPACE/NAME. It needs addons.kamaji.
	// Default: the cluster that the manager runs in.
	// +optional
	Host string `json:"host,omitempty"`

	// DataStore names the Kamaji DataStore there that keeps their state. Default: default, the etcd of addons.kamaji.
	// +optional
	DataStore string `json:"dataStore,omitempty"`
}
