package proxmox_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func on(hosts ...string) *v1.ProxmoxPlacement { return &v1.ProxmoxPlacement{Nodes: hosts} }

func TestAMistakeInAClusterIsFoundOffline(t *testing.T) {
	for want, edit := range map[string]func(*lab){
		`error spec.proxmox.nodes[0]: the Site does not allow host "pve9"`: func(l *lab) { l.cluster.Spec.Proxmox = on("pve9", "pve1", "pve2") },
		`[0].proxmox.storage: the Site does not allow storage "cehp"; write "ceph"`: func(l *lab) {
			l.web.Proxmox = &v1.ProxmoxPlacement{Storage: "cehp"}
		},
		`zone: on Proxmox a zone is a host, and the Site has no "east"`: func(l *lab) { l.web.Zone = "east" },
		"keep either zone or proxmox.nodes":                             func(l *lab) { l.web.Zone, l.web.Proxmox = "pve1", on("pve1") },
		"warning spec.controlPlane.replicas: 3 control-plane machines share 2 hosts": func(l *lab) {
			l.cluster.Spec.ControlPlane.Proxmox = on("pve1", "pve2")
		},
		"warning spec.addons.storage: the storage driver starts only":                   func(l *lab) { l.cluster.Spec.Addons.CloudController.Enabled = new(false) },
		"warning spec.proxmox.vmIDs: the storage driver's volumes belong to VM ID 9999": func(l *lab) { l.site.Spec.Proxmox.VMIDs = "9000-10999" },
		"Slipway writes this file":                  func(l *lab) { l.cluster.Spec.Files = []v1.File{{Path: "/etc/kubernetes/manifests/kube-vip.yaml"}} },
		`"memroy" is not supported; write "memory"`: func(l *lab) { l.cluster.Spec.WaivedChecks = []string{"memroy"} },

		`site "pve" has no network "lba"; write "lab"`:   func(l *lab) { l.cluster.Spec.Network.Name = "lba" },
		`pods: 192.0.0.0/16 overlaps network "lab"`:      func(l *lab) { l.cluster.Spec.Network.Pods = "192.0.0.0/16" },
		"services: 10.96.0.0/16 overlaps a name server":  func(l *lab) { l.site.Spec.Networks[0].DNS = []string{"10.96.0.53"} },
		"pods: 10.244.0.0/16 overlaps Proxmox's API":     func(l *lab) { l.site.Spec.Proxmox.URL = "https://10.244.0.9:8006" },
		`endpointAddresses of network "lab" do not hold`: func(l *lab) { l.cluster.Spec.Network.Endpoint = "192.0.2.1" },
		"these are 6 addresses, and the cluster can reach 7": func(l *lab) {
			l.cluster.Spec.Network.NodeAddresses = []string{"192.0.2.20-192.0.2.25"}
		},
		`can reach 205 machines while some are replaced, and network "lab" has addresses left for 180`: func(l *lab) { l.web.Replicas = new(int32(200)) },
		"can reach 7 machines while some are replaced, and has IDs for 6":                              func(l *lab) { l.site.Spec.Proxmox.VMIDsPerCluster = new(int32(6)) },
		"other clusters leave no 1000 machine IDs": func(l *lab) {
			l.site.Spec.Proxmox.VMIDs, l.more = "1000-2500", []spec.Object{sampleCluster("second")}
		},
		"cluster prod already has 192.0.2.25-192.0.2.30": func(l *lab) {
			second := sampleCluster("second")
			l.cluster.Spec.Network.NodeAddresses, second.Spec.Network.NodeAddresses = []string{"192.0.2.20-192.0.2.30"}, []string{"192.0.2.25-192.0.2.40"}
			l.more = []spec.Object{second}
		},
	} {
		l := offlineLab(t)
		edit(l)
		requireFindings(t, l.findings(), want)
	}
}

func TestARunningClusterKeepsItsPlace(t *testing.T) {
	for want, edit := range map[string]func(*lab){
		`endpoint: a running cluster cannot go from "192.0.2.10" to "192.0.2.11"`: func(l *lab) { l.cluster.Spec.Network.Endpoint = "192.0.2.11" },
		`name: a running cluster cannot go from "lab" to "other"`:                 func(l *lab) { l.cluster.Spec.Network.Name = "other" },
		"cannot give up 192.0.2.20-192.0.2.21":                                    func(l *lab) { l.cluster.Spec.Network.NodeAddresses = []string{"192.0.2.22-192.0.2.40"} },
	} {
		l := offlineLab(t)
		l.start()
		edit(l)
		requireFindings(t, l.findings(), want)
	}

	l := offlineLab(t)
	l.start()
	l.site.Spec.Networks[0].NodeAddresses, l.site.Spec.Networks[0].ServiceAddresses = []string{"192.0.2.100-192.0.2.199"}, []string{"192.0.2.26-192.0.2.99"}
	requireFindings(t, l.findings(), "clusters hold 192.0.2.26")
}

func TestAClusterGrowsIntoAWiderPoolAndNoticesNoOtherNetwork(t *testing.T) {
	l := offlineLab(t)
	l.site.Spec.Networks[0].NodeAddresses = []string{"192.0.2.20-192.0.2.26"}
	l.start()

	l.site.Spec.Networks[0].NodeAddresses = []string{"192.0.2.20-192.0.2.26", "192.0.2.64/28"}
	l.site.Spec.Networks = append([]v1.SiteNetwork{{
		Name: "new", CIDR: "198.51.100.0/24", Gateway: "198.51.100.1", DNS: []string{"198.51.100.1"},
		EndpointAddresses: []string{"198.51.100.2"}, NodeAddresses: []string{"198.51.100.128/26"},
	}}, l.site.Spec.Networks...)
	l.site.Spec.Credentials = "renamed"
	result := l.review(t.Context())
	require.False(t, result.Clusters[0].Changed())
	require.Empty(t, result.Updates(result.Clusters[0]))

	l.web.Replicas = new(int32(4))
	grown := l.start().Revision.Reserved
	require.Equal(t, v1.Reservation{
		Network: "lab", Endpoint: "192.0.2.10", NodeAddresses: []string{"192.0.2.20-192.0.2.26", "192.0.2.64-192.0.2.65"}, ServiceAddresses: []string{"192.0.2.200-192.0.2.207"}, MachineIDs: "100000-100999",
	}, grown)

	l.web.Replicas, l.cluster.Spec.Revision = new(int32(1)), "refreshed"
	require.Equal(t, grown, l.start().Revision.Reserved)
}
