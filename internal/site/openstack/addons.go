package openstack

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const (
	configSecret = "cloud-config"
	manilaSecret = "manila-credentials"

	cinderDriver, manilaDriver = "cinder.csi.openstack.org", "manila.csi.openstack.org"
)

type secretValues struct {
	Enabled bool   `json:"enabled"`
	Create  bool   `json:"create"`
	Name    string `json:"name"`
}

type controllerValues struct {
	Cluster struct {
		Name string `json:"name"`
	} `json:"cluster"`
	Secret             secretValues `json:"secret"`
	EnabledControllers []string     `json:"enabledControllers"`
	PriorityClassName  string       `json:"priorityClassName"`
	// The chart's own mount the cluster's keys, and a folder that Flatcar cannot make.
	ExtraVolumes      []struct{} `json:"extraVolumes"`
	ExtraVolumeMounts []struct{} `json:"extraVolumeMounts"`
}

type cinderValues struct {
	ClusterID string       `json:"clusterID"`
	Secret    secretValues `json:"secret"`
	CSI       struct {
		Provisioner struct {
			Topology string `json:"topology"`
		} `json:"provisioner"`
		Plugin struct {
			Volumes      []struct{}    `json:"volumes"`
			VolumeMounts []volumeMount `json:"volumeMounts"`
		} `json:"plugin"`
	} `json:"csi"`
	StorageClass struct {
		Enabled bool `json:"enabled"`
	} `json:"storageClass"`
}

type volumeMount struct {
	Name      string `json:"name"`
	MountPath string `json:"mountPath"`
	ReadOnly  bool   `json:"readOnly"`
}

type manilaValues struct {
	Driver struct {
		ClusterID string `json:"clusterID"`
	} `json:"csimanila"`
}

// Addons implements site.Provider.
func (Provider) Addons(revision *v1.ClusterRevisionSpec) *site.Addons {
	settings := settingsOf(&revision.Site, &revision.Cluster)
	addons := &site.Addons{
		CloudController: cloudController(revision), NodesWait: !spec.IsTalos(&revision.Cluster), Balancers: *settings.LoadBalancer,
		Disks: disks(revision, settings),
		Setup: func(credentials site.Credentials) (site.Setup, error) { return workloadSetup(revision, credentials) },
	}
	if settings.Network == "" {
		addons.NodeRanges = []string{settings.NodeCIDR}
	} else if revision.Facts.Subnet != "" {
		addons.NodeRanges = []string{revision.Facts.Subnet}
	}
	addons.Shares = fileShares(revision)
	return addons
}

func cloudController(revision *v1.ClusterRevisionSpec) site.Release {
	values := controllerValues{
		Secret: secretValues{Enabled: true, Name: configSecret}, PriorityClassName: "system-node-critical",
		// Without "route": the pod network carries its own traffic.
		EnabledControllers: []string{"cloud-node", "cloud-node-lifecycle", "service"},
		ExtraVolumes:       []struct{}{}, ExtraVolumeMounts: []struct{}{},
	}
	if spec.IsTalos(&revision.Cluster) {
		// Talos's controller takes new nodes.
		values.EnabledControllers = values.EnabledControllers[1:]
	}
	// The chart pastes it into YAML, where an ID such as 123456e789 would be a number.
	values.Cluster.Name = strconv.Quote(revision.ID)
	return site.Release{Name: "openstack-cloud-controller", Component: "openstack-cloud-controller-manager-chart", Values: values}
}

// hasVolumeZones reports whether Cinder's zones are known to have the names of Nova's.
func hasVolumeZones(settings v1.OpenStackSettings) bool {
	return slices.ContainsFunc(volumesOf(settings.OpenStackMachines), func(v namedVolume) bool { return v.InMachineZone })
}

func disks(revision *v1.ClusterRevisionSpec, settings v1.OpenStackSettings) site.Driver {
	values := cinderValues{ClusterID: revision.ID, Secret: secretValues{Enabled: true, Name: configSecret}}
	values.CSI.Provisioner.Topology = strconv.FormatBool(hasVolumeZones(settings))
	// Charts before 2.33 look for the file in the second folder.
	values.CSI.Plugin.Volumes, values.CSI.Plugin.VolumeMounts = []struct{}{}, []volumeMount{{"cloud-config", "/etc/config", true}, {"cloud-config", "/etc/kubernetes", true}}
	driver := site.Driver{
		Releases:    []site.Release{{Name: "cinder-csi", Component: "openstack-cinder-csi-chart", Values: values}},
		Provisioner: cinderDriver, Default: revision.Facts.DefaultDiskType,
	}
	if driver.Default == "" {
		driver.Types = []site.StorageType{{}}
	}
	for _, name := range revision.Facts.DiskTypes {
		driver.Types = append(driver.Types, site.StorageType{Name: name, Parameters: map[string]string{"type": name}})
	}
	return driver
}

func fileShares(revision *v1.ClusterRevisionSpec) site.Driver {
	var values manilaValues
	values.Driver.ClusterID = revision.ID
	driver := site.Driver{
		// Manila's driver leaves the mounting to the other.
		Releases:    []site.Release{{Name: "nfs-csi", Component: "csi-driver-nfs-chart"}, {Name: "manila-csi", Component: "openstack-manila-csi-chart", Values: values}},
		Provisioner: "nfs." + manilaDriver,
	}
	settings := settingsOf(&revision.Site, &revision.Cluster)
	for _, name := range revision.Facts.ShareTypes {
		parameters := map[string]string{"type": name}
		if len(settings.ShareClients) > 0 {
			parameters["nfs-shareClient"] = strings.Join(settings.ShareClients, ",")
		}
		if settings.ShareNetwork != "" {
			parameters["shareNetworkID"] = settings.ShareNetwork
		}
		for _, use := range []string{"provisioner", "controller-expand", "node-stage", "node-publish"} {
			parameters["csi.storage.k8s.io/"+use+"-secret-name"], parameters["csi.storage.k8s.io/"+use+"-secret-namespace"] = manilaSecret, metav1.NamespaceSystem
		}
		driver.Types = append(driver.Types, site.StorageType{Name: name, Parameters: parameters})
	}
	return driver
}

// workloadSetup has workloads call the public endpoints, whichever the manager calls.
func workloadSetup(revision *v1.ClusterRevisionSpec, credentials site.Credentials) (site.Setup, error) {
	c, err := cloudOf(credentials)
	if err != nil {
		return site.Setup{}, err
	}
	var config site.Config
	config.Section("Global", "")
	a, manila := c.Auth, site.Credentials{}
	for _, field := range []struct{ inConfig, inManila, value string }{
		{"auth-url", "os-authURL", cmp.Or(revision.Facts.PublicURL, a.URL)}, {"region", "os-region", c.Region}, {"os-endpoint-type", "os-endpointType", "public"},
		{"user-id", "os-userID", a.UserID}, {"username", "os-userName", a.UserName}, {"password", "os-password", a.Password},
		{"user-domain-id", "os-userDomainID", a.UserDomainID}, {"user-domain-name", "os-userDomainName", a.UserDomainName},
		{"tenant-id", "os-projectID", a.ProjectID}, {"tenant-name", "os-projectName", a.ProjectName},
		{"tenant-domain-id", "os-projectDomainID", a.ProjectDomainID}, {"tenant-domain-name", "os-projectDomainName", a.ProjectDomainName},
		{"application-credential-id", "os-applicationCredentialID", a.CredentialID},
		{"application-credential-name", "os-applicationCredentialName", a.CredentialName},
		{"application-credential-secret", "os-applicationCredentialSecret", a.CredentialSecret},
	} {
		if config.Set(field.inConfig, field.value); field.value != "" {
			manila[field.inManila] = []byte(field.value)
		}
	}
	// Before 1.34, Manila's driver takes a password only with one of these keys.
	for from, to := range map[string]string{"os-userDomainID": "os-domainID", "os-userDomainName": "os-domainName"} {
		if domain, has := manila[from]; has {
			manila[to] = domain
		}
	}
	settings := settingsOf(&revision.Site, &revision.Cluster)
	config.Section("LoadBalancer", "")
	config.Set("enabled", strconv.FormatBool(*settings.LoadBalancer))
	config.Set("lb-provider", settings.LoadBalancerProvider)
	if settings.LoadBalancerProvider == "ovn" {
		config.Set("lb-method", "SOURCE_IP_PORT")
	}
	config.Set("create-monitor", "true")
	config.Set("floating-network-id", revision.Facts.ExternalNetwork)
	config.Set("internal-lb", strconv.FormatBool(settings.ExternalNetwork == ""))
	// A network's IPv6 subnet would give nodes addresses for which the approver signs no certificate.
	config.Section("Networking", "")
	config.Set("ipv6-support-disabled", "true")
	config.Section("BlockStorage", "")
	config.Set("ignore-volume-az", strconv.FormatBool(!hasVolumeZones(settings)))

	setup := site.Setup{Objects: []any{site.Secret(metav1.NamespaceSystem, configSecret, site.Credentials{"cloud.conf": config.Bytes()})}, Authority: credentials[keyAuthority]}
	if len(revision.Facts.ShareTypes) > 0 {
		setup.Objects = append(setup.Objects, site.Secret(metav1.NamespaceSystem, manilaSecret, manila))
	}
	return setup, nil
}
