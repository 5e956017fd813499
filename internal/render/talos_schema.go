package render

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
)

// The parts of Talos's machine configuration that Slipway sets.

type talosPatch struct {
	Machine talosMachine `json:"machine"`
	Cluster talosCluster `json:"cluster"`
}

type talosMachine struct {
	Kubelet struct {
		ExtraArgs   flags `json:"extraArgs,omitempty"`
		ExtraConfig struct {
			Taints []corev1.Taint `json:"registerWithTaints"`
		} `json:"extraConfig,omitzero"`
		NodeIP struct {
			Subnets []string `json:"validSubnets"`
		} `json:"nodeIP,omitzero"`
	} `json:"kubelet,omitzero"`
	Network struct {
		Interfaces []talosInterface `json:"interfaces"`
	} `json:"network,omitzero"`
	Install struct {
		Disk  string `json:"disk"`
		Image string `json:"image"`
	} `json:"install,omitzero"`
	Features struct {
		KubePrism talosSwitch     `json:"kubePrism"`
		APIAccess *talosAPIAccess `json:"kubernetesTalosAPIAccess,omitempty"`
	} `json:"features"`
	Files []talosFile       `json:"files,omitempty"`
	Env   map[string]string `json:"env,omitempty"`
	Time  struct {
		Servers []string `json:"servers"`
	} `json:"time,omitzero"`
	Registries struct {
		Mirrors map[string]talosMirror `json:"mirrors"`
	} `json:"registries,omitzero"`
}

type talosSwitch struct {
	Enabled bool `json:"enabled"`
}

type talosInterface struct {
	Name     string `json:"interface,omitempty"`
	Selector struct {
		Physical bool `json:"physical"`
	} `json:"deviceSelector,omitzero"`
	DHCP bool `json:"dhcp,omitempty"`
	VIP  struct {
		IP string `json:"ip"`
	} `json:"vip"`
}

type talosAPIAccess struct {
	talosSwitch
	Roles      []string `json:"allowedRoles"`
	Namespaces []string `json:"allowedKubernetesNamespaces"`
}

type talosFile struct {
	Op          string `json:"op"`
	Path        string `json:"path"`
	Permissions uint64 `json:"permissions"`
	Content     string `json:"content"`
}

type talosMirror struct {
	Endpoints    []string `json:"endpoints"`
	OverridePath bool     `json:"overridePath"`
	SkipFallback bool     `json:"skipFallback"`
}

type talosCluster struct {
	Network struct {
		CNI struct {
			Name string `json:"name"`
		} `json:"cni"`
	} `json:"network"`
	Proxy struct {
		Disabled bool `json:"disabled"`
	} `json:"proxy,omitzero"`
	CloudProvider talosSwitch  `json:"externalCloudProvider,omitzero"`
	Discovery     *talosSwitch `json:"discovery,omitempty"`
	Etcd          struct {
		Subnets []string `json:"advertisedSubnets"`
	} `json:"etcd,omitzero"`
	APIServer         talosAPIServer `json:"apiServer,omitzero"`
	ControllerManager talosComponent `json:"controllerManager,omitzero"`
	Scheduler         talosComponent `json:"scheduler,omitzero"`
}

type talosComponent struct {
	ExtraArgs flags `json:"extraArgs,omitempty"`
}

type talosAPIServer struct {
	talosComponent
	CertSANs     []string          `json:"certSANs,omitempty"`
	Env          map[string]string `json:"env,omitempty"`
	ExtraVolumes []talosVolume     `json:"extraVolumes,omitempty"`
	AuditPolicy  json.RawMessage   `json:"auditPolicy,omitempty"`
	Admission    []talosAdmission  `json:"admissionControl,omitempty"`
}

type talosVolume struct {
	HostPath  string `json:"hostPath"`
	MountPath string `json:"mountPath"`
	ReadOnly  bool   `json:"readonly"`
}

type talosAdmission struct {
	Name          string `json:"name"`
	Configuration struct {
		Exemptions struct {
			Namespaces []string `json:"namespaces"`
		} `json:"exemptions"`
	} `json:"configuration"`
}

// talosDocument is any of the small documents beside the main one.
type talosDocument struct {
	APIVersion   string `json:"apiVersion"`
	Kind         string `json:"kind"`
	Name         string `json:"name,omitempty"`
	Certificates string `json:"certificates,omitempty"`
	APIURL       string `json:"apiUrl,omitempty"`
	Endpoint     string `json:"endpoint,omitempty"`
	URL          string `json:"url,omitempty"`
}
