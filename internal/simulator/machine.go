package simulator

import (
	"context"
	"errors"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/internal/simulator/workload"
)

func (p *pass) reconcileMachines(ctx context.Context) error {
	var machines clusterv1.MachineList
	err := p.client.List(ctx, &machines, client.InNamespace(p.key.Namespace), client.MatchingLabels{clusterv1.ClusterNameLabel: p.key.Name}, client.UnsafeDisableDeepCopy)
	if err != nil {
		return err
	}
	var errs []error
	// What was powered on is looked after even if its Machine has gone.
	if p.world != nil {
		for _, machine := range p.world.Machines() {
			errs = append(errs, p.tend(ctx, machine))
		}
	}
	for i := range machines.Items {
		if p.world != nil {
			if _, on := p.world.Machine(machines.Items[i].Name); on {
				continue
			}
		}
		errs = append(errs, p.start(ctx, &machines.Items[i]))
	}
	return errors.Join(errs...)
}

// start powers a machine on once it has its bootstrap data.
func (p *pass) start(ctx context.Context, machine *clusterv1.Machine) error {
	object, err := p.find(ctx, machine.Spec.InfrastructureRef)
	switch {
	case object == nil:
		return err
	case object.paused:
		return p.report(ctx, object, nil)
	case object.deleting():
		return p.release(ctx, object)
	case p.world == nil || machine.Spec.Bootstrap.DataSecretName == nil || machine.DeletionTimestamp != nil:
		return nil
	}
	order, err := p.orderFor(ctx, machine, object.owner)
	if err != nil {
		return err
	}
	booted, err := p.world.Boot(order)
	if errors.Is(err, workload.ErrNoAPIServer) {
		return p.report(ctx, object, stillBooting)
	} else if err != nil {
		return err
	}
	// Cluster API turns to the API server as soon as it hears of the machine.
	if err := p.serve(ctx); err != nil {
		return err
	}
	return p.reportMachine(ctx, object, booted)
}

// tend looks after a machine that is on.
func (p *pass) tend(ctx context.Context, machine workload.Machine) error {
	object, err := p.find(ctx, machine.Owner.Ref)
	switch {
	case err != nil:
		return err
	case object == nil || object.owner != machine.Owner:
		return p.world.Destroy(machine.Name)
	case object.paused:
		return p.report(ctx, object, nil)
	case !object.deleting():
		return p.reportMachine(ctx, object, machine)
	}
	if err := p.world.Destroy(machine.Name); err != nil {
		return err
	}
	return p.release(ctx, object)
}

func (p *pass) reportMachine(ctx context.Context, object *infrastructure, machine workload.Machine) error {
	if machine.Hung {
		if err := p.claim(ctx, object, nil); err != nil {
			return err
		}
		return p.report(ctx, object, stillBooting)
	}
	if err := p.claim(ctx, object, machine.ProviderID(), "spec", "providerID"); err != nil {
		return err
	}
	return p.report(ctx, object, func(status *contractStatus) {
		status.setReady()
		status.Addresses = []clusterv1.MachineAddress{
			{Type: clusterv1.MachineHostName, Address: machine.Name},
			{Type: clusterv1.MachineInternalIP, Address: machine.Address.String()},
		}
	})
}

// stillBooting is all that a real cloud would know.
func stillBooting(status *contractStatus) {
	status.setNotReady("Booting", "the machine is still booting")
}
