package simulator

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/secret"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	simv1 "github.com/slipway-k8s/slipway/api/simulator/v1alpha1"
	"github.com/slipway-k8s/slipway/internal/simulator/workload"
)

// pass is one look at one cluster.
type pass struct {
	*Simulator
	key client.ObjectKey
	// cluster and faults are empty if there is no such object.
	cluster clusterv1.Cluster
	faults  simv1.FaultSet
	// world is nil until the cluster's infrastructure is made, and once it is gone.
	world *workload.Cluster
}

// Reconcile implements reconcile.Reconciler.
func (s *Simulator) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	p := &pass{Simulator: s, key: request.NamespacedName, world: s.fleet.Get(request.NamespacedName)}
	err := p.run(ctx)
	// The cache lags behind Cluster API's writes, which is not worth a line in the log.
	if apierrors.IsConflict(err) {
		return ctrl.Result{RequeueAfter: minRetry}, nil
	}
	return ctrl.Result{}, err
}

func (p *pass) run(ctx context.Context) error {
	if err := errors.Join(
		client.IgnoreNotFound(p.client.Get(ctx, p.key, &p.cluster)),
		client.IgnoreNotFound(p.client.Get(ctx, p.key, &p.faults)),
	); err != nil {
		return err
	}
	infrastructure, err := p.reconcileCluster(ctx)
	if err != nil {
		return err
	}
	if p.world == nil {
		return errors.Join(p.reconcileMachines(ctx), p.acknowledgeFaults(ctx))
	}
	if err := p.world.SetFaults(p.liveFaults()); err != nil {
		return err
	}
	machinesErr := p.reconcileMachines(ctx)
	serveErr := p.serve(ctx)
	if err := p.reportCluster(ctx, infrastructure, serveErr); err != nil || serveErr != nil {
		return errors.Join(machinesErr, serveErr, err)
	}
	return errors.Join(machinesErr, p.acknowledgeFaults(ctx))
}

func (p *pass) serve(ctx context.Context) error {
	// The authorities exist before any machine has its bootstrap data.
	if len(p.world.Machines()) > 0 && p.cluster.UID != "" {
		api, apiErr := p.authority(ctx, secret.ClusterCA)
		etcd, etcdErr := p.authority(ctx, secret.EtcdCA)
		if err := errors.Join(apiErr, etcdErr); err != nil {
			return err
		}
		if err := p.world.Trust(api, etcd); err != nil {
			return err
		}
	}
	return p.world.Serve(ctx)
}

func (p *pass) authority(ctx context.Context, purpose secret.Purpose) (workload.KeyPair, error) {
	var found corev1.Secret
	key := client.ObjectKey{Namespace: p.key.Namespace, Name: secret.Name(p.key.Name, purpose)}
	err := p.cache.Get(ctx, key, &found)
	if apierrors.IsNotFound(err) {
		err = p.client.Get(ctx, key, &found)
	}
	return workload.KeyPair{Certificate: string(found.Data[secret.TLSCrtDataName]), Key: string(found.Data[secret.TLSKeyDataName])}, err
}

// liveFaults leaves out the faults of machines that are not there.
func (p *pass) liveFaults() []simv1.Fault {
	return slices.DeleteFunc(slices.Clone(p.faults.Spec.Faults), func(fault simv1.Fault) bool {
		if fault.Machine == "" || p.world == nil {
			return fault.Machine != ""
		}
		machine, on := p.world.Machine(fault.Machine)
		return !on || machine.Hung
	})
}

// acknowledgeFaults tells whoever changed the faults that they are in effect.
func (p *pass) acknowledgeFaults(ctx context.Context) error {
	if live := p.liveFaults(); len(live) < len(p.faults.Spec.Faults) {
		p.faults.Spec.Faults = live
		return client.IgnoreNotFound(p.client.Update(ctx, &p.faults))
	}
	if p.faults.Status.ObservedGeneration == p.faults.Generation {
		return nil
	}
	p.faults.Status.ObservedGeneration = p.faults.Generation
	return client.IgnoreNotFound(p.client.Status().Update(ctx, &p.faults))
}
