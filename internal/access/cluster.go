package access

import (
	"context"
	"crypto/ecdsa"
	"crypto/x509/pkix"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/user"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/secret"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/access/credential"
)

const errNotStarted = refusal("it has no API server yet")

// clusterIssuer signs client certificates with a cluster's CA. It alone chooses their subject.
type clusterIssuer struct {
	live    client.Client
	connect func(context.Context, client.ObjectKey) (client.Client, error)
}

func clusterKey(access *v1.ClusterAccess) client.ObjectKey {
	return client.ObjectKey{Namespace: access.Namespace, Name: access.Spec.Cluster}
}

// subjectOf gives an inspector no group, so that its rights go with its one
// binding. Full rights need no binding, and so can be had for a cluster in trouble.
func subjectOf(access *v1.ClusterAccess) pkix.Name {
	if access.Spec.ReadOnly {
		return pkix.Name{CommonName: "slipway:inspector:" + string(access.UID)}
	}
	return pkix.Name{CommonName: "slipway:admin:" + string(access.UID), Organization: []string{user.SystemPrivilegedGroup}}
}

func bindingOf(access *v1.ClusterAccess) *rbacv1.ClusterRoleBinding {
	name := subjectOf(access).CommonName
	return &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: name}, RoleRef: roleRef(inspectorRole),
		Subjects: []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.UserKind, Name: name}},
	}
}

func (i clusterIssuer) issue(ctx context.Context, access *v1.ClusterAccess, key *ecdsa.PublicKey, expires time.Time) error {
	managed, cluster, err := i.ownCluster(ctx, clusterKey(access))
	if err != nil {
		return err
	}
	if access.Spec.Talos {
		return i.issueTalos(ctx, access, cluster, key, expires)
	}
	var pair corev1.Secret
	err = i.live.Get(ctx, client.ObjectKey{Namespace: cluster.Namespace, Name: secret.Name(cluster.Name, secret.ClusterCA)}, &pair)
	if apierrors.IsNotFound(err) || !cluster.Spec.ControlPlaneEndpoint.IsValid() {
		return errNotStarted
	} else if err != nil {
		return err
	}
	authority, err := credential.ParseAuthority(pair.Data[secret.TLSCrtDataName], pair.Data[secret.TLSKeyDataName])
	if err != nil || time.Now().After(authority.Expires()) {
		return refusal(fmt.Sprintf("the Secret %s holds no valid CA with its key; have the manager's operator restore it", pair.Name))
	}
	if access.Spec.ReadOnly {
		if err := i.bind(ctx, access, managed); err != nil {
			return err
		}
	}
	subject, expires := subjectOf(access), earlier(expires, authority.Expires())
	certificate, err := authority.Sign(key, subject, expires)
	if err != nil {
		return err
	}
	status := &access.Status
	status.User, status.ExpiresAt, status.Certificate = subject.CommonName, &metav1.Time{Time: expires}, string(certificate)
	status.Server, status.Authority = "https://"+cluster.Spec.ControlPlaneEndpoint.String(), string(pair.Data[secret.TLSCrtDataName])
	return nil
}

// ownCluster checks ownership, or naming a ManagedCluster after somebody else's Cluster would open that.
func (i clusterIssuer) ownCluster(ctx context.Context, key client.ObjectKey) (*v1.ManagedCluster, *clusterv1.Cluster, error) {
	managed, revision, cluster := &v1.ManagedCluster{}, &v1.ClusterRevision{}, &clusterv1.Cluster{}
	for _, object := range []client.Object{managed, revision, cluster} {
		switch err := i.live.Get(ctx, key, object); {
		case apierrors.IsNotFound(err) && object == managed:
			return nil, nil, refusal("this namespace has no such ManagedCluster")
		case apierrors.IsNotFound(err):
			return nil, nil, errNotStarted
		case err != nil:
			return nil, nil, err
		}
	}
	if !metav1.IsControlledBy(revision, managed) || cluster.Labels[v1.LabelClusterID] != revision.Spec.ID {
		return nil, nil, errNotStarted
	}
	return managed, cluster, nil
}

func (i clusterIssuer) bind(ctx context.Context, access *v1.ClusterAccess, owner *v1.ManagedCluster) error {
	// The record goes with its cluster.
	if !metav1.IsControlledBy(access, owner) {
		if err := controllerutil.SetControllerReference(owner, access, i.live.Scheme(), controllerutil.WithBlockOwnerDeletion(false)); err != nil {
			return err
		}
		if err := i.live.Update(ctx, access); err != nil {
			return err
		}
	}
	workload, err := i.workload(ctx, access)
	if err != nil {
		return err
	}
	if err := ensureRole(ctx, workload, inspectorRole, inspectorRules); err != nil {
		return err
	}
	return client.IgnoreAlreadyExists(workload.Create(ctx, bindingOf(access)))
}

func (i clusterIssuer) revoke(ctx context.Context, access *v1.ClusterAccess) error {
	if err := i.live.Get(ctx, clusterKey(access), &clusterv1.Cluster{}); err != nil {
		return client.IgnoreNotFound(err)
	}
	workload, err := i.workload(ctx, access)
	if err != nil {
		return err
	}
	return client.IgnoreNotFound(workload.Delete(ctx, bindingOf(access)))
}

func (i clusterIssuer) workload(ctx context.Context, access *v1.ClusterAccess) (client.Client, error) {
	workload, err := i.connect(ctx, clusterKey(access))
	if err != nil {
		return nil, fmt.Errorf("the manager cannot reach the cluster: %w", err)
	}
	return workload, nil
}
