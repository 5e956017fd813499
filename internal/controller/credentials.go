package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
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
	"github.com/slipway-k8s/slipway/internal/spec"
)

// watchCredentials starts a cache of its own, since the manager's has only the Secrets made for clusters. It holds the others' metadata.
func (b *base) watchCredentials(mgr ctrl.Manager) error {
	others, err := labels.Parse("!" + clusterv1.ClusterNameLabel)
	if err != nil {
		return err
	}
	b.credentials, err = cache.New(mgr.GetConfig(), cache.Options{
		HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(), DefaultLabelSelector: others,
	})
	if err != nil {
		return err
	}
	return mgr.Add(b.credentials)
}

func (b base) onSecrets(ask handler.MapFunc) source.Source {
	secrets := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}}
	return source.Kind[client.Object](b.credentials, secrets, handler.EnqueueRequestsFromMapFunc(ask))
}

// onCredentials asks for what depends on a Site whenever the Site's Secret changes.
func (b base) onCredentials(ofSite handler.MapFunc) source.Source {
	return b.onSecrets(func(ctx context.Context, secret client.Object) (requests []ctrl.Request) {
		if secret.GetNamespace() != v1.CredentialsNamespace {
			return nil
		}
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
	})
}

// secrets reads none that was made for a cluster, or a tenant could borrow another's copy.
func (b base) secrets(namespace string) site.SecretReader {
	return func(ctx context.Context, name string) (site.Credentials, error) {
		secret, err := find[corev1.Secret](ctx, b.live, client.ObjectKey{Namespace: namespace, Name: name})
		if secret == nil {
			return nil, cmp.Or(err, site.ErrNoSecret)
		}
		if metav1.HasLabel(secret.ObjectMeta, v1.LabelClusterID) || metav1.HasLabel(secret.ObjectMeta, clusterv1.ClusterNameLabel) {
			return nil, site.ErrClustersSecret
		}
		return secret.Data, nil
	}
}

func (b base) copyOf(ctx context.Context, namespace, clusterID string) (site.Credentials, error) {
	own, err := find[corev1.Secret](ctx, b.live, client.ObjectKey{Namespace: namespace, Name: names.Credentials(clusterID)})
	if own == nil {
		return nil, err
	}
	return own.Data, nil
}

func credentialsKey(s *scope) client.ObjectKey {
	return client.ObjectKey{Namespace: s.key.Namespace, Name: names.Credentials(s.revision.Spec.ID)}
}

// login returns the cluster's own copy, so that evidence is what its provider would see.
func (b base) login(s *scope) site.Login {
	return func(ctx context.Context) (site.Credentials, error) {
		own, err := b.ownCredentials(ctx, s)
		if own == nil {
			return nil, cmp.Or[error](err, site.Problem{What: "the cluster has no credentials", Cure: "run: slipway site login " + s.revision.Spec.Cluster.Site})
		}
		return own.Data, nil
	}
}

// ownCredentials returns the cluster's copy, or nil if there is none.
func (b base) ownCredentials(ctx context.Context, s *scope) (*corev1.Secret, error) {
	own, err := find[corev1.Secret](ctx, b.live, credentialsKey(s))
	if own != nil && own.Labels[v1.LabelClusterID] != s.revision.Spec.ID {
		return nil, takenError{"Secret", own.Name}
	}
	return own, err
}

// copyCredentials keeps the provider's copy the same as the cluster's Secret, or else the Site's. If
// that is gone, spoilt or for another scope, the last good copy stays.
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
	// Another address may be another cloud, to which only a refresh takes a cluster.
	recorded := &v1.Site{ObjectMeta: at.ObjectMeta, Spec: s.revision.Spec.Site}
	recorded.Spec.Credentials = at.Spec.Credentials
	login, field, named := r.providers.Login(recorded, r.secrets(v1.CredentialsNamespace)), "spec.site", s.revision.Spec.Cluster.Credentials
	if named != "" {
		login, field = r.providers.OwnLogin(recorded, s.key.Namespace, named, r.secrets(s.key.Namespace)), "spec.credentials"
	}
	own, err := r.ownCredentials(ctx, s)
	if err != nil {
		return fmt.Errorf("copying the credentials: %w", err)
	}
	data, err := login(ctx)
	// The Site's status speaks for its Secret, and a simulated cluster needs none.
	if errors.As(err, new(site.Problem)) && (named == "" || own == nil && r.simulated) {
		return nil
	}
	if err == nil && own != nil {
		err = data.CheckScope(own.Data)
	}
	if problem, ok := errors.AsType[site.Problem](err); ok {
		s.findings.About(spec.Ref(s.cluster)).Field(field).Error(problem.What, problem.Cure)
		return nil
	}
	switch key := credentialsKey(s); {
	case err != nil:
	case own == nil:
		err = r.client.Create(ctx, &corev1.Secret{Data: data, ObjectMeta: metav1.ObjectMeta{
			Namespace: key.Namespace, Name: key.Name, Labels: map[string]string{clusterv1.ClusterNameLabel: s.key.Name, v1.LabelClusterID: s.revision.Spec.ID},
			// A namespace that is deleted would take it before the machines.
			Finalizers: []string{finalizer},
		}})
	case !equality.Semantic.DeepEqual(site.Credentials(own.Data), data):
		own.Data = data
		err = r.client.Update(ctx, own)
	}
	if err != nil {
		return fmt.Errorf("copying the credentials: %w", err)
	}
	return r.renewTrust(ctx, s, data)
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
