package controller

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/cluster-api/controllers/clustercache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const (
	// recheckEvery is how soon a cure made outside Kubernetes is noticed.
	recheckEvery = 15 * time.Second
	checkTimeout = time.Minute
)

// base is what every reconciler and the webhook share.
type base struct {
	client client.Client
	// live reads past the cache.
	live      client.Reader
	events    events.EventRecorder
	providers site.Providers
	workloads clustercache.ClusterCache
	simulated bool
}

func newBase(mgr ctrl.Manager, options Options) base {
	return base{
		client: mgr.GetClient(), live: mgr.GetAPIReader(), events: mgr.GetEventRecorder("slipway"),
		providers: options.Providers, workloads: options.Workloads, simulated: options.Simulated,
	}
}

// options loads what the manager holds that bears on a set of documents.
func (b base) options(ctx context.Context, from client.Reader, set *spec.Set) (review.Options, error) {
	var sites v1.SiteList
	if err := from.List(ctx, &sites); err != nil {
		return review.Options{}, fmt.Errorf("listing Sites: %w", err)
	}
	var images v1.NodeImageList
	if err := from.List(ctx, &images); err != nil {
		return review.Options{}, fmt.Errorf("listing NodeImages: %w", err)
	}
	running := map[v1.ObjectRef]*v1.ClusterRevisionSpec{}
	for _, cluster := range set.Clusters {
		revision, err := find[v1.ClusterRevision](ctx, from, client.ObjectKeyFromObject(cluster))
		if err != nil {
			return review.Options{}, err
		}
		if revision != nil {
			running[spec.Ref(cluster)] = &revision.Spec
		}
	}
	return review.Options{Providers: b.providers, Held: review.Held{Sites: sites.Items, Images: images.Items, Running: running}}, nil
}

// check judges documents in full, asking their sites too.
func check(ctx context.Context, set *spec.Set, options review.Options) *review.Result {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	result := review.Documents(set, options)
	result.Check(ctx)
	return result
}

func setOf(object spec.Object) *spec.Set {
	set := &spec.Set{}
	set.Add(object)
	return set
}

// find returns nil for an object that does not exist.
func find[T any, P interface {
	*T
	client.Object
}](ctx context.Context, from client.Reader, key client.ObjectKey) (P, error) {
	object := P(new(T))
	// No such name can exist, and asking would be an error.
	if len(validation.IsDNS1123Subdomain(key.Name)) > 0 {
		return nil, nil
	}
	if err := from.Get(ctx, key, object); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}
