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
	return render.Renderer{Key: s.key, Revision: &s.revision.Spec, Provider: provider}, nil
}

// apply makes the Cluster API objects match the revision, as far as its rollout
// has come. It sends nothing for an object that already matches.
func (r *clusterReconciler) apply(ctx context.Context, s *scope) error {
	renderer, err := r.renderer(s)
	if err != nil {
		return err
	}
	if marked, err := r.markForRemoval(ctx, s); err != nil || !marked {
		return err
	}
	current, later := plan.Current(&s.revision.Spec)
	objects, err := renderer.Compose(func(group string) (render.Objects, error) {
		if step, ok := stepOf(current, group); ok {
			return renderer.Step(step)
		} else if _, waits := stepOf(later, group); waits {
			return nil, nil
		}
		return renderer.Group(group)
	})
	if err != nil {
		return err
	}
	for _, object := range objects {
		live, err := r.own(ctx, object)
		if err != nil {
			return err
		}
		if live == nil || !matches(live, stamped(object)) {
			if err := r.write(ctx, object.DeepCopy()); err != nil {
				return err
			}
		}
	}
	return r.pruneUnused(ctx, s, objects, later)
}

// pruneUnused deletes what the revision no longer has. Templates stay until the
// rollout ends, since machines that wait for their turn may need to be healed.
func (r *clusterReconciler) pruneUnused(ctx context.Context, s *scope, objects render.Objects, later []v1.RolloutStep) error {
	kinds := kindsOf(objects)
	if s.revision.Spec.Rollout != nil {
		kinds = []schema.GroupVersionKind{render.HealthCheckKind, render.DeploymentKind}
	}
	_, err := r.prune(ctx, s, r.client, kinds, func(kind schema.GroupVersionKind, name string) bool {
		return slices.ContainsFunc(later, func(step v1.RolloutStep) bool { return names.Group(s.key.Name, step.Group) == name }) ||
			slices.ContainsFunc(objects, func(kept *unstructured.Unstructured) bool {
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
