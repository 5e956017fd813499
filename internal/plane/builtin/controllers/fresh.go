package controllers

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"

	"github.com/slipway-k8s/slipway/internal/queue"
)

// fresh is a client from which a reconcile never reads an older version of an
// object than this process has written. It would only write the same again, or
// meet a conflict, and each costs the API server as much as a write that counts.
type fresh struct {
	client.Client
	// writes maps an object's UID to its latest write, for seeTimeout.
	writes *sync.Map
	// mayWait is false for event handlers and webhooks.
	mayWait func(context.Context) bool
}

type write struct {
	version string
	at      time.Time
}

func newFreshClient(config *rest.Config, options client.Options) (client.Client, error) {
	isReconcile := func(ctx context.Context) bool { return controller.ReconcileIDFromContext(ctx) != "" }
	options.HTTPClient = queue.Gated(options.HTTPClient, isReconcile)
	inner, err := client.New(config, options)
	return fresh{inner, &sync.Map{}, isReconcile}, err
}

// Get implements client.Client.
func (f fresh) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	return f.read(ctx, func(began time.Time) (bool, error) {
		err := f.Client.Get(ctx, key, object, options...)
		return err == nil && f.isStale(object, began), err
	})
}

// List implements client.Client.
func (f fresh) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	return f.read(ctx, func(began time.Time) (stale bool, _ error) {
		if err := f.Client.List(ctx, list, options...); err != nil {
			return false, err
		}
		err := meta.EachListItem(list, func(item runtime.Object) error {
			object, ok := item.(client.Object)
			stale = stale || ok && f.isStale(object, began)
			return nil
		})
		return stale, err
	})
}

// read repeats a read while it is stale.
func (f fresh) read(ctx context.Context, try func(began time.Time) (stale bool, _ error)) error {
	began := time.Now()
	stale, err := try(began)
	if !stale || !f.mayWait(ctx) {
		return err
	}
	// If the wait runs out, the last answer is no worse than any cache's.
	_ = wait.Backoff{Duration: seePoll, Factor: 1.5, Steps: 100, Cap: 100 * time.Millisecond}.DelayFunc().Until(ctx, false, true, func(context.Context) (bool, error) {
		stale, err = try(began)
		return !stale, nil
	})
	return err
}

// isStale minds no write that came after the read began, or a busy object could never be read.
func (f fresh) isStale(object client.Object, began time.Time) bool {
	latest, ok := f.writes.Load(object.GetUID())
	if !ok || latest.(write).at.After(began) {
		return false
	}
	order, err := resourceversion.CompareResourceVersion(object.GetResourceVersion(), latest.(write).version)
	return err == nil && order < 0
}

// note passes on a write's error, and remembers the write if there is none.
func (f fresh) note(written any, err error) error {
	if object, ok := written.(interface {
		GetUID() types.UID
		GetResourceVersion() string
	}); ok && err == nil {
		uid, latest := object.GetUID(), write{object.GetResourceVersion(), time.Now()}
		f.writes.Store(uid, latest)
		time.AfterFunc(seeTimeout, func() { f.writes.CompareAndDelete(uid, latest) })
	}
	return err
}

// Update implements client.Client.
func (f fresh) Update(ctx context.Context, object client.Object, options ...client.UpdateOption) error {
	return f.note(object, f.Client.Update(ctx, object, options...))
}

// Patch implements client.Client.
func (f fresh) Patch(ctx context.Context, object client.Object, patch client.Patch, options ...client.PatchOption) error {
	return f.note(object, f.Client.Patch(ctx, object, patch, options...))
}

// Apply implements client.Client.
func (f fresh) Apply(ctx context.Context, configuration runtime.ApplyConfiguration, options ...client.ApplyOption) error {
	return f.note(configuration, f.Client.Apply(ctx, configuration, options...))
}

// Status implements client.Client.
func (f fresh) Status() client.SubResourceWriter { return freshStatus{f.Client.Status(), f} }

type freshStatus struct {
	client.SubResourceWriter
	of fresh
}

func (s freshStatus) Update(ctx context.Context, object client.Object, options ...client.SubResourceUpdateOption) error {
	return s.of.note(object, s.SubResourceWriter.Update(ctx, object, options...))
}

func (s freshStatus) Patch(ctx context.Context, object client.Object, patch client.Patch, options ...client.SubResourcePatchOption) error {
	return s.of.note(object, s.SubResourceWriter.Patch(ctx, object, patch, options...))
}
