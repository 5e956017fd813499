package backup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/again"
	"github.com/slipway-k8s/slipway/internal/records"
	"github.com/slipway-k8s/slipway/internal/stack"
)

// isFoundation holds for what needs no provider, and may be needed to fetch one.
func isFoundation(o *records.Object) bool {
	isOwn := o.GroupVersionKind().Group == v1.GroupVersion.Group && !o.Is(records.Stack, records.Schedule)
	return len(o.OwnerReferences) == 0 && (isOwn || o.Is(records.Namespace, records.Secret, records.RoleBinding))
}

// WriteFoundation writes all that comes before the providers, and then the Stack. It reports whether there is one.
func (r *Restore) WriteFoundation(ctx context.Context, api *records.API) (hasStack bool, _ error) {
	r.writer.api = api
	first := slices.Concat(
		records.Where(r.shared, func(o *records.Object) bool { return o.Is(records.Namespace) }),
		records.Where(r.shared, func(o *records.Object) bool { return isFoundation(o) && !o.Is(records.Namespace) }),
	)
	saved := records.Find(r.shared, records.Stack)
	if saved != nil {
		pinned, err := asItRan(saved)
		if err != nil {
			return false, err
		}
		first = append(first, pinned)
	}
	return saved != nil, r.writeShared(ctx, first)
}

func asItRan(saved *records.Object) (*records.Object, error) {
	typed, err := records.As[v1.Stack](saved)
	if err != nil {
		return nil, err
	}
	pinned := saved.Clone()
	delete(pinned.Fields, "status")
	return pinned, pinned.Set("spec", stack.AsItRan(typed))
}

func (r *Restore) writeShared(ctx context.Context, objects []*records.Object) error {
	for _, object := range objects {
		differing, err := r.writer.create(ctx, object)
		switch {
		case err != nil || differing == nil || object.Is(records.Namespace):
		case r.Overwrite:
			differing.Fields = object.Fields
			_, err = r.writer.api.Update(ctx, differing)
		default:
			r.Say("%s differs from the backup's, and stays as it is.", object.Ref())
		}
		if err != nil {
			return fmt.Errorf("writing %s: %w", object.Ref(), err)
		}
	}
	return nil
}

// WriteClusters writes the rest. The API must have been opened since the Stack became ready.
func (r *Restore) WriteClusters(ctx context.Context, api *records.API) error {
	r.writer.api = api
	rest := records.Where(r.shared, func(o *records.Object) bool { return !isFoundation(o) && !o.Is(records.Stack, records.Schedule) })
	for _, cluster := range append([]*Cluster{{objects: rest}}, r.Clusters...) {
		if i := slices.IndexFunc(cluster.objects, func(o *records.Object) bool { return !api.Serves(o) }); i >= 0 {
			missing := cluster.objects[i]
			return fmt.Errorf("this manager has no %s at %s, so no cluster was written; add its provider to the Stack, and run this again", missing.Kind, missing.APIVersion)
		}
	}
	if err := r.writeShared(ctx, rest); err != nil {
		return err
	}
	group, writing := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for _, cluster := range r.Clusters {
		group.Go(func() error { return r.writeCluster(writing, cluster) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return r.writeShared(ctx, records.Where(r.shared, func(o *records.Object) bool { return o.Is(records.Schedule) }))
}

// writeCluster begins and ends with the revision, whose hold keeps the manager off all that comes between.
func (r *Restore) writeCluster(ctx context.Context, c *Cluster) error {
	revision := records.Find(c.objects, records.Revision)
	objects := records.OwnersFirst(records.Where(c.objects, func(o *records.Object) bool { return o != revision }))
	// Nothing may exist that its controller would act on before it sees the pause.
	slices.SortStableFunc(objects, func(a, b *records.Object) int { return rank(a) - rank(b) })
	if revision != nil {
		objects = slices.Insert(objects, 0, revision)
	}
	for _, object := range objects {
		prepared, err := c.prepare(object)
		if err == nil {
			_, err = r.writer.create(ctx, prepared)
		}
		if err != nil {
			return fmt.Errorf("writing %s: %w", object.Ref(), err)
		}
	}
	if revision == nil {
		return nil
	}
	return again.OnConflict(func() error {
		stored, err := r.writer.api.Get(ctx, revision)
		if err != nil {
			return err
		}
		stored.OwnerReferences = r.writer.withNewOwners(revision).OwnerReferences
		if err = stored.Set("hold", c.hold(v1.HoldRestored)); err == nil {
			_, err = r.writer.api.Update(ctx, stored)
		}
		return err
	})
}

func rank(o *records.Object) int {
	if o.Is(records.Cluster) {
		return 0
	}
	return 1
}

func (c *Cluster) hold(state v1.HoldState) *v1.Hold {
	hold := v1.NewHold(state)
	hold.Recorded = c.recorded
	return hold
}

// prepare returns an object as it is restored: at rest, and not on its way out.
func (c *Cluster) prepare(saved *records.Object) (*records.Object, error) {
	o := saved.Clone()
	if o.DeletionTimestamp != nil && o.Is(records.Machine) {
		metav1.SetMetaDataAnnotation(&o.ObjectMeta, v1.AnnotationWasDeleting, "")
	}
	switch {
	case o.Is(records.Revision):
		delete(o.Fields, "hostsManager")
		return o, o.Set("hold", c.hold(v1.HoldRestoring))
	case o.Is(records.ManagedCluster) && c.Revision == nil:
		// It may have started since, and would be made a second time.
		_, err := pause(o)
		return o, err
	case o.Is(records.Cluster):
		wasPaused, err := pause(o)
		if c.Revision != nil && (!wasPaused || metav1.HasAnnotation(o.ObjectMeta, v1.AnnotationStackChange)) {
			metav1.SetMetaDataAnnotation(&o.ObjectMeta, v1.AnnotationPaused, "")
		}
		delete(o.Annotations, v1.AnnotationStackChange)
		return o, err
	}
	return o, nil
}

func pause(o *records.Object) (was bool, _ error) {
	var spec map[string]json.RawMessage
	if err := json.Unmarshal(o.Fields["spec"], &spec); err != nil || spec == nil {
		return false, errors.New("it has no spec")
	}
	was, spec["paused"] = string(spec["paused"]) == "true", json.RawMessage("true")
	return was, o.Set("spec", spec)
}
