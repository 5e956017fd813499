package controller

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/plan"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// reportCluster works out the status from what exists, on every way out of a reconcile.
func (r *clusterReconciler) reportCluster(ctx context.Context, s *scope, failure error) error {
	if err := r.observe(ctx, s); err != nil {
		return err
	}
	verdict := r.verdictOnFailure(s, failure)
	if failure == nil {
		verdict = verdictOn(s)
	}
	if verdict.State != explain.Reconciling {
		r.intake.Rest(s.key)
	}
	if verdict.State != explain.Settled && s.observed.ControlPlane != nil {
		// Its kind may come and go with the Stack, and so is not watched.
		s.lookAgain(goneCheckEvery)
	}
	if wait := time.Until(verdict.Deadline); wait > 0 {
		s.lookAgain(wait)
	}
	before, status := s.cluster.DeepCopy(), &s.cluster.Status
	status.Why, status.HeldPlan, status.Simulated = r.diagnose(ctx, s, verdict), s.held, r.simulated
	if failure == nil {
		status.AwaitedImages = spec.NamesOf(s.awaitsImages)
	}
	if s.remains != nil {
		status.Remains = s.remains
	}
	if status.Site = s.cluster.Spec.Site; s.revision != nil {
		describe(status, s.observed)
		status.Updates = s.updates
		r.describeSignIn(ctx, s)
		if len(s.revision.Spec.Failures) > 0 {
			s.lookAgain(explain.Probation / 10)
		}
	}
	if verdict.Message = verdict.Line(); r.simulated {
		verdict.Message = "(simulated) " + verdict.Message
	}
	return r.report(ctx, before, s.cluster, &status.Status, verdict)
}

// verdictOnFailure keeps the time since which a cluster's reconciles have all failed.
func (r *clusterReconciler) verdictOnFailure(s *scope, failure error) explain.Verdict {
	if failure == nil {
		r.failingSince.Delete(s.key)
		return explain.Verdict{}
	}
	since, _ := r.failingSince.LoadOrStore(s.key, time.Now())
	return explain.Failure(s.observed, since.(time.Time), finding.Printable(failure.Error()))
}

func verdictOn(s *scope) explain.Verdict {
	switch name := s.cluster.Name; {
	case s.isHeld() && (!s.revision.Hold.Is(v1.HoldWaking) || !s.cluster.Spec.IsPaused()):
		return explain.Held(name, s.revision.Hold)
	case s.awaitsStack != nil && (!s.cluster.Spec.IsPaused() || !s.cluster.DeletionTimestamp.IsZero()):
		return *s.awaitsStack
	case !s.cluster.DeletionTimestamp.IsZero():
		verdict := explain.Deletion(s.observed, s.cluster.DeletionTimestamp.Time, listed(s.releasing))
		if s.unswept != "" {
			verdict.Message += "; " + s.unswept
		}
		for _, f := range s.findings.Errors() {
			verdict.Message += "; " + f.Problem
		}
		return verdict
	case s.findings.Refused():
		return verdictOf(s.findings, "")
	case s.cluster.Spec.IsPaused():
		return explain.Verdict{State: explain.Stalled, Reason: v1.ReasonPaused, Message: "the cluster is paused, so no machine is changed or healed", Cure: "run: slipway resume " + name}
	case s.awaitsTurn:
		return explain.Verdict{State: explain.Reconciling, Reason: v1.ReasonProvisioning, Message: "the manager is busy, and first starts the new clusters that came before this one"}
	case s.awaitsImages != nil:
		return verdictOnImports(s.awaitsImages)
	case s.held != nil:
		verdict := explain.Verdict{
			State: explain.Stalled, Reason: v1.ReasonAwaitingApproval,
			Message: fmt.Sprintf("plan %s waits for approval to %s", s.held.ID, plan.Total(s.held.Changes, s.held.Addons...)),
			Cure:    fmt.Sprintf("run: slipway approve %s %s", name, s.held.ID),
		}
		if old := s.cluster.Annotations[v1.AnnotationApprovedPlan]; old != "" {
			verdict.Evidence = []string{"the last approval was of another plan, " + finding.Quote(old)}
		}
		return verdict
	}
	verdict := explain.Cluster(s.observed)
	if s.kubeProxyLag != "" && verdict.Reason == v1.ReasonWaitingForNodes {
		verdict.Message, verdict.Evidence = "the workers wait for kube-proxy to follow the control plane", []string{s.kubeProxyLag}
	}
	// After a restart the connection is missing for a moment, which need not be news.
	was := meta.FindStatusCondition(s.cluster.Status.Conditions, v1.ConditionReady)
	if verdict.State == explain.Settled && !s.nodesMarked && (was == nil || was.Reason != v1.ReasonReady || was.ObservedGeneration != s.cluster.Generation) {
		return explain.Verdict{Reason: v1.ReasonWaitingForNodes, Message: "waiting for a connection to the cluster, to label its nodes"}
	}
	return s.observed.WithAutoscaler(verdict, s.cluster.Status.Autoscaler)
}

// observe reads what exists of the cluster into the scope.
func (r *clusterReconciler) observe(ctx context.Context, s *scope) (err error) {
	s.observed = explain.Observed{Name: s.key.Name, DeadEnd: r.providers.IsDeadEnd, Now: time.Now()}
	if s.revision == nil {
		return nil
	}
	if s.observed.Cluster, err = find[clusterv1.Cluster](ctx, r.client, s.key); err != nil {
		return fmt.Errorf("reading the Cluster: %w", err)
	}
	if s.observed.ControlPlane, err = r.controlPlane(ctx, s.key, &s.revision.Spec); err != nil {
		return err
	}
	if s.observed.Scaled, err = scaled(ctx, r.client, s.key.Namespace, &s.revision.Spec); err != nil {
		return err
	}
	s.machines, err = r.machines(ctx, r.client, s.key)
	s.observed.Revision, s.observed.Machines = &s.revision.Spec, explain.Machines(s.machines, r.providers.IsDeadEnd)
	if err != nil {
		return err
	}
	return r.observeAddons(ctx, s)
}

func describe(status *v1.ManagedClusterStatus, observed explain.Observed) {
	revision := observed.Revision
	status.Site, status.Version, status.Image, status.Request = revision.Cluster.Site, revision.Image.Version, revision.ImageName, revision.Request
	if cluster := observed.Cluster; cluster != nil && cluster.Spec.ControlPlaneEndpoint.IsValid() {
		status.Endpoint = "https://" + cluster.Spec.ControlPlaneEndpoint.String()
	}
	status.CertificatesExpire = ""
	for _, machine := range observed.Machines {
		if day := machine.CertificatesExpire.UTC().Format(time.DateOnly); !machine.CertificatesExpire.IsZero() && (status.CertificatesExpire == "" || day < status.CertificatesExpire) {
			status.CertificatesExpire = day
		}
	}

	status.Addons = nil
	for _, addon := range observed.Addons {
		status.Addons = append(status.Addons, addon.AddonStatus)
	}

	counts := observed.Counts()
	status.ControlPlane, status.NodeGroups = counts[names.ControlPlane], nil
	if spec.IsHosted(&revision.Cluster) {
		status.ControlPlane = observed.Pods()
	}
	for _, group := range revision.Cluster.NodeGroups {
		status.NodeGroups = append(status.NodeGroups, v1.NodeGroupStatus{Name: group.Name, Version: revision.ImageOf(group.Name).Spec.Version, Autoscale: group.Autoscale, MachineCounts: counts[group.Name]})
	}
	var ready, desired int32
	for _, count := range counts {
		ready, desired = ready+count.Ready, desired+count.Desired
	}
	status.Nodes = fmt.Sprintf("%d/%d", ready, desired)
}
