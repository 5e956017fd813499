package kubevirt

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/kube"
)

// What is read in a host cluster.
var (
	virtualization = schema.GroupVersion{Group: "kubevirt.io", Version: "v1"}

	installations  = virtualization.WithResource("kubevirts")
	vms            = virtualization.WithResource("virtualmachines")
	instances      = virtualization.WithResource("virtualmachineinstances")
	dataVolumes    = schema.GroupVersionResource{Group: "cdi.kubevirt.io", Version: "v1beta1", Resource: "datavolumes"}
	attachments    = schema.GroupVersionResource{Group: "k8s.cni.cncf.io", Version: "v1", Resource: "network-attachment-definitions"}
	storageClasses = storagev1.SchemeGroupVersion.WithResource("storageclasses")
	serviceCIDRs   = networkingv1.SchemeGroupVersion.WithResource("servicecidrs")
	namespaces     = kube.Core("namespaces")
	nodes          = kube.Core("nodes")
	quotas         = kube.Core("resourcequotas")
	services       = kube.Core("services")
)

// object is enough of KubeVirt's installation, a VM, its instance or its volume.
type object struct {
	kube.Object
	Status struct {
		Conditions                       kube.Conditions
		Phase, PrintableStatus, NodeName string
		Interfaces                       []struct{ IPAddress string }
	}
}

type node struct {
	kube.Object
	Spec   corev1.NodeSpec
	Status struct {
		Allocatable corev1.ResourceList
		Addresses   []corev1.NodeAddress
	}
}

// connection implements site.Connection and site.Census.
type connection struct {
	own, other *kube.Cluster
	// promised is what the clusters that were checked so far would take of each quota.
	promised site.Promises
}

// Connect implements site.Provider.
func (p Provider) Connect(login site.Login) site.Connection {
	return &connection{own: kube.Own(p.Manager, "a Site without kubevirt.server has its VMs in the manager's cluster"), other: reachedWith(login)}
}

// Reach implements site.Connection.
func (*connection) Reach(context.Context) error { return nil }

// reach returns a Site's host cluster, and why it cannot be asked.
func (c *connection) reach(ctx context.Context, at *v1.SiteSpec) (*kube.Cluster, error) {
	host := c.own
	if at.KubeVirt.Server != "" {
		host = c.other
	}
	return host, host.Reach(ctx)
}
