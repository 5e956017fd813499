package render

import (
	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// The parts of the Talos providers' APIs that Slipway sets.

type talosControlPlaneSpec struct {
	Replicas               *int32                 `json:"replicas"`
	Version                string                 `json:"version"`
	InfrastructureTemplate corev1.ObjectReference `json:"infrastructureTemplate"`
	Config                 struct {
		ControlPlane talosConfigSpec `json:"controlplane"`
	} `json:"controlPlaneConfig"`
	Rollout struct {
		Type          string `json:"type"`
		RollingUpdate struct {
			MaxSurge int32 `json:"maxSurge"`
		} `json:"rollingUpdate"`
	} `json:"rolloutStrategy"`
}

type talosConfigSpec struct {
	GenerateType string `json:"generateType"`
	TalosVersion string `json:"talosVersion"`
	Hostname     struct {
		Source string `json:"source"`
	} `json:"hostname"`
	StrategicPatches []string `json:"strategicPatches"`
}

func (b *builder) talosControlPlane(template clusterv1.ContractVersionedObjectReference, replicas *int32) {
	controlPlane := talosControlPlaneSpec{Replicas: replicas, Version: "v" + b.image.Version, InfrastructureTemplate: corev1.ObjectReference{
		APIVersion: b.infrastructure.MachineTemplateKind.GroupVersion().String(), Kind: template.Kind, Namespace: b.Key.Namespace, Name: template.Name,
	}}
	controlPlane.Config.ControlPlane = b.talosConfig()
	if controlPlane.Rollout.Type = "RollingUpdate"; b.surges(*replicas) {
		controlPlane.Rollout.RollingUpdate.MaxSurge = 1
	}
	kind, name := ControlPlaneOf(b.Key.Name, &b.Revision.Cluster)
	b.add(kind, name, controlPlane)
}

func (b *builder) talosConfig() talosConfigSpec {
	// Left out, the version would follow the provider's release.
	talos, _ := spec.ParseVersion(b.image.Talos.Version)
	config := talosConfigSpec{GenerateType: "worker", TalosVersion: "v" + spec.Version{Minor: talos.Minor}.String(), StrategicPatches: b.talosPatches()}
	if config.Hostname.Source = "MachineName"; b.group == names.ControlPlane {
		config.GenerateType = "controlplane"
	}
	return config
}
