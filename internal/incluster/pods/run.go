package pods

import (
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/incluster/inventory"
	"github.com/slipway-k8s/slipway/internal/plane/pki"
)

const (
	// managerLabel is on the Deployments of releases, and names their component.
	managerLabel = "slipway.dev/manager-of"
	// tendEvery is how soon a certificate is renewed, or a lost Service made again.
	tendEvery = 10 * time.Minute
)

// tending is when a release's objects were last written, and under which authority.
type tending struct {
	at        time.Time
	authority *pki.Pair
}

func purposeOf(id string) string { return "release-" + digest(id) }

// Run implements component.Runner. Each call takes the next step that it can.
func (r *Runner) Run(set []v1.Installed) error {
	ctx, cancel := bounded()
	defer cancel()
	next := roster{withoutBuiltIn: !slices.ContainsFunc(set, func(c v1.Installed) bool { return c.Mode == v1.RunBuiltIn })}
	for _, installed := range set {
		if installed.Mode == v1.RunUpstream {
			next.releases = append(next.releases, installed.Release)
		}
	}
	if err := r.setRoster(ctx, next); err != nil {
		return err
	}
	wanted, strays, err := r.deployments(ctx, next)
	if err != nil {
		return err
	}
	for i := range strays {
		if err := r.retire(ctx, &strays[i]); err != nil {
			return err
		}
	}
	// Two releases of a component have the same names.
	if len(strays) > 0 {
		return nil
	}
	for _, id := range next.releases {
		if err := r.tend(ctx, id, wanted[id]); err != nil {
			return err
		}
	}
	return nil
}

// deployments sorts those of releases by the roster's IDs, and the rest.
func (r *Runner) deployments(ctx context.Context, asked roster) (wanted map[string][]appsv1.Deployment, strays []appsv1.Deployment, _ error) {
	var list appsv1.DeploymentList
	if err := r.Client.List(ctx, &list, client.HasLabels{managerLabel}); err != nil {
		return nil, nil, fmt.Errorf("listing the providers' Deployments: %w", err)
	}
	wanted = map[string][]appsv1.Deployment{}
	for _, deployment := range list.Items {
		if i := slices.IndexFunc(asked.releases, func(id string) bool { return purposeOf(id) == deployment.Labels[inventory.OwnLabel] }); i >= 0 {
			wanted[asked.releases[i]] = append(wanted[asked.releases[i]], deployment)
		} else {
			strays = append(strays, deployment)
		}
	}
	return wanted, strays, nil
}

// retire deletes a Deployment last, so that it stands for its pods and for all that is left to remove.
// The garbage collector is not relied on, since a conversion webhook that is down can stall it.
func (r *Runner) retire(ctx context.Context, deployment *appsv1.Deployment) error {
	if !isStopped(*deployment) {
		return r.Client.Patch(ctx, deployment, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"replicas":0}}`)), fieldOwner)
	}
	if pods, err := podsOf(ctx, r.Client, deployment); err != nil || len(pods) > 0 {
		return err
	}
	for _, kind := range slices.Concat(component.CompanionKinds, []schema.GroupVersionKind{secretKind, inventoryKind}) {
		if err := r.remove(ctx, kind, deployment.Namespace, deployment.Labels[inventory.OwnLabel]); err != nil {
			return err
		}
	}
	return client.IgnoreNotFound(r.Client.Delete(ctx, deployment))
}

func isStopped(deployment appsv1.Deployment) bool { return ptr.Deref(deployment.Spec.Replicas, 1) == 0 }

// tend starts a release, and from time to time puts right what it needs.
func (r *Runner) tend(ctx context.Context, id string, live []appsv1.Deployment) error {
	release, err := r.Load(id)
	if err != nil {
		return err
	}
	authority, err := r.Issuer().Authority(ctx)
	if err != nil {
		return err
	}
	stored, _ := r.tended.Load(id)
	last, _ := stored.(tending)
	if time.Since(last.at) < tendEvery && last.authority.Certificate.Equal(authority.Certificate) &&
		len(live) == countDeployments(release) && !slices.ContainsFunc(live, isStopped) {
		return nil
	}
	for _, part := range release.Parts {
		if err := r.start(ctx, release, part.Pods, authority); err != nil {
			return err
		}
		if err := r.trust(ctx, part.Objects, component.Endpoint{Authority: authority.CertificatePEM()}); err != nil {
			return err
		}
	}
	r.tended.Store(id, tending{time.Now(), &authority})
	return nil
}

func countDeployments(release *component.Release) (count int) {
	for _, part := range release.Parts {
		count += len(part.Pods.Deployments)
	}
	return count
}

func (r *Runner) start(ctx context.Context, release *component.Release, pods *component.Pods, authority pki.Pair) error {
	purpose, issuer := purposeOf(release.ID), r.Issuer()
	issuer.Labels[inventory.OwnLabel] = purpose
	for _, wanted := range pods.Certificates {
		if _, err := issuer.Serving(ctx, client.ObjectKey{Namespace: wanted.Namespace, Name: wanted.Secret}, wanted.Hosts, authority); err != nil {
			return err
		}
	}
	var objects []client.Object
	for i := range pods.Deployments {
		deployment := pods.Deployments[i].DeepCopy()
		deployment.Labels = with(deployment.Labels, managerLabel, release.Name)
		// Stated, so that it takes the field back from retire.
		deployment.Spec.Replicas = new(max(ptr.Deref(deployment.Spec.Replicas, 1), 1))
		for n := range deployment.Spec.Template.Spec.Containers {
			// A start that is undone takes the pod's log along.
			deployment.Spec.Template.Spec.Containers[n].TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
		}
		objects = append(objects, deployment)
	}
	for _, companion := range pods.Companions {
		objects = append(objects, companion)
	}
	if pods.Inventory != nil {
		objects = append(objects, pods.Inventory)
	}
	return r.apply(ctx, purpose, objects...)
}

// trust gives a release's webhooks an authority that is newer than their installation.
func (r *Runner) trust(ctx context.Context, objects []*unstructured.Unstructured, endpoint component.Endpoint) error {
	for _, object := range objects {
		if !component.HasWebhooks(object) {
			continue
		}
		live := &unstructured.Unstructured{}
		live.SetGroupVersionKind(object.GroupVersionKind())
		err := r.Client.Get(ctx, client.ObjectKeyFromObject(object), live)
		if pointed := endpoint.Point(live); err == nil && !equality.Semantic.DeepEqual(pointed, live) {
			err = r.Client.Update(ctx, pointed, fieldOwner)
		}
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("renewing the authority in %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return nil
}
