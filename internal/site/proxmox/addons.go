package proxmox

import (
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const (
	configSecret = "proxmox-config"
	// volumeOwner is the VM ID under which the storage driver files every volume. Destroying a VM with it can take them along.
	volumeOwner = 9999
)

type controllerValues struct {
	ExistingConfigSecret string   `json:"existingConfigSecret"`
	ExtraArgs            []string `json:"extraArgs"`
	// UseDaemonSet also puts it on the host's network.
	UseDaemonSet bool              `json:"useDaemonSet"`
	NodeSelector map[string]string `json:"nodeSelector"`
}

type driverValues struct {
	ExistingConfigSecret string `json:"existingConfigSecret"`
}

// workloadConfig is read by both.
type workloadConfig struct {
	Features struct {
		// Provider is the form of the nodes' provider IDs.
		Provider string `json:"provider"`
	} `json:"features"`
	Clusters []workloadLogin `json:"clusters"`
}

type workloadLogin struct {
	URL         string `json:"url"`
	TokenID     string `json:"token_id"`
	TokenSecret string `json:"token_secret"`
	Region      string `json:"region"`
}

// Addons implements site.Provider. Clusters get a class for each storage that the Site opens to them.
func (Provider) Addons(revision *v1.ClusterRevisionSpec) *site.Addons {
	settings := revision.Site.Proxmox
	addons := &site.Addons{
		CloudController: site.Release{Name: "proxmox-cloud-controller", Component: "proxmox-cloud-controller-manager-chart", Values: controllerValues{
			ExistingConfigSecret: configSecret, ExtraArgs: []string{"--cluster-name=" + revision.ID},
			UseDaemonSet: true, NodeSelector: map[string]string{spec.ControlPlaneRole: ""},
		}},
		NodeRanges: spec.Prefixes(revision.Reserved.NodeAddresses...),
		Disks: site.Driver{
			Releases:    []site.Release{{Name: "proxmox-csi", Component: "proxmox-csi-plugin-chart", Values: driverValues{configSecret}}},
			Provisioner: "csi.proxmox.sinextra.dev", Default: settings.Storage,
		},
		Setup: func(credentials site.Credentials) (site.Setup, error) {
			config := workloadConfig{Clusters: []workloadLogin{{
				URL: settings.URL + "/api2/json", TokenID: string(credentials[keyTokenID]), TokenSecret: string(credentials[keySecret]), Region: spec.Region(revision),
			}}}
			config.Features.Provider = "capmox"
			data, err := json.Marshal(config)
			return site.Setup{Objects: []any{site.Secret(metav1.NamespaceSystem, configSecret, site.Credentials{"config.yaml": data})}, Authority: credentials[keyRootCA]}, err
		},
	}
	for _, storage := range slices.Compact(slices.Sorted(slices.Values(append([]string{settings.Storage}, settings.AllowedStorages...)))) {
		addons.Disks.Types = append(addons.Disks.Types, site.StorageType{Name: storage, Parameters: map[string]string{"storage": storage, "csi.storage.k8s.io/fstype": "ext4"}})
	}
	return addons
}
