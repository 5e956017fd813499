package queue

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
)

const (
	// places is how many objects may be starting while the API server is busy.
	places = 10
	// placeFor keeps those that are slow for reasons of their own from shutting the rest out.
	placeFor = time.Minute
	// quietFor without a busy moment shows that those which are starting wait for somebody else.
	quietFor    = time.Second
	intakeEvery = 100 * time.Millisecond
)

// Intake lets new objects start in the order in which they asked, as the API server has time for them.
// If all started at once, each would take as long as all, and be looked at again and again meanwhile.
// The zero value is ready to use.
type Intake struct {
	mu sync.Mutex
	// admitted holds the time at which each object gives up its place.
	admitted map[types.NamespacedName]time.Time
	waiting  []types.NamespacedName
}

// Admit reports whether an object may start. If not, it is put in line, and reconciled once it may.
func (in *Intake) Admit(key types.NamespacedName) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	if _, ok := in.admitted[key]; ok {
		return true
	}
	if len(in.waiting) == 0 && in.hasPlace() {
		in.admit(key)
		return true
	}
	if !slices.Contains(in.waiting, key) {
		in.waiting = append(in.waiting, key)
	}
	return false
}

// Rest frees the place of an object that has started, or cannot. It stays admitted.
func (in *Intake) Rest(key types.NamespacedName) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if _, ok := in.admitted[key]; ok {
		in.admitted[key] = time.Time{}
	}
}

// Forget drops an object that is gone.
func (in *Intake) Forget(key types.NamespacedName) {
	in.mu.Lock()
	defer in.mu.Unlock()
	delete(in.admitted, key)
	in.waiting = slices.DeleteFunc(in.waiting, func(other types.NamespacedName) bool { return other == key })
}

// Start implements source.Source, for the controller of the objects.
func (in *Intake) Start(ctx context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
	go wait.UntilWithContext(ctx, func(context.Context) {
		if key, ok := in.next(); ok {
			queue.Add(ctrl.Request{NamespacedName: key})
		}
	}, intakeEvery)
	return nil
}

// String names the source in the controller's log.
func (*Intake) String() string { return "intake" }

func (in *Intake) next() (key types.NamespacedName, ok bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.waiting) == 0 || !in.hasPlace() && wasBusyWithin(quietFor) {
		return key, false
	}
	key, in.waiting = in.waiting[0], in.waiting[1:]
	in.admit(key)
	return key, true
}

func (in *Intake) admit(key types.NamespacedName) {
	if in.admitted == nil {
		in.admitted = map[types.NamespacedName]time.Time{}
	}
	in.admitted[key] = time.Now().Add(placeFor)
}

func (in *Intake) hasPlace() bool {
	taken, now := 0, time.Now()
	for _, until := range in.admitted {
		if until.After(now) {
			taken++
		}
	}
	return taken < places
}
