package proxmox

import (
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/kubevip"
)

const (
	// Ignition fills in nothing, so a command does, from a file that the provider adds.
	uuidMark   = "VM_UUID"
	fillInUUID = `. /etc/proxmox-env && sed -i "s#proxmox://` + uuidMark + `#proxmox://$COREOS_CUSTOM_INSTANCE_ID#" /etc/kubeadm.yml`

	// Cluster API's unit waits for neither the runtime nor an address, and its PATH lacks Flatcar's place for added programs.
	kubeadmUnit = `systemd:
  units:
    - name: kubeadm.service
      enabled: true
      dropins:
        - name: 10-slipway.conf
          contents: |
            [Unit]
            Wants=containerd.service network-online.target
            After=containerd.service network-online.target
            [Service]
            Environment=PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/opt/bin
`
)

func usesIgnition(image v1.NodeImageSpec) bool { return image.OS == "flatcar" }

// addBootstrap gives kubeadm no node name: it takes the host's, which the provider sets to the VM's.
func addBootstrap(rendered *site.Infrastructure, revision *v1.ClusterRevisionSpec) {
	uuid, config := "{{ ds.meta_data.instance_id }}", "/run/kubeadm/*.yaml"
	if usesIgnition(revision.Image) {
		uuid, config, rendered.Ignition, rendered.Commands = uuidMark, "/etc/kubeadm.yml", kubeadmUnit, []string{fillInUUID}
	}
	rendered.Registration.KubeletExtraArgs = []bootstrapv1.Arg{{Name: "provider-id", Value: new("proxmox://" + uuid)}}
	if revision.Cluster.Addons.CloudController.IsOn() {
		// The cloud controller gives a node only the address that its kubelet names.
		for _, flag := range []bootstrapv1.Arg{{Name: "cloud-provider", Value: new("external")}, {Name: "node-ip", Value: new(site.NodeAddressMark)}} {
			// A cluster that once brought its own controller has the flag already, and Cluster API takes none twice.
			if _, given := revision.Cluster.Kubelet.ExtraArgs[flag.Name]; !given {
				rendered.Registration.KubeletExtraArgs = append(rendered.Registration.KubeletExtraArgs, flag)
			}
		}
		rendered.Commands = append(rendered.Commands, site.FillInNodeAddress(config))
	}
	kubevip.Add(rendered, revision)
}
