package addon

import (
	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

type talosControllerValues struct {
	Controllers []string `json:"enabledControllers"`
}

// talos leaves the nodes to the site's controller where that takes them, since only the first to see a node has a say.
func (b *builder) talos() {
	from := block{"talosCloudController", b.asked.TalosCloudController}
	if !from.IsOn() || !spec.IsTalos(&b.Revision.Cluster) {
		return
	}
	values, stage := talosControllerValues{[]string{"node-csr-approval"}}, v1.StageSystem
	if b.Talos.NamesNodes {
		values.Controllers, stage = append(values.Controllers, "cloud-node"), v1.StageCloud
	}
	b.release(from, stage, site.Release{Name: "talos-cloud-controller", Component: "talos-cloud-controller-manager-chart", Values: values}, v1.AddonPods{Placement: v1.PlaceEarly})
}

// ciliumOnTalos is left out of the values elsewhere.
type ciliumOnTalos struct {
	Security struct {
		Capabilities struct {
			Agent []string `json:"ciliumAgent"`
			Clean []string `json:"cleanCiliumState"`
		} `json:"capabilities"`
	} `json:"securityContext,omitzero"`
	Cgroup struct {
		AutoMount enabled `json:"autoMount"`
		HostRoot  string  `json:"hostRoot"`
	} `json:"cgroup,omitzero"`
}

// suitTalos gives up SYS_MODULE, which Talos grants to no pod, and takes the cgroups as Talos has mounted them.
func (v *ciliumValues) suitTalos(talos v1.Talos) {
	v.Security.Capabilities.Agent = []string{"CHOWN", "KILL", "NET_ADMIN", "NET_RAW", "IPC_LOCK", "SYS_ADMIN", "SYS_RESOURCE", "DAC_OVERRIDE", "FOWNER", "SETGID", "SETUID"}
	v.Security.Capabilities.Clean = []string{"NET_ADMIN", "SYS_ADMIN", "SYS_RESOURCE"}
	v.Cgroup.HostRoot = "/sys/fs/cgroup"
	if talos.HasKubePrism() {
		v.Host, v.Port = "localhost", "7445"
	}
}
