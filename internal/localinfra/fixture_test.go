package localinfra

import (
	"context"
	"errors"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	localv1 "github.com/slipway-k8s/slipway/api/local/v1alpha1"
	"github.com/slipway-k8s/slipway/internal/localinfra/host"
)

// fakeHost answers as it is told, and records what was asked of it.
type fakeHost struct {
	problems []host.Problem
	status   host.MachineStatus
	err      error

	ensured, deleted []any
}

func (h *fakeHost) Check(context.Context, host.Needs) []host.Problem { return h.problems }

func (h *fakeHost) EnsureCluster(_ context.Context, c host.Cluster) (netip.AddrPort, error) {
	h.ensured = append(h.ensured, c)
	return netip.MustParseAddrPort("10.213.0.1:6443"), h.err
}

func (h *fakeHost) DeleteCluster(_ context.Context, c host.Cluster) error {
	h.deleted = append(h.deleted, c)
	return h.err
}

func (h *fakeHost) EnsureMachine(ctx context.Context, m host.Machine) (host.MachineStatus, error) {
	h.ensured = append(h.ensured, m)
	_, err := m.BootstrapData(ctx)
	return h.status, errors.Join(h.err, err)
}

func (h *fakeHost) DeleteMachine(_ context.Context, ref host.MachineRef) error {
	h.deleted = append(h.deleted, ref)
	return h.err
}

// world is a cluster with one machine that is ready to be booted.
type world struct {
	t      *testing.T
	client client.Client
	host   *fakeHost

	cluster      *clusterv1.Cluster
	localCluster *localv1.LocalCluster
	machine      *clusterv1.Machine
	localMachine *localv1.LocalMachine
	secret       *corev1.Secret
}

func newWorld(t *testing.T) *world {
	named := func(name, ownerKind string) metav1.ObjectMeta {
		m := metav1.ObjectMeta{Namespace: "default", Name: name, Labels: map[string]string{clusterv1.ClusterNameLabel: "demo"}}
		if ownerKind != "" {
			m.OwnerReferences = []metav1.OwnerReference{{APIVersion: clusterv1.GroupVersion.String(), Kind: ownerKind, Name: name}}
		}
		return m
	}
	w := &world{
		t:       t,
		host:    &fakeHost{status: host.MachineStatus{Phase: host.Bootstrapping, Address: netip.MustParseAddr("10.213.0.10")}},
		cluster: &clusterv1.Cluster{ObjectMeta: named("demo", "")},
		machine: &clusterv1.Machine{ObjectMeta: named("demo-a", "")},
		secret:  &corev1.Secret{ObjectMeta: named("demo-a", ""), Data: map[string][]byte{"value": []byte("#cloud-config")}},
		localCluster: &localv1.LocalCluster{
			ObjectMeta: named("demo", "Cluster"),
			Spec:       localv1.LocalClusterSpec{ID: "0123456789", Directory: "/site", CIDR: "10.213.0.0/16"},
		},
		localMachine: &localv1.LocalMachine{
			ObjectMeta: named("demo-a", "Machine"),
			Spec:       localv1.LocalMachineSpec{Image: "debian", CPU: 2, Memory: resource.MustParse("2Gi")},
		},
	}
	w.cluster.Spec.InfrastructureRef.Name = "demo"
	w.cluster.Status.Initialization.InfrastructureProvisioned = new(true)
	w.machine.Spec.ClusterName, w.machine.Spec.Bootstrap.DataSecretName = "demo", new("demo-a")

	scheme := runtime.NewScheme()
	require.NoError(t, errors.Join(corev1.AddToScheme(scheme), clusterv1.AddToScheme(scheme), localv1.AddToScheme(scheme)))
	w.client = fake.NewClientBuilder().WithScheme(scheme).
		WithObjects(w.cluster, w.localCluster, w.machine, w.localMachine, w.secret).
		WithStatusSubresource(w.localCluster, w.localMachine).Build()
	return w
}

func (w *world) update(obj client.Object, change func()) {
	w.t.Helper()
	change()
	require.NoError(w.t, w.client.Update(w.t.Context(), obj))
}

func (w *world) delete(objects ...client.Object) {
	w.t.Helper()
	for _, obj := range objects {
		require.NoError(w.t, w.client.Delete(w.t.Context(), obj))
	}
}

func (w *world) gone(obj client.Object) bool {
	return apierrors.IsNotFound(w.client.Get(w.t.Context(), client.ObjectKeyFromObject(obj), obj))
}

// pass is the outcome of one reconcile.
type pass struct {
	ready  metav1.Condition
	result ctrl.Result
	err    error
}

func (w *world) reconcileCluster() pass {
	return w.reconcile(&clusterReconciler{w.client, w.host}, w.localCluster, &w.localCluster.Status.Conditions)
}

func (w *world) reconcileMachine() pass {
	return w.reconcile(&machineReconciler{w.client, w.host}, w.localMachine, &w.localMachine.Status.Conditions)
}

func (w *world) reconcile(r reconcile.Reconciler, obj client.Object, conditions *[]metav1.Condition) (p pass) {
	key := client.ObjectKeyFromObject(obj)
	p.result, p.err = r.Reconcile(w.t.Context(), ctrl.Request{NamespacedName: key})
	require.NoError(w.t, client.IgnoreNotFound(w.client.Get(w.t.Context(), key, obj)))
	if ready := meta.FindStatusCondition(*conditions, clusterv1.ReadyCondition); ready != nil {
		p.ready = *ready
	}
	return p
}
