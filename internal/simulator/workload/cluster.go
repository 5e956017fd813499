package workload

import (
	"maps"
	"net"
	"net/http"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/util/version"

	simv1 "github.com/slipway-k8s/slipway/api/simulator/v1alpha1"
	"github.com/slipway-k8s/slipway/internal/simulator/store"
)

// Cluster is one simulated cluster.
type Cluster struct {
	objects *store.Store
	// record is the stored one. It is replaced and never changed.
	record      atomic.Pointer[record]
	authorities atomic.Pointer[authorities]

	// mu orders changes, and guards what follows.
	mu       sync.Mutex
	server   *http.Server
	listener net.Listener
}

func newCluster(objects *store.Store, r *record) *Cluster {
	c := &Cluster{objects: objects}
	c.record.Store(r)
	return c
}

// Identity says which cluster this is.
func (c *Cluster) Identity() Identity { return c.record.Load().Identity }

// Machine returns a machine, if it was powered on.
func (c *Cluster) Machine(name string) (Machine, bool) {
	machine, ok := c.record.Load().Machines[name]
	return machine, ok
}

// Machines returns the machines by name.
func (c *Cluster) Machines() map[string]Machine { return maps.Clone(c.record.Load().Machines) }

// Version implements kubeapi.Cluster. It is that of the oldest API server.
func (c *Cluster) Version() *version.Version {
	r := c.record.Load()
	oldest := version.MajorMinor(0, 0)
	for i, name := range r.livingMembers() {
		// Boot has checked it.
		if v := version.MustParseSemantic(r.Machines[name].Version); i == 0 || v.LessThan(oldest) {
			oldest = v
		}
	}
	return oldest
}

// UsesDeprecatedAPI implements kubeapi.Cluster.
func (c *Cluster) UsesDeprecatedAPI() bool {
	return c.record.Load().has(simv1.Fault{Kind: simv1.DeprecatedAPI})
}

// change edits the record and the API objects in one transaction, so that no
// crash can leave a machine without its node, or a fault half in effect.
func (c *Cluster) change(edit func(*store.Tx, *record) error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	next := &record{}
	err := c.objects.Update(func(tx *store.Tx) error {
		if err := tx.Record(next); err != nil {
			return err
		}
		if err := edit(tx, next); err != nil {
			return err
		}
		return tx.SetRecord(next)
	})
	if err == nil {
		c.record.Store(next)
	}
	return err
}

func putAll(tx *store.Tx, objects ...store.Object) error {
	for _, object := range objects {
		if err := tx.Put(object); err != nil {
			return err
		}
	}
	return nil
}
