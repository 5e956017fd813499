package localinfra

import (
	"context"
	"fmt"
	"net/netip"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util"
	"sigs.k8s.io/cluster-api/util/annotations"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	localv1 "github.com/slipway-k8s/slipway/api/local/v1alpha1"
	"github.com/slipway-k8s/slipway/internal/localinfra/host"
)

// clusterReconciler keeps a LocalCluster's network and load balancer up.
type clusterReconciler struct {
	client client.Client
	host   provisioner
}

// Reconcile implements reconcile.Reconciler.
func (r *clusterReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	local := &localv1.LocalCluster{}
	if err := r.client.Get(ctx, req.NamespacedName, local); err != nil || annotations.IsExternallyManaged(local) {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	cluster, err := util.GetOwnerCluster(ctx, r.client, local.ObjectMeta)
	if client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}

	status := local.Status.DeepCopy()
	var found outcome
	switch {
	case setPaused(&status.Conditions, local, cluster):
	case !local.DeletionTimestamp.IsZero():
		found = r.delete(ctx, local)
	case cluster == nil:
		return ctrl.Result{}, nil // Cluster API is yet to adopt it
	default:
		found = r.ensure(ctx, local)
	}

	found.setReady(&status.Conditions, local.Generation)
	if found.reason == localv1.ReadyReason {
		status.Initialization.Provisioned = new(true)
	}
	return found.result(editStatus(ctx, r.client, local, func() { local.Status = *status }))
}

func (r *clusterReconciler) ensure(ctx context.Context, local *localv1.LocalCluster) outcome {
	spec, err := hostCluster(local)
	if err != nil {
		return outcome{reason: localv1.ProvisioningFailedReason, message: err.Error()}
	}
	needs := host.Needs{Directory: spec.Directory, CIDR: spec.CIDR, Egress: spec.Egress}

	// Without a finalizer nothing is on the host, so even a manager that could
	// never have made the cluster can delete it.
	if !controllerutil.ContainsFinalizer(local, finalizer) {
		if problems := r.host.Check(ctx, needs); len(problems) > 0 {
			return hostNotReady(problems)
		}
		if err := edit(ctx, r.client, local, func() { controllerutil.AddFinalizer(local, finalizer) }); err != nil {
			return failed(localv1.ProvisioningFailedReason, err)
		}
	}

	endpoint, err := r.host.EnsureCluster(ctx, spec)
	if err != nil {
		return diagnose(ctx, r.host, needs, err)
	}
	err = edit(ctx, r.client, local, func() {
		local.Spec.ControlPlaneEndpoint = clusterv1.APIEndpoint{Host: endpoint.Addr().String(), Port: int32(endpoint.Port())}
	})
	if err != nil {
		return failed(localv1.ProvisioningFailedReason, err)
	}
	return ready
}

func (r *clusterReconciler) delete(ctx context.Context, local *localv1.LocalCluster) outcome {
	if !controllerutil.ContainsFinalizer(local, finalizer) {
		return outcome{}
	}
	spec, _ := hostCluster(local) // a spec that cannot be made can still be deleted
	return release(ctx, r.client, local, r.host.DeleteCluster(ctx, spec))
}

// hostCluster translates as much of the spec as it can.
func hostCluster(local *localv1.LocalCluster) (host.Cluster, error) {
	spec := host.Cluster{Location: locationOf(local), Owner: ownerOf(local), Egress: local.Spec.Egress}
	var err error
	if address := local.Spec.ControlPlaneEndpoint.Host; address != "" {
		if spec.Endpoint, err = netip.ParseAddr(address); err != nil || !spec.Endpoint.Is4() {
			return spec, fmt.Errorf("spec.controlPlaneEndpoint.host %q is not an IPv4 address; leave it for the provider to set", address)
		}
	}
	if spec.CIDR, err = netip.ParsePrefix(local.Spec.CIDR); err != nil {
		return spec, fmt.Errorf("spec.cidr %q is not a range such as 10.213.0.0/16", local.Spec.CIDR)
	}
	return spec, nil
}

func locationOf(local *localv1.LocalCluster) host.Location {
	return host.Location{Directory: local.Spec.Directory, ID: local.Spec.ID}
}
