package controller

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/egress"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/installer"
	"github.com/slipway-k8s/slipway/internal/mirror"
	"github.com/slipway-k8s/slipway/internal/mirror/inventory"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const mirrorCheckTimeout = 20 * time.Second

// firstWithMirror returns the Site from whose mirror the providers come, or nil.
func firstWithMirror(sites []v1.Site) *v1.Site {
	slices.SortFunc(sites, func(a, b v1.Site) int { return strings.Compare(a.Name, b.Name) })
	if i := slices.IndexFunc(sites, func(at v1.Site) bool { return at.Spec.Registry != nil }); i >= 0 {
		return &sites[i]
	}
	return nil
}

// warnOfMirror lists what a cluster's mirror lacks. It only warns, since a node image may hold an image already.
func (b base) warnOfMirror(ctx context.Context, findings *finding.List, cluster review.Cluster) {
	way, r := egress.Of(cluster.Revision), findings.About(spec.Ref(cluster.Object))
	if way.Mirror == "" || cluster.Site == nil || b.simulated {
		return
	}
	if own := cluster.Revision.Cluster.Registry; own != nil {
		r.Field("spec.registry").Warn("the cluster's own mirror is not checked, since the manager calls only a Site's", `run "slipway mirror check"`)
		return
	}
	ctx, cancel := context.WithTimeout(ctx, mirrorCheckTimeout)
	defer cancel()
	copies, maker := mirror.OfSite(cluster.Revision.Site), jobMaker{b, cluster.Object.Namespace, cluster.Revision, cluster.Site}
	if _, err := copies.Has(ctx, mirror.AnswerItem(cluster.Revision.Image.Version, "")); err != nil {
		r.Field("spec.site").Warn("the mirror is not checked: "+err.Error(), "let the manager reach it")
		return
	}
	finder := inventory.Finder{Mirror: copies, Render: func(ctx context.Context, spec v1.ClusterAddonSpec) (installer.Result, error) {
		job, err := maker.job(ctx, spec)
		if job.Action = installer.Check; err != nil {
			return installer.Result{}, err
		}
		return b.installer.Do(ctx, job)
	}}
	var gaps finding.List
	outcomes, err := copies.Check(ctx, finder.Cluster(ctx, &gaps, cluster), mirror.Options{})
	for _, gap := range gaps {
		r.Field(gap.Field).Warn(gap.Problem, gap.Cure)
	}
	if err != nil {
		r.Field("spec.site").Warn("the mirror is not checked in full: "+err.Error(), `run "slipway mirror check"`)
	}
	for _, outcome := range outcomes {
		if !outcome.Present && outcome.Error == "" {
			r.Field("spec.site").Warn(fmt.Sprintf("the mirror lacks the %s %s", outcome.Kind, outcome.Name), `run "slipway mirror push", or save and load`)
		}
	}
}
