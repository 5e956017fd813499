package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/ledger"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func hasNetworks(sites []v1.Site) bool {
	return slices.ContainsFunc(sites, func(site v1.Site) bool { return len(site.Spec.Networks) > 0 })
}

// reservations reads the ledger. A cluster's entry goes with its revision, after its last machine.
func reservations(ctx context.Context, from client.Reader) (map[v1.ObjectRef]v1.Reservation, error) {
	var revisions v1.ClusterRevisionList
	if err := from.List(ctx, &revisions, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing ClusterRevisions: %w", err)
	}
	held := make(map[v1.ObjectRef]v1.Reservation, len(revisions.Items))
	for i := range revisions.Items {
		revision := &revisions.Items[i]
		held[v1.ObjectRef{Kind: v1.KindManagedCluster, Namespace: revision.Namespace, Name: revision.Name}] = revision.Spec.Reserved
	}
	return held, nil
}

// reserveAndRecord stores the next revision. If that takes more from the ledger, it
// chooses again under a lock, since others may have chosen the same during the
// checks. One manager runs at a time, so the lock need not leave the process.
func (r *clusterReconciler) reserveAndRecord(ctx context.Context, s *scope, next *v1.ClusterRevisionSpec) error {
	cluster, has := review.Cluster{Object: s.cluster, Revision: next}, v1.Reservation{}
	if s.revision != nil {
		cluster.Running, has = &s.revision.Spec, s.revision.Spec.Reserved
	}
	if equality.Semantic.DeepEqual(has, next.Reserved) {
		return r.record(ctx, s, next)
	}
	r.ledger.Lock()
	defer r.ledger.Unlock()

	var sites v1.SiteList
	var clusters v1.ManagedClusterList
	held, err := reservations(ctx, r.live)
	if err := errors.Join(err, r.live.List(ctx, &sites), r.client.List(ctx, &clusters, client.UnsafeDisableDeepCopy)); err != nil {
		return err
	}
	var at *v1.Site
	var networks []v1.SiteNetwork
	for i, site := range sites.Items {
		if networks = append(networks, site.Spec.Networks...); site.Name == next.Cluster.Site {
			at = &sites.Items[i]
		}
	}
	wishes := make([]v1.ClusterNetwork, len(clusters.Items))
	for i := range clusters.Items {
		wishes[i] = clusters.Items[i].Spec.Network
	}
	cluster.Provider, _ = r.providers.For(&next.Site)
	var ok bool
	if next.Reserved, ok = ledger.New(held, networks, wishes).Reserve(s.findings.About(spec.Ref(s.cluster)).Field("spec"), cluster.Request(at)); !ok {
		return nil
	}
	return r.record(ctx, s, next)
}
