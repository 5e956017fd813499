package access

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	certutil "k8s.io/client-go/util/cert"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/secret"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/access/credential"
)

// fixture is a manager with one running cluster, and one request for it.
type fixture struct {
	*testing.T
	manager, workload client.Client
	cluster           *clusterv1.Cluster
	access            *v1.ClusterAccess
	key               *credential.Key
	unreachable       error
}

func newFixture(t *testing.T, readOnly bool) *fixture {
	scheme := runtime.NewScheme()
	require.NoError(t, errors.Join(v1.AddToScheme(scheme), clusterv1.AddToScheme(scheme), corev1.AddToScheme(scheme)))
	key, err := credential.NewKey()
	require.NoError(t, err)
	authority := &secret.Certificate{Purpose: secret.ClusterCA}
	require.NoError(t, authority.Generate())

	named := metav1.ObjectMeta{Namespace: "team", Name: "demo", UID: "cluster-uid"}
	managed, revision := &v1.ManagedCluster{ObjectMeta: named}, &v1.ClusterRevision{ObjectMeta: named, Spec: v1.ClusterRevisionSpec{ID: "id"}}
	revision.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(managed, v1.GroupVersion.WithKind(v1.KindManagedCluster))}
	f := &fixture{T: t, key: key, workload: fake.NewClientBuilder().Build(), cluster: &clusterv1.Cluster{ObjectMeta: named}}
	f.cluster.Labels = map[string]string{v1.LabelClusterID: "id"}
	f.cluster.Spec.ControlPlaneEndpoint = clusterv1.APIEndpoint{Host: "192.0.2.1", Port: 6443}
	f.access = &v1.ClusterAccess{
		ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "request", UID: "uid", CreationTimestamp: metav1.Now()},
		Spec:       v1.ClusterAccessSpec{Cluster: "demo", ReadOnly: readOnly, AccessRequest: v1.AccessRequest{PublicKey: key.PublicPEM, ExpirationSeconds: 3600}},
	}
	f.manager = fake.NewClientBuilder().WithScheme(scheme).WithStatusSubresource(f.access).
		WithObjects(managed, revision, f.cluster, f.access, authority.AsSecret(client.ObjectKeyFromObject(managed), metav1.OwnerReference{})).Build()
	return f
}

// settle reconciles as often as a deletion takes, and reports whether the request is still there.
func (f *fixture) settle() bool {
	r := reconciler[*v1.ClusterAccess]{f.manager, clusterIssuer{f.manager, func(context.Context, client.ObjectKey) (client.Client, error) {
		return f.workload, f.unreachable
	}}}
	for range 3 {
		err := f.manager.Get(f.Context(), client.ObjectKeyFromObject(f.access), f.access)
		if apierrors.IsNotFound(err) {
			return false
		}
		require.NoError(f, err)
		_, err = r.Reconcile(f.Context(), f.access)
		require.NoError(f, err)
	}
	return true
}

func (f *fixture) certificate() *x509.Certificate {
	pair, err := tls.X509KeyPair([]byte(f.access.Status.Certificate), f.key.PrivatePEM)
	require.NoError(f, err)
	roots, err := certutil.NewPoolFromBytes([]byte(f.access.Status.Authority))
	require.NoError(f, err)
	_, err = pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}})
	require.NoError(f, err)
	return pair.Leaf
}

func (f *fixture) bindings() []rbacv1.ClusterRoleBinding {
	var list rbacv1.ClusterRoleBindingList
	require.NoError(f, f.workload.List(f.Context(), &list))
	return list.Items
}

func (f *fixture) expire() {
	f.access.Status.ExpiresAt = &metav1.Time{Time: time.Now().Add(-time.Second)}
	require.NoError(f, f.manager.Status().Update(f.Context(), f.access))
}

func TestFullRightsNeedNoRunningCluster(t *testing.T) {
	f := newFixture(t, false)
	f.unreachable = errors.New("down")
	require.True(t, f.settle())
	assert.Equal(t, []string{"system:masters"}, f.certificate().Subject.Organization)
	assert.WithinDuration(t, time.Now().Add(time.Hour), f.certificate().NotAfter, time.Minute)
	assert.Equal(t, "https://192.0.2.1:6443", f.access.Status.Server)
}

func TestAnInspectorsRightsAreOneBindingThatEndsWithIt(t *testing.T) {
	f := newFixture(t, true)
	f.unreachable = errors.New("down")
	require.True(t, f.settle())
	assert.Empty(t, f.access.Status.Certificate)

	f.unreachable = nil
	require.True(t, f.settle())
	assert.Empty(t, f.certificate().Subject.Organization)
	require.Len(t, f.bindings(), 1)
	assert.Equal(t, f.certificate().Subject.CommonName, f.bindings()[0].Subjects[0].Name)

	f.expire()
	assert.False(t, f.settle())
	assert.Empty(t, f.bindings())
}

func TestARevocationWaitsForAnUnreachableCluster(t *testing.T) {
	for name, end := range map[string]func(*fixture){
		"until it is back":             func(f *fixture) { f.unreachable = nil },
		"until it is gone":             func(f *fixture) { require.NoError(f, f.manager.Delete(f.Context(), f.cluster)) },
		"until the certificate is old": (*fixture).expire,
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, true)
			require.True(t, f.settle())
			f.unreachable = errors.New("down")
			require.NoError(t, f.manager.Delete(t.Context(), f.access))
			require.True(t, f.settle())
			assert.Contains(t, meta.FindStatusCondition(f.access.Status.Conditions, v1.ConditionReady).Message, "not revoked yet")
			end(f)
			assert.False(t, f.settle())
		})
	}
}

func TestSomebodyElsesClusterOfTheSameNameStaysShut(t *testing.T) {
	f := newFixture(t, false)
	f.cluster.Labels = nil
	require.NoError(t, f.manager.Update(t.Context(), f.cluster))
	require.True(t, f.settle())
	assert.Empty(t, f.access.Status.Certificate)
	assert.True(t, meta.IsStatusConditionTrue(f.access.Status.Conditions, v1.ConditionStalled))
}

func TestACertificateDoesNotOutlastTheTokenThatAskedForIt(t *testing.T) {
	f := newFixture(t, true)
	parent := &v1.TenantAccess{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "viewer", UID: "parent"}}
	parent.Status.User, parent.Status.ExpiresAt = tenantUser(parent), &metav1.Time{Time: time.Now().Add(5 * time.Minute)}
	f.access.Spec.Requester = parent.Status.User
	require.NoError(t, errors.Join(f.manager.Create(t.Context(), parent), f.manager.Update(t.Context(), f.access)))
	require.True(t, f.settle())
	assert.WithinDuration(t, parent.Status.ExpiresAt.Time, f.certificate().NotAfter, time.Second)

	require.NoError(t, f.manager.Delete(t.Context(), parent))
	assert.False(t, f.settle())
	assert.Empty(t, f.bindings())
}
