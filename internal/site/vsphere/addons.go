package vsphere

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
)

const (
	controllerSecret = "vsphere-credentials"
	// driverNamespace is written into the driver's manifest.
	driverNamespace = "vmware-system-csi"
)

type controllerValues struct {
	DaemonSet struct {
		CommandLine struct {
			Flags struct {
				ClusterName string `json:"cluster-name"`
			} `json:"additionalParams"`
		} `json:"cmdline"`
	} `json:"daemonset"`
}

type controllerConfig struct {
	Global struct {
		Port            int    `json:"port"`
		Thumbprint      string `json:"thumbprint,omitempty"`
		SecretName      string `json:"secretName"`
		SecretNamespace string `json:"secretNamespace"`
	} `json:"global"`
	VCenters map[string]controllerVCenter `json:"vcenter"`
	Nodes    struct {
		NotInternal string `json:"excludeInternalNetworkSubnetCidr"`
		NotExternal string `json:"excludeExternalNetworkSubnetCidr"`
	} `json:"nodes"`
}

type controllerVCenter struct {
	Server      string   `json:"server"`
	Datacenters []string `json:"datacenters"`
}

// Addons implements site.Provider.
func (Provider) Addons(revision *v1.ClusterRevisionSpec) *site.Addons {
	var values controllerValues
	values.DaemonSet.CommandLine.Flags.ClusterName = revision.ID
	addons := &site.Addons{
		CloudController: site.Release{Name: "vsphere-cloud-controller", Component: "vsphere-cpi-chart", Values: values}, NodesWait: true,
		NodeRanges: site.NodeRanges(revision),
		Disks: site.Driver{
			// Its controller wants three control-plane nodes, each to itself.
			Releases:    []site.Release{{Name: "vsphere-csi", Component: "vsphere-csi", Namespace: driverNamespace, MaxReplicas: *revision.Cluster.ControlPlane.Replicas}},
			Provisioner: "csi.vsphere.vmware.com", Default: revision.Facts.DefaultDiskType,
		},
		Setup: func(credentials site.Credentials) (site.Setup, error) { return workloadSetup(revision, credentials) },
	}
	if addons.Disks.Default == "" {
		addons.Disks.Types = []site.StorageType{{}}
	}
	for _, name := range revision.Facts.DiskTypes {
		addons.Disks.Types = append(addons.Disks.Types, site.StorageType{Name: name, Parameters: map[string]string{"datastoreurl": revision.Facts.DiskIDs[name]}})
	}
	return addons
}

func workloadSetup(revision *v1.ClusterRevisionSpec, credentials site.Credentials) (site.Setup, error) {
	settings := revision.Site.VSphere
	server, thumbprint := sdkURL(settings.Server), string(credentials[KeyThumbprint])
	host, port := server.Hostname(), cmp.Or(server.Port(), "443")

	config := controllerConfig{VCenters: map[string]controllerVCenter{host: {host, []string{datacenterPath(settings)}}}}
	config.Global.Port, _ = strconv.Atoi(port)
	config.Global.Thumbprint, config.Global.SecretName, config.Global.SecretNamespace = thumbprint, controllerSecret, metav1.NamespaceSystem
	// The node that holds the API's address would otherwise be known by it.
	config.Nodes.NotInternal, config.Nodes.NotExternal = revision.Reserved.Endpoint+"/32", revision.Reserved.Endpoint+"/32"
	text, err := yaml.Marshal(config)
	setup := site.Setup{Authority: credentials[KeyCA], Objects: []any{
		&corev1.ConfigMap{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
			ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: "cloud-config"}, Data: map[string]string{"vsphere.conf": string(text)},
		},
		// A key cannot hold every address, so the server has a key of its own.
		site.Secret(metav1.NamespaceSystem, controllerSecret, site.Credentials{
			"server_0": []byte(host), "username_0": credentials[KeyUsername], "password_0": credentials[KeyPassword],
		}),
	}}
	if !revision.Cluster.Addons.Storage.IsOn() {
		return setup, err
	}

	if err := checkDriverUser(string(credentials[KeyUsername])); err != nil {
		return site.Setup{}, err
	}
	var driver site.Config
	driver.Section("Global", "")
	driver.Set("cluster-id", revision.ID)
	// Parts of the driver read no thumbprint from the server's own section.
	driver.Set("thumbprint", thumbprint)
	driver.Section("VirtualCenter", host)
	driver.Set("port", port)
	driver.Set("user", string(credentials[KeyUsername]))
	driver.Set("password", string(credentials[KeyPassword]))
	driver.Set("datacenters", datacenterPath(settings))
	setup.Objects = append(setup.Objects, site.Secret(driverNamespace, "vsphere-config-secret", site.Credentials{"csi-vsphere.conf": driver.Bytes()}))
	return setup, err
}

// checkDriverUser holds a name to the forms without which the storage driver does not start.
func checkDriverUser(user string) error {
	if ok, _ := regexp.MatchString(`^([\w.-]+@[A-Za-z\d.-]+|[A-Za-z\d.-]+\\[\w.-]+)$`, user); !ok {
		return errors.New(`the storage driver takes only a user of the form NAME@DOMAIN or DOMAIN\NAME, in letters, digits, dots, dashes and underscores`)
	}
	return nil
}
