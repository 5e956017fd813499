package simulator

import (
	"context"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	simv1 "github.com/slipway-k8s/slipway/api/simulator/v1alpha1"
	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/simulator/workload"
)

// reconcileCluster makes or removes the world. While there is one, it returns its infrastructure cluster.
func (p *pass) reconcileCluster(ctx context.Context) (*infrastructure, error) {
	ref := p.cluster.Spec.InfrastructureRef
	if p.world != nil {
		ref = p.world.Identity().Owner.Ref
	}
	object, err := p.find(ctx, ref)
	if err != nil {
		return nil, err
	}
	if p.world != nil && (object == nil || object.owner != p.world.Identity().Owner) {
		if err := p.removeWorld(ctx); err != nil {
			return nil, err
		}
		return p.reconcileCluster(ctx)
	}
	switch {
	case object == nil:
		return nil, nil
	case object.paused:
		return object, p.report(ctx, object, nil)
	case !object.deleting():
		return object, p.provision(ctx, object)
	case p.world != nil && len(p.world.Machines()) > 0:
		return object, nil
	}
	if err := p.removeWorld(ctx); err != nil {
		return nil, err
	}
	return nil, p.release(ctx, object)
}

func (p *pass) provision(ctx context.Context, object *infrastructure) (err error) {
	if p.world == nil {
		p.world, err = p.fleet.Create(ctx, workload.Identity{Key: p.key, ID: p.cluster.Labels[v1.LabelClusterID], Owner: object.owner})
		if err != nil {
			return err
		}
	}
	address := p.world.Endpoint()
	endpoint := clusterv1.APIEndpoint{Host: address.Addr().String(), Port: int32(address.Port())}
	// The Cluster's endpoint wins over the infrastructure's, which may be a real
	// address from the Site. No traffic must go there.
	if p.cluster.UID != "" && p.cluster.Spec.ControlPlaneEndpoint != endpoint {
		before := p.cluster.DeepCopy()
		p.cluster.Spec.ControlPlaneEndpoint = endpoint
		if err := p.client.Patch(ctx, &p.cluster, client.MergeFrom(before)); err != nil {
			return err
		}
	}
	return p.claim(ctx, object, map[string]any{"host": endpoint.Host, "port": int64(endpoint.Port)}, "spec", "controlPlaneEndpoint")
}

func (p *pass) reportCluster(ctx context.Context, object *infrastructure, serveErr error) error {
	return p.report(ctx, object, func(status *contractStatus) {
		if serveErr != nil {
			status.setNotReady("EndpointFailed", serveErr.Error())
		} else {
			status.setReady()
		}
	})
}

// removeWorld takes the faults along, so that a later cluster of this name starts without.
func (p *pass) removeWorld(ctx context.Context) error {
	if p.world == nil {
		return nil
	}
	if p.faults.UID != "" {
		if err := p.client.Delete(ctx, &p.faults); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	p.world, p.faults = nil, simv1.FaultSet{}
	return p.fleet.Delete(p.key)
}
