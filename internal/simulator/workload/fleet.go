// Package workload is the simulated world: clusters, their machines, and what
// kubeadm, kubelets and etcd would do in them. It knows nothing of the manager.
package workload

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"github.com/slipway-k8s/slipway/internal/simulator/store"
)

// Fleet holds every simulated cluster.
type Fleet struct {
	file *store.File

	mu       sync.Mutex
	clusters map[types.NamespacedName]*Cluster
}

// Open loads the clusters in a file. Each serves again once it has its authorities.
func Open(path string) (*Fleet, error) {
	file, err := store.Open(path)
	if err != nil {
		return nil, err
	}
	f := &Fleet{file: file, clusters: map[types.NamespacedName]*Cluster{}}
	if err := f.load(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return f, nil
}

func (f *Fleet) load() error {
	stores, err := f.file.Stores()
	if err != nil {
		return err
	}
	for _, objects := range stores {
		r := &record{}
		if err := objects.View(func(tx *store.Tx) error { return tx.Record(r) }); err != nil {
			return err
		}
		f.clusters[r.Key] = newCluster(objects, r)
	}
	return nil
}

// Close stops every API server.
func (f *Fleet) Close() error {
	for _, cluster := range f.Clusters() {
		cluster.shutDown()
	}
	return f.file.Close()
}

// Clusters lists the clusters, in no order.
func (f *Fleet) Clusters() []*Cluster {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Collect(maps.Values(f.clusters))
}

// Get returns a cluster, or nil.
func (f *Fleet) Get(key types.NamespacedName) *Cluster {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.clusters[key]
}

// Create makes a cluster that has an endpoint and no machine.
func (f *Fleet) Create(ctx context.Context, identity Identity) (*Cluster, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	taken := map[uint16]bool{}
	for _, cluster := range f.clusters {
		taken[cluster.Endpoint().Port()] = true
	}
	port, err := freePort(ctx, taken)
	if err != nil {
		return nil, err
	}
	r := &record{Identity: identity, Port: port, Machines: map[string]Machine{}}
	objects, err := f.file.Create(identity.Key.String(), r)
	if err != nil {
		return nil, err
	}
	f.clusters[identity.Key] = newCluster(objects, r)
	return f.clusters[identity.Key], nil
}

// Delete removes a cluster, if it is there.
func (f *Fleet) Delete(key types.NamespacedName) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	cluster := f.clusters[key]
	if cluster == nil {
		return nil
	}
	cluster.shutDown()
	if err := cluster.objects.Drop(); err != nil {
		return err
	}
	delete(f.clusters, key)
	return nil
}
