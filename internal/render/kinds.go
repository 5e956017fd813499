package render

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// The kinds of Cluster API's own that are rendered.
var (
	ClusterKind           = clusterv1.GroupVersion.WithKind("Cluster")
	DeploymentKind        = clusterv1.GroupVersion.WithKind("MachineDeployment")
	HealthCheckKind       = clusterv1.GroupVersion.WithKind("MachineHealthCheck")
	ControlPlaneKind      = controlplanev1.GroupVersion.WithKind("KubeadmControlPlane")
	BootstrapTemplateKind = bootstrapv1.GroupVersion.WithKind("KubeadmConfigTemplate")
)

// The kinds that can take the place of the last two.
var (
	TalosControlPlaneKind  = schema.GroupVersionKind{Group: ControlPlaneKind.Group, Version: "v1alpha3", Kind: "TalosControlPlane"}
	TalosTemplateKind      = schema.GroupVersionKind{Group: BootstrapTemplateKind.Group, Version: "v1alpha3", Kind: "TalosConfigTemplate"}
	KamajiControlPlaneKind = schema.GroupVersionKind{Group: ControlPlaneKind.Group, Version: "v1alpha2", Kind: "KamajiControlPlane"}
)

// ControlPlaneOf returns the kind and the name of a cluster's control plane.
func ControlPlaneOf(name string, cluster *v1.ManagedClusterSpec) (schema.GroupVersionKind, string) {
	switch {
	case spec.IsTalos(cluster):
		// Its provider takes no pattern, and names each machine after it.
		return TalosControlPlaneKind, name + "-" + names.ControlPlaneInNode
	case spec.IsHosted(cluster):
		return KamajiControlPlaneKind, names.Group(name, names.ControlPlane)
	}
	return ControlPlaneKind, names.Group(name, names.ControlPlane)
}

// KindsOf lists the kinds of a cluster's control plane and of its workers' bootstrap.
func KindsOf(cluster *v1.ManagedClusterSpec) []schema.GroupVersionKind {
	controlPlane, _ := ControlPlaneOf("", cluster)
	if spec.IsTalos(cluster) {
		return []schema.GroupVersionKind{controlPlane, TalosTemplateKind}
	}
	return []schema.GroupVersionKind{controlPlane, BootstrapTemplateKind}
}
