package kubevirt

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// The parts of the provider's and KubeVirt's APIs that Slipway sets.

var infrastructure = schema.GroupVersion{Group: "infrastructure.cluster.x-k8s.io", Version: "v1alpha1"}

type clusterSpec struct {
	ControlPlaneEndpoint clusterv1.APIEndpoint `json:"controlPlaneEndpoint,omitzero"`
	Service              struct {
		Metadata metadata `json:"metadata"`
		Spec     struct {
			Type string `json:"type"`
		} `json:"spec"`
	} `json:"controlPlaneServiceTemplate"`
	Secret named `json:"infraClusterSecretRef,omitzero"`
}

type metadata struct {
	Name      string            `json:"name,omitempty"`
	Namespace string            `json:"namespace,omitempty"`
	Labels    map[string]string `json:"labels"`
}

type named struct {
	Name string `json:"name"`
}

type machineSpec struct {
	BootstrapCheck struct {
		Strategy string `json:"checkStrategy"`
	} `json:"virtualMachineBootstrapCheck"`
	VM struct {
		Metadata metadata `json:"metadata"`
		Spec     vmSpec   `json:"spec"`
	} `json:"virtualMachineTemplate"`
}

type vmSpec struct {
	RunStrategy string       `json:"runStrategy"`
	DataVolumes []dataVolume `json:"dataVolumeTemplates"`
	Template    struct {
		Metadata metadata     `json:"metadata"`
		Spec     instanceSpec `json:"spec"`
	} `json:"template"`
}

type dataVolume struct {
	Metadata metadata `json:"metadata"`
	Spec     struct {
		Source struct {
			Registry struct {
				URL        string `json:"url"`
				PullMethod string `json:"pullMethod"`
			} `json:"registry"`
		} `json:"source"`
		Storage struct {
			Class     string                            `json:"storageClassName,omitempty"`
			Resources corev1.VolumeResourceRequirements `json:"resources"`
		} `json:"storage"`
	} `json:"spec"`
}

type instanceSpec struct {
	Architecture     string            `json:"architecture"`
	NodeSelector     map[string]string `json:"nodeSelector,omitempty"`
	Affinity         *corev1.Affinity  `json:"affinity,omitempty"`
	EvictionStrategy string            `json:"evictionStrategy"`
	Domain           struct {
		CPU struct {
			Cores int32 `json:"cores"`
		} `json:"cpu"`
		Memory struct {
			Guest string `json:"guest"`
		} `json:"memory"`
		Devices struct {
			Disks      []disk `json:"disks"`
			Interfaces []card `json:"interfaces"`
			Multiqueue bool   `json:"networkInterfaceMultiqueue"`
		} `json:"devices"`
	} `json:"domain"`
	Networks []network `json:"networks"`
	Volumes  []volume  `json:"volumes"`
}

type disk struct {
	Name string `json:"name"`
	Disk struct {
		Bus string `json:"bus"`
	} `json:"disk"`
}

type card struct {
	Name   string   `json:"name"`
	Bridge struct{} `json:"bridge"`
}

type network struct {
	Name   string    `json:"name"`
	Pod    *struct{} `json:"pod,omitempty"`
	Multus struct {
		NetworkName string `json:"networkName"`
	} `json:"multus,omitzero"`
}

type volume struct {
	Name       string `json:"name"`
	DataVolume named  `json:"dataVolume"`
}
