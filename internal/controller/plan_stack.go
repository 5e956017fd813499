package controller

import (
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/internal/stack"
	"github.com/slipway-k8s/slipway/internal/versions"
)

var stackRef = v1.ObjectRef{Kind: v1.KindStack, Name: v1.StackName}

// planStack says what the Stack among some documents would change, and offers
// what is asked for or what their Sites and clusters lack. It returns nil if there is nothing to say.
func (r planReconciler) planStack(ctx context.Context, findings *finding.List, set *spec.Set, asked versions.Request) (*v1.StackPlan, error) {
	needed := r.neededBy(set)
	if len(set.Stacks)+len(needed)+len(asked) == 0 {
		return nil, nil //nolint:nilnil // Absence is an answer.
	}
	state, err := r.stackState(ctx, r.live, true)
	if err != nil {
		return nil, err
	}
	var next v1.StackSpec
	if len(set.Stacks) > 0 {
		next = set.Stacks[0].Spec
	} else if state.Stored != nil {
		next = state.Stored.Spec
	}
	request := lacking(state, next, needed)
	if maps.Copy(request, asked); len(set.Stacks)+len(request) == 0 {
		return nil, nil //nolint:nilnil // Absence is an answer.
	}
	report := findings.About(stackRef).Field("spec.components")
	catalogue, err := r.rules.Catalogue()
	if err != nil {
		review.ReportCatalogue(report, err)
		return nil, nil //nolint:nilnil // A refusal is in the findings.
	}
	var plan v1.StackPlan
	if len(request) > 0 {
		plan.Offers = state.Offers(report, catalogue, next, request)
	}
	for i := range plan.Offers {
		plan.Offers[i].Variables = r.providers.Variables(set.Sites...)
	}
	if len(set.Stacks) == 0 {
		return &plan, nil
	}
	installed, wanted := state.Installed(), state.Wanted(catalogue, next)
	if plan.Changes = stack.Changes(installed, wanted); len(stack.Replaced(installed, wanted)) > 0 {
		plan.Pauses = int32(len(state.Clusters))
		if err := r.warnOfBusyClusters(ctx, report); err != nil {
			return nil, err
		}
	}
	obstacle, err := r.obstacle(ctx, installed, wanted)
	if problem, cure, found := strings.Cut(obstacle, "; "); found {
		report.Error(problem, cure)
	}
	return &plan, err
}

func (r planReconciler) warnOfBusyClusters(ctx context.Context, report finding.Report) error {
	clusters, err := r.clusters(ctx, r.client)
	var busy []string
	for i := 0; i < len(clusters) && err == nil; i++ {
		var state string
		if state, err = r.stateOf(ctx, &clusters[i]); state == heldBusy || isPausedByUser(&clusters[i]) {
			busy = append(busy, client.ObjectKeyFromObject(&clusters[i]).String())
		}
	}
	if len(busy) > 0 {
		report.Warn("a machine that appears would not stop the change in a cluster that is paused, changing or unwell: "+finding.Choices(busy), "wait until each is at rest, if you can")
	}
	return err
}

// neededBy lists the providers that some documents need. A simulated plane needs none.
func (r planReconciler) neededBy(set *spec.Set) (needed []string) {
	if r.simulated {
		return nil
	}
	for _, object := range set.Sites {
		if provider, _ := r.providers.For(&object.Spec); provider != nil {
			needed = append(needed, provider.Components()...)
		}
	}
	for _, object := range set.Templates {
		needed = append(needed, stack.Uses(&object.Spec)...)
	}
	for _, object := range set.Clusters {
		needed = append(needed, stack.Uses(&object.Spec)...)
	}
	return needed
}

// lacking asks for those that a spec does not pin.
func lacking(state stack.State, next v1.StackSpec, needed []string) versions.Request {
	lacking := versions.Request{}
	for _, name := range needed {
		if _, pinned := state.PinsOf(next)[name]; !pinned && !slices.Contains(state.Operated, name) {
			lacking[name] = ""
		}
	}
	return lacking
}

// hasKinds reports whether a cluster's provider is installed, by whomever. If it is not, the report says so.
func (b base) hasKinds(report finding.Report, cluster review.Cluster) (bool, error) {
	revision := cluster.Revision
	kinds := slices.Concat(cluster.Provider.Render(revision).Kinds(), render.KindsOf(&revision.Cluster))
	if _, named := spec.HostOf(&revision.Site); spec.IsHosted(&revision.Cluster) && !named {
		kinds = append(kinds, kamajiOperatorKind)
	}
	for _, kind := range kinds {
		switch _, err := b.client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version); {
		case meta.IsNoMatchError(err) && kind == kamajiOperatorKind:
			report.Field("spec.controlPlane.type").Error("the manager's own cluster has no Kamaji", "give it addons.kamaji if it is a ManagedCluster, or have the Site name another as kamaji.host")
			return false, nil
		case meta.IsNoMatchError(err):
			report.Field("spec.site").Error("the manager has no provider that serves "+kind.Kind+" as "+kind.Version, stack.InstallCure+strings.Join(cluster.Components(), " "))
			return false, nil
		case err != nil:
			return false, err
		}
	}
	return true, nil
}

// missingProviderReport says nothing of a provider that a plan's Stack installs, and only warns of one that is on offer.
func missingProviderReport(findings *finding.List, cluster review.Cluster, plan *v1.StackPlan) finding.Report {
	report, needed := findings.About(spec.Ref(cluster.Object)), cluster.Components()
	switch {
	case plan == nil:
	case slices.ContainsFunc(plan.Changes, func(c v1.ComponentChange) bool { return c.To != "" && slices.Contains(needed, c.Name) }):
		return new(finding.List).About(spec.Ref(cluster.Object))
	case len(plan.Offers) > 0:
		return report.Gently()
	}
	return report
}
