package console

import (
	"context"
	"maps"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/operate"
)

// roll is the list of clusters, kept current by a watch, since a page of a large fleet would spend
// most of its time listing. It is dropped when the watch ends, which the manager's request timeout
// sees to. So it outlives neither the user's rights nor the user's interest by more than that.
type roll struct {
	mutex sync.Mutex
	// clusters is nil while nothing watches.
	clusters  map[types.UID]*v1.ManagedCluster
	namespace string
}

// clusters lists those of every namespace if the user may, and otherwise names the one that it lists. They must not be changed.
func (c *Console) clusters(ctx context.Context) (_ []*v1.ManagedCluster, namespace string, err error) {
	r := &c.roll
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.clusters == nil {
		// A search that is typed on cancels its request, and the next one wants the same list.
		ctx = context.WithoutCancel(ctx)
		if !c.OneNamespace {
			err = r.start(ctx, c.Manager, metav1.NamespaceAll)
		}
		if c.OneNamespace || apierrors.IsForbidden(err) {
			err = r.start(ctx, c.Manager, c.Manager.Namespace)
		}
	}
	return slices.Collect(maps.Values(r.clusters)), r.namespace, err
}

func (r *roll) start(ctx context.Context, m *operate.Manager, namespace string) error {
	var list v1.ManagedClusterList
	if err := m.List(ctx, &list, client.InNamespace(namespace)); err != nil {
		return err
	}
	changes, err := m.Watch(ctx, &v1.ManagedClusterList{}, &client.ListOptions{Namespace: namespace, Raw: &metav1.ListOptions{ResourceVersion: list.ResourceVersion}})
	if err != nil {
		return err
	}
	r.clusters, r.namespace = map[types.UID]*v1.ManagedCluster{}, namespace
	for _, cluster := range list.Items {
		r.keep(&cluster)
	}
	go r.follow(changes)
	return nil
}

func (r *roll) keep(cluster *v1.ManagedCluster) {
	cluster.ManagedFields = nil
	r.clusters[cluster.UID] = cluster
}

func (r *roll) follow(changes watch.Interface) {
	defer changes.Stop()
	for change := range changes.ResultChan() {
		cluster, ok := change.Object.(*v1.ManagedCluster)
		if !ok {
			break
		}
		r.mutex.Lock()
		if r.keep(cluster); change.Type == watch.Deleted {
			delete(r.clusters, cluster.UID)
		}
		r.mutex.Unlock()
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.clusters = nil
}
