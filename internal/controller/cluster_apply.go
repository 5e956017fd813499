package controller

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/plan"
	"github.com/slipway-k8s/slipway/internal/render"
)

// renderedAnnotation holds a hash of what was last applied. It shows that a
// field was dropped, which comparing with the live object cannot.
const renderedAnnotation = "slipway.dev/rendered"

// renderer returns the renderer of the revision in force.
func (r *clusterReconciler) renderer(s *scope) (render.Renderer, error) {
	provider, _ := r.providers.For(&s.revision.Spec.Site)
	if provider == nil || s.revision.Spec.Renderer > render.Revision {
		return render.Renderer{}, errors.New("a newer Slipway made this cluster; run that version or a later one")
	}
	return render.Renderer{Key: s.key, Revision: &s.revision.Spec, Provider: provider, Scaled: s.observed.Scaled}, nil
}

// apply makes the Cluster API objects match the revision, as far as its rollout
// has come. It sends nothing for an object that already matches.
func (r *clusterReconciler) apply(ctx context.Context, s *scope) error {
	renderer, err := r.renderer(s)
	if err != nil {
		return err
	}
	// Cluster API must have seen the marks, as the cache has, before it is told to shrink a group.
	if changed, err := r.markForRemoval(ctx, s, false); err != nil || changed {
		return err
	}
	objects, err := renderer.Compose(func(group string) (render.Objects, error) { return dueObjects(renderer, group) })
	if err != nil {
		return err
	}
	if err := r.fillInTrust(ctx, s, renderer, objects); err != nil {
		return err
	}
	s.applied = true
	for _, object := range objects {
		live, err := r.own(ctx, object)
		if err != nil {
			return err
		}
		if live != nil && matches(live, stamped(object)) {
			continue
		}
		if err := r.write(ctx, object.DeepCopy()); err != nil {
			return err
		}
		if live == nil || !hasStampOf(live, stamped(object)) {
			s.applied = false
			s.lookAgain(goneCheckEvery)
		}
	}
	return r.pruneUnused(ctx, s, objects)
}

// dueObjects renders a group as far as its rollout has come. Of one that waits, that is only its health check.
func dueObjects(renderer render.Renderer, group string) (render.Objects, error) {
	current, _ := plan.Current(renderer.Revision)
	if step, ok := stepOf(current, group); ok {
		return renderer.Step(step)
	}
	objects, err := renderer.Group(group)
	if waits(renderer.Revision, group) {
		objects = slices.DeleteFunc(objects, func(object *unstructured.Unstructured) bool {
			return object.GroupVersionKind() != render.HealthCheckKind
		})
	}
	return objects, err
}

// wake lifts all that holds Cluster API back, once its cache has the objects that it should act on.
func (r *clusterReconciler) wake(ctx context.Context, s *scope) error {
	if !s.applied {
		return nil
	}
	_, err := r.markForRemoval(ctx, s, true)
	return errors.Join(err, r.releaseWaiting(ctx, s, &s.revision.Spec), r.setPaused(ctx, s, false))
}

// pruneUnused deletes what the revision no longer has. Templates stay until the
// rollout ends, since machines that wait for their turn may need to be healed.
func (r *clusterReconciler) pruneUnused(ctx context.Context, s *scope, objects render.Objects) error {
	revision, kinds := &s.revision.Spec, kindsOf(&s.revision.Spec, objects)
	if revision.Rollout != nil {
		kinds = []schema.GroupVersionKind{render.HealthCheckKind, render.DeploymentKind}
	}
	_, err := r.prune(ctx, s, r.client, kinds, func(kind schema.GroupVersionKind, name string) bool {
		return kind == render.DeploymentKind && slices.ContainsFunc(revision.Steps(), func(step v1.RolloutStep) bool {
			return names.Group(s.key.Name, step.Group) == name && waits(revision, step.Group)
		}) || slices.ContainsFunc(objects, func(kept *unstructured.Unstructured) bool {
			return kept.GroupVersionKind() == kind && kept.GetName() == name
		})
	})
	return err
}

// write applies a rendered object, and leaves the API server's answer in it.
func (b base) write(ctx context.Context, object *unstructured.Unstructured, options ...client.ApplyOption) error {
	sent := stamped(object)
	if err := b.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(sent), append(options, client.FieldOwner(fieldOwner), client.ForceOwnership)...); err != nil {
		return fmt.Errorf("applying %s %s: %w", object.GetKind(), object.GetName(), err)
	}
	object.Object = sent.Object
	return nil
}

// stamped returns a copy of a rendered object that bears its own hash.
func stamped(object *unstructured.Unstructured) *unstructured.Unstructured {
	// It was decoded from JSON, so it encodes.
	content, _ := object.MarshalJSON()
	sum := sha256.Sum256(content)
	annotations := map[string]string{renderedAnnotation: hex.EncodeToString(sum[:8])}
	maps.Copy(annotations, object.GetAnnotations())
	object = object.DeepCopy()
	object.SetAnnotations(annotations)
	return object
}

// matches lets the live object have more than was rendered: defaults, and what providers fill in.
func matches(live, stamped *unstructured.Unstructured) bool {
	return hasStampOf(live, stamped) && equality.Semantic.DeepDerivative(stamped.Object["spec"], live.Object["spec"])
}

func hasStampOf(live, stamped *unstructured.Unstructured) bool {
	return live.GetAnnotations()[renderedAnnotation] == stamped.GetAnnotations()[renderedAnnotation]
}
