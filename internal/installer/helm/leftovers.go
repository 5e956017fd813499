package helm

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/kube"
	"helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// inForce returns the revisions that may have objects in the cluster: the deployed one, and the attempts since. Helm minds only one.
func inForce(revisions []*release.Release) []*release.Release {
	for i, revision := range revisions {
		switch {
		case isDeployed(revision):
			return revisions[:i+1]
		case i > 0 && (revision.Info.Status == common.StatusSuperseded || revision.Info.Status == common.StatusUninstalled):
			return revisions[:i]
		}
	}
	return revisions
}

// identity is the same for an object in any version.
type identity struct{ kind, namespace, name string }

// identify also returns the version in which the cluster best serves the object, or "" if it has no such kind.
func (w *work) identify(c *cluster, object *unstructured.Unstructured) (_ identity, apiVersion string, _ error) {
	id, kind := identity{kindOf(object), w.namespaceOf(object), object.GetName()}, object.GroupVersionKind()
	mapping, err := c.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if meta.IsNoMatchError(err) {
		mapping, err = c.mapper.RESTMapping(kind.GroupKind())
	}
	switch {
	case meta.IsNoMatchError(err):
		return id, "", nil
	case err != nil:
		return id, "", err
	case mapping.Scope.Name() == meta.RESTScopeNameRoot:
		id.namespace = ""
	}
	return id, mapping.GroupVersionKind.GroupVersion().String(), nil
}

// held lists the objects of some revisions, each once and in a version that is served. It leaves
// out those that last, those whose kind is gone, and those that have since become someone else's.
func (w *work) held(ctx context.Context, c *cluster, revisions []*release.Release, except objects) (all objects, _ error) {
	seen := map[identity]bool{}
	for _, object := range except {
		id, _, err := w.identify(c, object)
		if err != nil {
			return nil, err
		}
		seen[id] = true
	}
	for _, revision := range revisions {
		recorded, err := parse([]byte(revision.Manifest))
		if err != nil {
			return nil, fmt.Errorf("revision %d of the release cannot be read", revision.Version)
		}
		for _, object := range recorded {
			id, apiVersion, err := w.identify(c, object)
			if err != nil {
				return nil, err
			}
			if seen[id] || apiVersion == "" || id.name == "" || isLasting(object) {
				continue
			}
			seen[id] = true
			object.SetAPIVersion(apiVersion)
			live, err := c.find(ctx, object)
			if err != nil {
				return nil, err
			}
			// An attempt may have ended before it made an object, so there only the mark counts.
			wasMade := isDeployed(revision) || revision.Info.Status == common.StatusUninstalling
			if live == nil || w.owns(live) || wasMade && live.GetAnnotations()[releaseNameKey] == "" {
				all = append(all, object)
			}
		}
	}
	return all, nil
}

// mend has a revision's record list what some revisions hold, and returns that. Helm
// can neither upgrade nor uninstall a release that has a kind or version which is gone.
func (w *work) mend(ctx context.Context, c *cluster, record *release.Release, revisions []*release.Release) (objects, error) {
	all, err := w.held(ctx, c, revisions, nil)
	if err != nil {
		return nil, err
	}
	if recorded, _ := parse([]byte(record.Manifest)); slices.EqualFunc(recorded, all, func(a, b *unstructured.Unstructured) bool {
		return a.GroupVersionKind() == b.GroupVersionKind() && a.GetNamespace() == b.GetNamespace() && a.GetName() == b.GetName()
	}) {
		return all, nil
	}
	text, err := encode(all)
	if err != nil {
		return nil, err
	}
	record.Manifest = string(text)
	return all, c.helm.Releases.Update(record)
}

// makeWay deletes what only failed attempts had, which Helm would leave for good, and what has to be made anew.
// It comes before each attempt, since the history is too short to remember them all.
func (w *work) makeWay(ctx context.Context, c *cluster, revisions []*release.Release, next objects) error {
	attempts, wanted := inForce(revisions), next
	if i := slices.IndexFunc(attempts, isDeployed); i >= 0 {
		deployed, _ := parse([]byte(attempts[i].Manifest))
		attempts, wanted = attempts[:i], slices.Concat(next, deployed)
	}
	strays, err := w.held(ctx, c, attempts, wanted)
	if err != nil {
		return err
	}
	for _, object := range strays {
		live, err := c.find(ctx, object)
		if live != nil && !isKept(live) {
			err = c.remove(ctx, live)
		}
		if err != nil {
			return err
		}
	}
	for _, object := range next {
		if len(revisions) > 0 && slices.Contains(replaceable, kindOf(object)) {
			if err := w.removeIfUnchangeable(ctx, c, object); err != nil {
				return err
			}
		}
	}
	return nil
}

func isKept(object *unstructured.Unstructured) bool {
	return strings.EqualFold(strings.TrimSpace(object.GetAnnotations()[kube.ResourcePolicyAnno]), kube.KeepPolicy)
}

// replaceable are the kinds that have immutable fields, and lose nothing by being made anew.
var replaceable = []string{"StorageClass.storage.k8s.io", "CSIDriver.storage.k8s.io", "RoleBinding.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io"}

// removeIfUnchangeable deletes an object that the cluster would take as a new one, and not as a change.
func (w *work) removeIfUnchangeable(ctx context.Context, c *cluster, object *unstructured.Unstructured) error {
	live, err := c.find(ctx, object)
	if live == nil || !w.owns(live) || isKept(live) {
		return err
	}
	client, err := c.clientFor(object)
	if err != nil {
		return err
	}
	dryRun, trial := []string{metav1.DryRunAll}, object.DeepCopy()
	trial.SetNamespace(live.GetNamespace())
	if _, err := client.Apply(ctx, trial.GetName(), trial, metav1.ApplyOptions{FieldManager: fieldManager, Force: true, DryRun: dryRun}); apierrors.IsInvalid(err) {
		// An object is validated before its name is found to be taken.
		if _, err := client.Create(ctx, trial, metav1.CreateOptions{DryRun: dryRun}); apierrors.IsAlreadyExists(err) {
			return c.remove(ctx, live)
		}
	}
	return nil
}
