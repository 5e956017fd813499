package controller

import (
	"context"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/internal/workload"
)

// diagnose adds to a verdict's evidence what only the site or the network can tell.
func (r *clusterReconciler) diagnose(ctx context.Context, s *scope, verdict explain.Verdict) *v1.Diagnosis {
	if verdict.State == explain.Settled {
		return nil
	}
	why := &v1.Diagnosis{Cause: shorten(verdict.Message), Cure: shorten(verdict.Cure), Evidence: verdict.Evidence}
	if s.revision == nil {
		return why
	}
	renderer, err := r.renderer(s)
	if err != nil {
		return why
	}
	ctx, cancel := context.WithTimeout(ctx, workloadTimeout)
	defer cancel()
	switch connection := renderer.Provider.Connect(r.login(s)); {
	case verdict.Suspect != "":
		for _, line := range connection.BootLog(ctx, &s.revision.Spec, nameAtSite(renderer, s.machines, verdict.Suspect)) {
			why.Evidence = append(why.Evidence, "boot log: "+shorten(finding.Printable(line)))
		}
	case verdict.Reason == v1.ReasonUnreachable && s.revision.Spec.Reserved.Endpoint != "" && !r.simulated:
		holder := "kube-vip"
		if spec.IsTalos(&s.revision.Spec.Cluster) {
			holder = "etcd, through which Talos elects its holder,"
		}
		why.Evidence = append(why.Evidence, workload.ProbeBehindVirtualIP(ctx, s.observed.Machines, s.observed.Cluster.Spec.ControlPlaneEndpoint, holder)...)
	case verdict.Reason == v1.ReasonDeletionStuck, verdict.Reason == v1.ReasonDeadlineExceeded:
		// A provider that cannot log in says so only in its log.
		if err := connection.Reach(ctx); err != nil {
			why.Evidence = append(why.Evidence, shorten(finding.Printable(err.Error())))
		}
	}
	return why
}
