package controller

import (
	"context"
	"slices"
	"time"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/workload"
)

// kubeProxyPatience bounds the wait, since replacing the workers may be the cure for a kube-proxy that cannot roll.
const kubeProxyPatience = 2 * time.Minute

// kubeProxyWait is when the workers of a plan's step began to wait.
type kubeProxyWait struct {
	stepBegan, since time.Time
}

// awaitsKubeProxy reports whether the workers have to wait, after the control plane's step.
//
// Cluster API rolls kube-proxy when the last old control-plane machine has gone, which often
// leaves the scheduler without a leader for a lease's length. A node is then without
// kube-proxy, and would go on sending requests to the pods that a drain takes away.
func (r *clusterReconciler) awaitsKubeProxy(ctx context.Context, s *scope, done, later []v1.RolloutStep) bool {
	step, movedControlPlane := stepOf(done, names.ControlPlane)
	if !movedControlPlane || s.revision.Spec.Cluster.Addons.Network.ReplacesKubeProxy() || !touchesWorkers(later, s.observed.Machines) {
		return false
	}
	lag := r.kubeProxyLag(ctx, s, s.revision.Spec.ImageAt(step).Spec.Version)
	if lag == "" {
		return false
	}
	wait := kubeProxyWait{stepBegan: s.revision.Spec.Rollout.Since.Time, since: time.Now()}
	if known, ok := r.kubeProxyWaits.Load(s.key); ok && known.(kubeProxyWait).stepBegan.Equal(wait.stepBegan) {
		wait = known.(kubeProxyWait)
	}
	if r.kubeProxyWaits.Store(s.key, wait); time.Since(wait.since) > kubeProxyPatience {
		return false
	}
	s.kubeProxyLag = shorten(finding.Printable(lag))
	s.lookAgain(rolloutCheckEvery)
	return true
}

// touchesWorkers reports whether the first of some steps is that of a node group with machines.
func touchesWorkers(steps []v1.RolloutStep, machines []explain.Machine) bool {
	return slices.ContainsFunc(machines, func(m explain.Machine) bool {
		step, ok := stepOf(steps, m.Group)
		return ok && m.Group != names.ControlPlane && step.Step == steps[0].Step
	})
}

func (r *clusterReconciler) kubeProxyLag(ctx context.Context, s *scope, version string) (lag string) {
	ctx, cancel := context.WithTimeout(ctx, workloadTimeout)
	defer cancel()
	inside, err := r.workloads.GetUncachedClient(ctx, s.key)
	if err == nil {
		lag, err = workload.KubeProxyLag(ctx, inside, version)
	}
	if err != nil {
		return "kube-proxy cannot be read: " + err.Error()
	}
	return lag
}
