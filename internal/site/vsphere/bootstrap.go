package vsphere

import (
	_ "embed"
	"encoding/base64"

	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/kubevip"
)

const (
	// cloudInitName is the VM's, which the provider puts in its metadata.
	cloudInitName = "{{ local_hostname }}"
	// Ignition fills in nothing, so the script replaces this.
	ignitionName      = "vm-host-name"
	flatcarScriptPath = "/etc/slipway/flatcar-guest.sh"

	// Cluster API's unit does not wait for the runtime, and its PATH lacks Flatcar's places for added programs.
	// It must not wait for the network, which it may be the one to set up.
	flatcarUnit = `systemd:
  units:
    - name: kubeadm.service
      enabled: true
      dropins:
        - name: 10-slipway.conf
          contents: |
            [Unit]
            Wants=containerd.service
            After=containerd.service
            [Service]
            Environment=PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/opt/bin:/usr/share/oem/bin:/usr/lib/systemd
`
)

// flatcarScript is part of every Flatcar template, so any edit of it replaces machines.
//
//go:embed flatcar-guest.sh
var flatcarScript []byte

// addBootstrap names the node after its VM. By that name the cloud controller finds it, and gives it its provider ID.
func addBootstrap(rendered *site.Infrastructure, revision *v1.ClusterRevisionSpec) {
	rendered.Registration = bootstrapv1.NodeRegistrationOptions{
		Name: cloudInitName, KubeletExtraArgs: []bootstrapv1.Arg{{Name: "cloud-provider", Value: new("external")}},
	}
	rendered.Commands = []string{"hostnamectl set-hostname " + cloudInitName, "echo 127.0.0.1 " + cloudInitName + " >>/etc/hosts"}
	if revision.Image.OS == "flatcar" {
		rendered.Registration.Name, rendered.Ignition, rendered.Commands = ignitionName, flatcarUnit, nil
		rendered.Prepare = func(string) ([]bootstrapv1.File, []string) {
			script := bootstrapv1.File{Path: flatcarScriptPath, Permissions: "0644", Encoding: bootstrapv1.Base64, Content: base64.StdEncoding.EncodeToString(flatcarScript)}
			return []bootstrapv1.File{script}, []string{"sh " + flatcarScriptPath + " /etc"}
		}
	}
	kubevip.Add(rendered, revision)
}
