package localinfra

import (
	"context"
	"fmt"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	localv1 "github.com/slipway-k8s/slipway/api/local/v1alpha1"
	"github.com/slipway-k8s/slipway/internal/localinfra/host"
)

const (
	// These annotations arrive with the finalizer, and lead to the machine
	// even when its Cluster and LocalCluster are gone.
	directoryAnnotation = "local.slipway.dev/directory"
	clusterIDAnnotation = "local.slipway.dev/cluster-id"

	providerIDPrefix = "slipway:///"
	defaultPodRange  = "10.244.0.0/16"
)

// machineReconciler boots a LocalMachine and reports on it.
type machineReconciler struct {
	client client.Client
	host   provisioner
}

// Reconcile implements reconcile.Reconciler.
func (r *machineReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	local := &localv1.LocalMachine{}
	if err := r.client.Get(ctx, req.NamespacedName, local); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	machine, cluster, err := r.owners(ctx, local)
	if err != nil {
		return ctrl.Result{}, err
	}

	status := local.Status.DeepCopy()
	var found outcome
	switch {
	case setPaused(&status.Conditions, local, cluster):
	case !local.DeletionTimestamp.IsZero():
		found = r.delete(ctx, local)
	case machine == nil || cluster == nil:
		return ctrl.Result{}, nil // Cluster API is yet to adopt it
	default:
		found = r.ensure(ctx, local, machine, cluster, status)
	}

	found.setReady(&status.Conditions, local.Generation)
	return found.result(editStatus(ctx, r.client, local, func() { local.Status = *status }))
}

// owners returns nil for an owner that is gone or was never set.
func (r *machineReconciler) owners(ctx context.Context, local *localv1.LocalMachine) (*clusterv1.Machine, *clusterv1.Cluster, error) {
	machine, err := util.GetOwnerMachine(ctx, r.client, local.ObjectMeta)
	if client.IgnoreNotFound(err) != nil {
		return nil, nil, err
	}
	name := local.Labels[clusterv1.ClusterNameLabel]
	if machine != nil {
		name = machine.Spec.ClusterName
	}
	if name == "" {
		return machine, nil, nil
	}
	cluster, err := util.GetClusterByName(ctx, r.client, local.Namespace, name)
	return machine, cluster, client.IgnoreNotFound(err)
}

func (r *machineReconciler) ensure(ctx context.Context, local *localv1.LocalMachine, machine *clusterv1.Machine, cluster *clusterv1.Cluster, status *localv1.LocalMachineStatus) outcome {
	if !infrastructureProvisioned(cluster) {
		return waitingForNetwork
	}
	localCluster := &localv1.LocalCluster{}
	key := client.ObjectKey{Namespace: cluster.Namespace, Name: cluster.Spec.InfrastructureRef.Name}
	if err := r.client.Get(ctx, key, localCluster); err != nil {
		return failed(localv1.WaitingForClusterInfrastructureReason, err)
	}
	err := edit(ctx, r.client, local, func() {
		if controllerutil.AddFinalizer(local, finalizer) || !metav1.HasAnnotation(local.ObjectMeta, clusterIDAnnotation) {
			metav1.SetMetaDataAnnotation(&local.ObjectMeta, directoryAnnotation, localCluster.Spec.Directory)
			metav1.SetMetaDataAnnotation(&local.ObjectMeta, clusterIDAnnotation, localCluster.Spec.ID)
		}
	})
	if err != nil {
		return failed(localv1.ProvisioningFailedReason, err)
	}
	if machine.Spec.Bootstrap.DataSecretName == nil {
		return outcome{reason: localv1.WaitingForBootstrapDataReason, message: "waiting for Cluster API to write the machine's bootstrap data"}
	}
	pods, err := podRange(cluster)
	if err != nil {
		return outcome{reason: localv1.ProvisioningFailedReason, message: err.Error()}
	}

	seen, err := r.host.EnsureMachine(ctx, host.Machine{
		MachineRef:   machineRef(local),
		ClusterOwner: ownerOf(localCluster),
		ControlPlane: util.IsControlPlaneMachine(machine),
		Image:        local.Spec.Image,
		CPU:          int(local.Spec.CPU),
		Memory:       local.Spec.Memory.Value(),
		Pods:         pods,
		BootstrapData: func(ctx context.Context) ([]byte, error) {
			return r.bootstrapData(ctx, client.ObjectKey{Namespace: machine.Namespace, Name: *machine.Spec.Bootstrap.DataSecretName})
		},
	})
	if err != nil {
		return r.explain(ctx, local, localCluster, err)
	}
	if seen.Phase == host.Running {
		if err := edit(ctx, r.client, local, func() { local.Spec.ProviderID = providerIDPrefix + local.Name }); err != nil {
			return failed(localv1.ProvisioningFailedReason, err)
		}
	}
	return report(local.Name, seen, status)
}

func (r *machineReconciler) delete(ctx context.Context, local *localv1.LocalMachine) outcome {
	if !controllerutil.ContainsFinalizer(local, finalizer) {
		return outcome{}
	}
	return release(ctx, r.client, local, r.host.DeleteMachine(ctx, machineRef(local)))
}

func (r *machineReconciler) bootstrapData(ctx context.Context, key client.ObjectKey) ([]byte, error) {
	secret := &corev1.Secret{}
	if err := r.client.Get(ctx, key, secret); err != nil {
		return nil, fmt.Errorf("read the bootstrap data: %w", err)
	}
	if format := string(secret.Data["format"]); format != "" && format != "cloud-config" {
		return nil, fmt.Errorf("the bootstrap data in Secret %s is not cloud-config, the only format that local machines run", key.Name)
	}
	if len(secret.Data["value"]) == 0 {
		return nil, fmt.Errorf("there is no bootstrap data under the key value in Secret %s", key.Name)
	}
	return secret.Data["value"], nil
}

// ofCluster lists the machines to wake when a Cluster changes.
func (r *machineReconciler) ofCluster(ctx context.Context, cluster client.Object) []ctrl.Request {
	machines := &localv1.LocalMachineList{}
	err := r.client.List(ctx, machines, client.InNamespace(cluster.GetNamespace()), client.MatchingLabels{clusterv1.ClusterNameLabel: cluster.GetName()})
	if err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Could not list a cluster's LocalMachines", "cluster", cluster.GetName())
	}
	requests := make([]ctrl.Request, len(machines.Items))
	for i := range machines.Items {
		requests[i].NamespacedName = client.ObjectKeyFromObject(&machines.Items[i])
	}
	return requests
}

func machineRef(local *localv1.LocalMachine) host.MachineRef {
	return host.MachineRef{
		Cluster:     host.Location{Directory: local.Annotations[directoryAnnotation], ID: local.Annotations[clusterIDAnnotation]},
		Name:        local.Name,
		Owner:       ownerOf(local),
		Provisioned: local.Spec.ProviderID != "",
	}
}

func podRange(cluster *clusterv1.Cluster) (netip.Prefix, error) {
	text := defaultPodRange
	if blocks := cluster.Spec.ClusterNetwork.Pods.CIDRBlocks; len(blocks) > 0 {
		text = blocks[0]
	}
	pods, err := netip.ParsePrefix(text)
	if err != nil {
		return pods, fmt.Errorf("the Cluster's pod range %q is not a range such as %s", text, defaultPodRange)
	}
	return pods.Masked(), nil
}
