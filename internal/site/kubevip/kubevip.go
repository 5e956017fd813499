// Package kubevip holds a cluster's API address on one of its control-plane
// machines, for sites that have no load balancer. Any change to its output
// replaces control planes: see render.Revision.
package kubevip

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const (
	// ManifestPath is where the static pod is written.
	ManifestPath = "/etc/kubernetes/manifests/kube-vip.yaml"
	// Port is the API's.
	Port = 6443

	image = "ghcr.io/kube-vip/kube-vip:v1.2.4"

	// From this minor on, admin.conf has no rights until kubeadm has reached the API, which is behind kube-vip.
	firstWithSuperAdmin = 29
	// Only the first machine has an InitConfiguration, in cloud-init's place or Ignition's.
	raise = "if grep -qs '^kind: InitConfiguration' /run/kubeadm/kubeadm.yaml /etc/kubeadm.yml; then " +
		"sed -i 's#path: /etc/kubernetes/admin.conf#path: /etc/kubernetes/super-admin.conf#' " + ManifestPath + "; fi"
	// cloud-init takes its verdict from the last command, so that must fail if kubeadm did.
	lower = "test -f /run/cluster-api/bootstrap-success.complete && " +
		"sed -i 's#path: /etc/kubernetes/super-admin.conf#path: /etc/kubernetes/admin.conf#' " + ManifestPath
)

// manifest is text, since a newer Kubernetes library may encode the same Pod differently.
// With no interface named, kube-vip takes that of the default route.
const manifest = `apiVersion: v1
kind: Pod
metadata:
  name: kube-vip
  namespace: kube-system
spec:
  hostNetwork: true
  priorityClassName: system-node-critical
  hostAliases:
    - {ip: 127.0.0.1, hostnames: [kubernetes]}
  containers:
    - name: kube-vip
      image: ` + image + `
      args: [manager, --prometheusHTTPServer=]
      env:
        - {name: address, value: %q}
        - {name: port, value: "%d"}
        - {name: vip_subnet, value: "32"}
%s
        - {name: cp_enable, value: "true"}
        - {name: cp_namespace, value: kube-system}
        - {name: vip_leaderelection, value: "true"}
        - {name: vip_leaseduration, value: "15"}
        - {name: vip_renewdeadline, value: "10"}
        - {name: vip_retryperiod, value: "2"}
      securityContext:
        capabilities: {add: [NET_ADMIN, NET_RAW], drop: [ALL]}
      volumeMounts:
        - {name: kubeconfig, mountPath: /etc/kubernetes/admin.conf, readOnly: true}
  volumes:
    - name: kubeconfig
      hostPath:
        path: /etc/kubernetes/admin.conf
        type: File
`

const (
	byARP = `        - {name: vip_arp, value: "true"}`
	// byBGP keeps the address on the loopback device, since it is of no subnet. Only the leader announces it.
	byBGP = `        - {name: vip_arp, value: "false"}
        - {name: vip_interface, value: lo}
        - {name: bgp_enable, value: "true"}
        - {name: bgp_routerid, value: ` + site.NodeAddressMark + `}
        - {name: bgp_as, value: "%d"}
        - {name: bgp_peers, value: %q}`
)

// Endpoint is where nodes and kubeconfigs find the API.
func Endpoint(revision *v1.ClusterRevisionSpec) clusterv1.APIEndpoint {
	return clusterv1.APIEndpoint{Host: cmp.Or(revision.Cluster.Network.EndpointName, revision.Reserved.Endpoint), Port: Port}
}

// Add has control-plane machines announce the cluster's endpoint: by ARP, or by BGP if it is outside the subnet.
func Add(rendered *site.Infrastructure, revision *v1.ClusterRevisionSpec) {
	if spec.IsTalos(&revision.Cluster) || spec.IsHosted(&revision.Cluster) {
		// Talos has a virtual IP of its own, and a hosted control plane a Service.
		return
	}
	announcement := byARP
	if spec.IsEndpointRouted(revision) {
		bgp := spec.BGPOf(revision)
		var peers []string
		for _, peer := range bgp.Peers {
			peers = append(peers, fmt.Sprint(peer.Address, ":", peer.ASN))
		}
		// Reordering the peers replaces no machine.
		slices.Sort(peers)
		announcement = fmt.Sprintf(byBGP, bgp.ASN, strings.Join(peers, ","))
		rendered.ControlPlaneCommands = append(rendered.ControlPlaneCommands, site.FillInNodeAddress(ManifestPath))
	}
	rendered.ControlPlaneFiles = append(rendered.ControlPlaneFiles,
		bootstrapv1.File{Path: ManifestPath, Permissions: "0600", Content: fmt.Sprintf(manifest, revision.Reserved.Endpoint, Port, announcement)})
	rendered.Images = append(rendered.Images, image)
	if version, _ := spec.ParseVersion(revision.Image.Version); version.Minor >= firstWithSuperAdmin {
		rendered.ControlPlaneCommands = append(rendered.ControlPlaneCommands, raise)
		rendered.ControlPlaneFinalCommands = append(rendered.ControlPlaneFinalCommands, lower)
	}
}

// Validate refuses a cluster's file that would overwrite the static pod. The report is about its spec.
func Validate(r finding.Report, cluster *v1.ManagedClusterSpec) {
	for i, file := range cluster.Files {
		if file.Path == ManifestPath {
			r.Field("files").Index(i).Field("path").Error("Slipway writes this file, for the API's virtual IP", "choose another path")
		}
	}
}
