package controller

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/controllers/clustercache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/custody"
	"github.com/slipway-k8s/slipway/internal/records"
)

const (
	// After reading a namespace, the journals rest this many times as long, within bounds.
	journalRestFactor = 15
	leastJournalRest  = 5 * time.Second
	mostJournalRest   = time.Minute
	// journalResync catches what is not watched, such as a renewed kubeconfig.
	journalResync = time.Hour
)

// journalReconciler keeps each cluster's journal. Its unit is a namespace, since
// finding one cluster's objects of every kind costs as much as finding all.
type journalReconciler struct {
	base
	config *rest.Config
	// passes maps a namespace to its last journalPass.
	passes sync.Map
}

type journalPass struct {
	restUntil time.Time
	// written holds the digest of each cluster's journal, by the cluster's name.
	written sync.Map
}

func setupJournals(mgr ctrl.Manager, b base) error {
	namespaceOf := func(_ context.Context, object client.Object) []ctrl.Request {
		return []ctrl.Request{{NamespacedName: client.ObjectKey{Name: object.GetNamespace()}}}
	}
	build := ctrl.NewControllerManagedBy(mgr).Named("journal").WithOptions(controller.Options{MaxConcurrentReconciles: 2}).
		WatchesRawSource(b.workloads.GetClusterSource("slipway-journal", namespaceOf))
	for _, kind := range []client.Object{&v1.ManagedCluster{}, &v1.ClusterRevision{}, &v1.ClusterAddon{}, &clusterv1.Machine{}, &clusterv1.MachineDeployment{}} {
		build = build.Watches(kind, handler.EnqueueRequestsFromMapFunc(namespaceOf), builder.WithPredicates(predicate.GenerationChangedPredicate{}))
	}
	return build.Complete(&journalReconciler{base: b, config: mgr.GetConfig()})
}

// Reconcile implements reconcile.Reconciler.
func (r *journalReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	namespace := request.Name
	var revisions v1.ClusterRevisionList
	if err := r.client.List(ctx, &revisions, client.InNamespace(namespace), client.Limit(1)); err != nil || len(revisions.Items) == 0 {
		r.passes.Delete(namespace)
		return ctrl.Result{}, err
	}
	stored, _ := r.passes.LoadOrStore(namespace, &journalPass{restUntil: time.Now().Add(leastJournalRest)})
	pass, began := stored.(*journalPass), time.Now()
	if wait := time.Until(pass.restUntil); wait > 0 {
		return ctrl.Result{RequeueAfter: wait}, nil
	}
	var set records.Set
	api, err := records.Open(ctx, r.config)
	if err == nil {
		set, err = api.SnapshotOf(ctx, namespace)
	}
	if pass.restUntil = time.Now().Add(min(max(leastJournalRest, journalRestFactor*time.Since(began)), mostJournalRest)); err != nil {
		return ctrl.Result{}, err
	}

	fleet := records.Sort(set.Objects)
	pass.written.Range(func(name, _ any) bool {
		if fleet.Clusters[client.ObjectKey{Namespace: namespace, Name: name.(string)}] == nil {
			pass.written.Delete(name)
		}
		return true
	})
	var group errgroup.Group
	group.SetLimit(4 * workers)
	for key, own := range fleet.Clusters {
		group.Go(func() error {
			err := r.write(ctx, pass, set.Header, own, fleet.Shared)
			if err != nil {
				ctrl.LoggerFrom(ctx).Info("The journal is not written, and is tried again", "cluster", key, "reason", err.Error())
			}
			return err
		})
	}
	if group.Wait() != nil {
		return ctrl.Result{RequeueAfter: claimCheckEvery}, nil //nolint:nilerr // It is logged, and backing off would starve the other clusters.
	}
	return ctrl.Result{RequeueAfter: journalResync}, nil
}

func (r *journalReconciler) write(ctx context.Context, pass *journalPass, header records.Header, own, shared []*records.Object) error {
	found := records.Find(own, records.Revision)
	if found == nil {
		return nil
	}
	revision, err := records.As[v1.ClusterRevision](found)
	if err != nil || revision.Hold != nil {
		return err
	}
	journal := custody.Journal{Key: custody.SecretField(own, journalKeyOf(revision).Name, custody.KeyField)}
	if journal.Cluster, err = r.workloads.GetUncachedClient(ctx, client.ObjectKeyFromObject(revision)); errors.Is(err, clustercache.ErrClusterNotConnected) {
		return nil
	} else if err != nil {
		return err
	} else if journal.Key == nil {
		return errors.New("it has no key yet")
	}
	set := records.Set{Header: header, Objects: custody.Entries(own, shared, &revision.Spec)}
	digest, err := journal.Digest(set.Objects)
	if last, _ := pass.written.Load(revision.Name); err != nil || last == digest {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, workloadTimeout)
	defer cancel()
	if rival, err := r.custodian.rival(ctx, journal.Cluster); rival != "" || err != nil {
		return err
	}
	if err := journal.Write(ctx, set); errors.Is(err, custody.ErrTooLarge) {
		r.events.Eventf(revision, nil, corev1.EventTypeWarning, "JournalTooLarge", "Record", "%s", err)
	} else if err != nil {
		return fmt.Errorf("writing it: %w", err)
	}
	pass.written.Store(revision.Name, digest)
	return nil
}
