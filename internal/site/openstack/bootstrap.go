package openstack

import (
	_ "embed"
	"encoding/base64"
	"fmt"

	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
)

const (
	mountScriptPath = "/etc/slipway/mount-volume.sh"

	// Ignition fills in nothing, so a command does, from what Flatcar's metadata agent writes.
	idMark, nameMark = "SERVER_UUID", "server-host-name"
	fillIn           = `. /run/metadata/flatcar; sed -i -e "s#openstack:///` + idMark + `#openstack:///${COREOS_OPENSTACK_INSTANCE_UUID:?}#"` +
		` -e "s#name: ` + nameMark + `#name: ${COREOS_OPENSTACK_HOSTNAME%%.*}#" /etc/kubeadm.yml`

	// Cluster API's unit waits for neither that agent nor the runtime, and its PATH lacks Flatcar's place for added programs.
	flatcarUnits = `systemd:
  units:
    - name: coreos-metadata-sshkeys@.service
      enabled: true
    - name: kubeadm.service
      enabled: true
      dropins:
        - name: 10-slipway.conf
          contents: |
            [Unit]
            Wants=containerd.service coreos-metadata.service
            After=containerd.service coreos-metadata.service
            [Service]
            Environment=PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/opt/bin
`
)

// mountScript is part of every template that has a volume, so any edit of it replaces machines.
//
//go:embed mount-volume.sh
var mountScript []byte

// mounts says, by the key of its setting, where a volume goes and which service must be stopped for that.
var mounts = map[string]struct{ label, dir, service string }{
	"etcdVolume":      {"etcd", "/var/lib/etcd", ""},
	"containerVolume": {"containers", "/var/lib/containerd", " containerd"},
}

// addBootstrap names the node after the server, by which the cloud controller finds it.
func addBootstrap(rendered *site.Infrastructure, revision *v1.ClusterRevisionSpec) {
	id, name := "{{ instance_id }}", "{{ local_hostname }}"
	if revision.Image.OS == "flatcar" {
		id, name, rendered.Ignition, rendered.Commands = idMark, nameMark, flatcarUnits, []string{fillIn}
	}
	rendered.Registration = bootstrapv1.NodeRegistrationOptions{Name: name, KubeletExtraArgs: []bootstrapv1.Arg{
		{Name: "cloud-provider", Value: new("external")}, {Name: "provider-id", Value: new("openstack:///" + id)},
	}}
	rendered.Prepare = func(group string) (files []bootstrapv1.File, commands []string) {
		for _, volume := range volumesOf(shapeIn(revision, group).OpenStackMachines) {
			if mount, ok := mounts[volume.key]; ok {
				// cloud-init would go on to kubeadm after a command that failed.
				commands = append(commands, fmt.Sprintf("sh %s %d %s %s%s || exit 1", mountScriptPath, volume.gib()*gibibyte, mount.label, mount.dir, mount.service))
				files = []bootstrapv1.File{{Path: mountScriptPath, Permissions: "0644", Encoding: bootstrapv1.Base64, Content: base64.StdEncoding.EncodeToString(mountScript)}}
			}
		}
		return files, commands
	}
}
