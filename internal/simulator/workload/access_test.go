package workload_test

import (
	"crypto/x509/pkix"
	"testing"

	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/slipway-k8s/slipway/internal/simulator/workload"
)

func TestOnlyTheClustersAdministratorsAreAdmitted(t *testing.T) {
	f := newFixture(t)
	try := func(config *rest.Config) error {
		return kubernetes.NewForConfigOrDie(config).RESTClient().Get().AbsPath("/api/v1/nodes").MaxRetries(0).Do(t.Context()).Error()
	}
	as := func(signer workload.KeyPair, user string, groups ...string) error {
		return try(f.config(certificate(t, &signer, pkix.Name{CommonName: user, Organization: groups})))
	}
	bind := func(role, kind, name string) {
		_, err := f.admin.RbacV1().ClusterRoleBindings().Create(t.Context(), &rbacv1.ClusterRoleBinding{
			ObjectMeta: metav1.ObjectMeta{Name: role + ":" + name},
			RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role}, Subjects: []rbacv1.Subject{{Kind: kind, Name: name}},
		}, metav1.CreateOptions{})
		require.NoError(t, err)
	}

	require.NoError(t, as(f.ca, "ann", "kubeadm:cluster-admins"))
	// The handshake fails, with an error that depends on how far the client had got.
	requireReason(t, metav1.StatusReasonUnknown, mustFail(t, try(f.config(workload.KeyPair{}))))
	requireReason(t, metav1.StatusReasonUnknown, mustFail(t, as(certificate(t, nil, pkix.Name{CommonName: "ca"}), "ann", "system:masters")))
	requireReason(t, metav1.StatusReasonUnknown, mustFail(t, as(f.etcdCA, "ann", "system:masters")))

	bind("view", rbacv1.UserKind, "bob")
	bind("cluster-admin", rbacv1.GroupKind, "ops")
	requireReason(t, metav1.StatusReasonForbidden, as(f.ca, "bob"))
	requireReason(t, metav1.StatusReasonForbidden, as(f.ca, "ops"))
	require.NoError(t, as(f.ca, "bob", "ops"))
	bind("cluster-admin", rbacv1.UserKind, "bob")
	require.NoError(t, as(f.ca, "bob"))

	impersonating := f.adminConfig(t)
	impersonating.Impersonate.UserName = "eve"
	requireReason(t, metav1.StatusReasonForbidden, try(impersonating))
}

func mustFail(t *testing.T, err error) error {
	t.Helper()
	require.Error(t, err)
	return err
}
