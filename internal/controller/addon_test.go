package controller

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/addon"
	"github.com/slipway-k8s/slipway/internal/installer"
	"github.com/slipway-k8s/slipway/internal/names"
)

// addonStore has a cluster, and tells of each add-on that is written.
type addonStore struct {
	*clusterReconciler
	t       *testing.T
	cluster *v1.ManagedCluster
}

func newAddonStore(t *testing.T, written func(client.Object)) addonStore {
	t.Helper()
	scheme := runtime.NewScheme()
	require.NoError(t, errors.Join(v1.AddToScheme(scheme), corev1.AddToScheme(scheme)))
	named := metav1.ObjectMeta{Namespace: "default", Name: "prod", UID: "1"}
	cluster := &v1.ManagedCluster{ObjectMeta: named}
	kubeconfig := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "prod-kubeconfig"}, Data: map[string][]byte{"value": {1}}}
	store := fake.NewClientBuilder().WithScheme(scheme).WithObjects(cluster, &v1.ClusterRevision{ObjectMeta: named}, kubeconfig).
		WithStatusSubresource(&v1.ClusterAddon{}).
		WithIndex(&v1.ClusterAddon{}, clusterIndex, func(client.Object) []string { return []string{"prod"} }).
		WithInterceptorFuncs(interceptor.Funcs{
			Create: func(ctx context.Context, c client.WithWatch, object client.Object, _ ...client.CreateOption) error {
				defer written(object)
				object.SetGeneration(1)
				return c.Create(ctx, object)
			},
			Update: func(ctx context.Context, c client.WithWatch, object client.Object, _ ...client.UpdateOption) error {
				defer written(object)
				object.SetGeneration(object.GetGeneration() + 1)
				return c.Update(ctx, object)
			},
		}).Build()
	return addonStore{&clusterReconciler{base: base{client: store, live: store}}, t, cluster}
}

func (a addonStore) stored() []v1.ClusterAddon {
	a.t.Helper()
	addons, err := a.addonsOf(a.t.Context(), a.cluster)
	require.NoError(a.t, err)
	return addons
}

func (a addonStore) with(due ...v1.ClusterAddonSpec) *scope {
	for i := range due {
		due[i].Cluster = a.cluster.Name
	}
	return &scope{
		key: client.ObjectKeyFromObject(a.cluster), cluster: a.cluster, revision: &v1.ClusterRevision{},
		hasEndpoint: true, addons: a.stored(), dueAddons: addon.InOrder(due),
	}
}

func TestAnAddonIsWrittenAfterAllThatItWaitsFor(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5 {
		var due []v1.ClusterAddonSpec
		for _, object := range newAddons() {
			due = append(due, object.Spec)
		}
		// By name, this one comes before the one that it waits for.
		due = append(due, v1.ClusterAddonSpec{Name: "app", Stage: v1.StageUser, After: []string{"issuer"}})
		random.Shuffle(len(due), func(i, j int) { due[i], due[j] = due[j], due[i] })
		var earlier []*v1.ClusterAddon
		a := newAddonStore(t, func(object client.Object) {
			next := object.(*v1.ClusterAddon).DeepCopy()
			for _, begun := range earlier {
				assert.False(t, waitsForAddon(begun, next), "%s may begin before %s is written", begun.Name, next.Name)
			}
			earlier = append(earlier, next)
		})
		for _, wanted := range [][]v1.ClusterAddonSpec{due, nil} {
			earlier = nil
			require.NoError(t, a.applyAddons(t.Context(), a.with(wanted...)))
			require.Len(t, earlier, len(due))
		}
	}
}

func TestAHandOverThatWasPutOffIsNotTakenForARemoval(t *testing.T) {
	a := newAddonStore(t, func(object client.Object) { assert.False(t, object.(*v1.ClusterAddon).Spec.Remove) })
	require.NoError(t, a.applyAddons(t.Context(), a.with(v1.ClusterAddonSpec{Name: "app"})))
	require.NoError(t, a.finishHandOvers(t.Context(), a.with(v1.ClusterAddonSpec{Name: "app", Unmanaged: true})))
	require.NoError(t, a.applyAddons(t.Context(), a.with()))
	assert.Empty(t, a.stored())
}

func (a addonStore) loadApp(r *addonReconciler) *addonScope {
	a.t.Helper()
	require.NoError(a.t, a.applyAddons(a.t.Context(), a.with(v1.ClusterAddonSpec{Name: "app"})))
	s, err := r.load(a.t.Context(), client.ObjectKey{Namespace: "default", Name: names.Addon("prod", "app")})
	require.NoError(a.t, err)
	return s
}

func TestAPauseStopsAddons(t *testing.T) {
	a := newAddonStore(t, func(client.Object) {})
	for _, paused := range []bool{true, false} {
		a.cluster.Spec.Paused = &paused
		require.NoError(t, a.client.Update(t.Context(), a.cluster))
		assert.Equal(t, paused, a.loadApp(newAddonReconciler(a.base)) == nil)
	}
}

// wholeByItsRecord is a release that lacks a workload, and whose repository is down.
type wholeByItsRecord struct{}

func (wholeByItsRecord) Do(_ context.Context, job installer.Job) (installer.Result, error) {
	if job.Repair {
		return installer.Result{}, &installer.Failure{Kind: installer.Unreachable}
	}
	return installer.Result{}, nil
}

func TestARepairThatFailsIsTriedLessAndLessOften(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAddonStore(t, func(client.Object) {})
		r := newAddonReconciler(a.base)
		r.installer = wholeByItsRecord{}
		s := a.loadApp(r)
		for i := range 3 {
			_, again, err := r.run(t.Context(), s, installer.Job{Repair: i == 0}, v1.AddonInstalling)
			require.NoError(t, err)
			require.Equal(t, firstRetry<<i, again)
			// The bubble's clock jumps.
			<-time.After(again)
		}
	})
}
