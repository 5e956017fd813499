package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
)

// watchCredentials starts a cache of its own, since the manager's has only clusters' Secrets.
func (b *base) watchCredentials(mgr ctrl.Manager) (err error) {
	b.credentials, err = cache.New(mgr.GetConfig(), cache.Options{
		HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(),
		DefaultNamespaces: map[string]cache.Config{v1.CredentialsNamespace: {}},
	})
	if err != nil {
		return err
	}
	return mgr.Add(b.credentials)
}

// onCredentials asks for what depends on a Site whenever the Site's Secret changes.
func (b base) onCredentials(ofSite handler.MapFunc) source.Source {
	secrets := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}}
	return source.Kind[client.Object](b.credentials, secrets, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, secret client.Object) (requests []ctrl.Request) {
		var sites v1.SiteList
		if err := b.client.List(ctx, &sites); err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "Cannot list Sites")
		}
		for i := range sites.Items {
			if sites.Items[i].Spec.Credentials == secret.GetName() {
				requests = append(requests, ofSite(ctx, &sites.Items[i])...)
			}
		}
		return requests
	}))
}

// secret implements site.SecretReader.
func (b base) secret(ctx context.Context, name string) (site.Credentials, error) {
	secret, err := find[corev1.Secret](ctx, b.live, client.ObjectKey{Namespace: v1.CredentialsNamespace, Name: name})
	if secret == nil {
		return nil, cmp.Or(err, site.ErrNoSecret)
	}
	return secret.Data, nil
}

func credentialsKey(s *scope) client.ObjectKey {
	return client.ObjectKey{Namespace: s.key.Namespace, Name: names.Credentials(s.revision.Spec.ID)}
}

// login returns the cluster's own copy, so that evidence is what its provider would see.
func (r *clusterReconciler) login(s *scope) site.Login {
	return func(ctx context.Context) (site.Credentials, error) {
		own, err := r.ownCredentials(ctx, s)
		if own == nil {
			return nil, cmp.Or[error](err, site.Problem{What: "the cluster has no credentials", Cure: "run: slipway site login " + s.revision.Spec.Cluster.Site})
		}
		return own.Data, nil
	}
}

// ownCredentials returns the cluster's copy, or nil if there is none.
func (r *clusterReconciler) ownCredentials(ctx context.Context, s *scope) (*corev1.Secret, error) {
	own, err := find[corev1.Secret](ctx, r.live, credentialsKey(s))
	if own != nil && own.Labels[v1.LabelClusterID] != s.revision.Spec.ID {
		return nil, takenError{"Secret", own.Name}
	}
	return own, err
}

// copyCredentials keeps the provider's copy the same as the Site's Secret. If
// that is gone or spoilt, which the Site's own status says, the last good copy stays.
//
// The copy has no owner of ours: a provider that finds a second one leaves its finalizer on.
func (r *clusterReconciler) copyCredentials(ctx context.Context, s *scope) error {
	at, err := find[v1.Site](ctx, r.client, client.ObjectKey{Name: s.revision.Spec.Cluster.Site})
	if at == nil || at.Spec.Credentials == "" {
		return err
	}
	if provider, _ := r.providers.For(&s.revision.Spec.Site); provider == nil || !provider.Handles(&at.Spec) {
		return nil
	}
	data, err := r.providers.Login(at, r.secret)(ctx)
	if errors.As(err, new(site.Problem)) {
		return nil
	} else if err != nil {
		return err
	}
	own, err := r.ownCredentials(ctx, s)
	switch key := credentialsKey(s); {
	case err != nil:
	case own == nil:
		err = r.client.Create(ctx, &corev1.Secret{Data: data, ObjectMeta: metav1.ObjectMeta{
			Namespace: key.Namespace, Name: key.Name, Labels: map[string]string{clusterv1.ClusterNameLabel: s.key.Name, v1.LabelClusterID: s.revision.Spec.ID},
		}})
	case !equality.Semantic.DeepEqual(site.Credentials(own.Data), data):
		own.Data = data
		err = r.client.Update(ctx, own)
	}
	if err != nil {
		return fmt.Errorf("copying the Site's credentials: %w", err)
	}
	return nil
}

// deleteCredentials comes last, when no object is left whose controller could take a finalizer off.
func (r *clusterReconciler) deleteCredentials(ctx context.Context, s *scope) error {
	own, err := r.ownCredentials(ctx, s)
	if errors.As(err, new(takenError)) {
		return nil
	} else if own == nil {
		return err
	}
	if err = r.client.Patch(ctx, own, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))); err == nil {
		err = r.client.Delete(ctx, own, client.Preconditions{UID: &own.UID})
	}
	return client.IgnoreNotFound(err)
}
