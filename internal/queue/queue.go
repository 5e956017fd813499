// Package queue paces a controller's work.
package queue

import (
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
)

const (
	// turns is how many reconciles run at once. More would only share the same processors.
	turns = 10
	// patience is how long a reconcile keeps its turn. After that, unless the manager's own API server is
	// busy, it is taken to wait for a cluster or cloud that does not answer, and carries on beside the others.
	patience = time.Second
	// workers bounds those too.
	workers = 200

	// restFactor is how many times as long as its last reconcile an object rests.
	restFactor = 3
	maxRest    = 3 * time.Second
)

// Paced returns the options of a controller in which no object holds up another for long.
//
// While the API server is busy, an object rests after each reconcile, in proportion to how
// long that took. The next then takes several events at once, and so writes less often.
func Paced(options controller.Options) controller.Options {
	options.MaxConcurrentReconciles = workers
	options.NewQueue = func(name string, limiter workqueue.TypedRateLimiter[ctrl.Request]) workqueue.TypedRateLimitingInterface[ctrl.Request] {
		return &paced{
			PriorityQueue: priorityqueue.New(name, func(o *priorityqueue.Opts[ctrl.Request]) { o.RateLimiter = limiter }),
			taken:         make(chan struct{}, turns),
		}
	}
	return options
}

type paced struct {
	priorityqueue.PriorityQueue[ctrl.Request]
	// taken holds a token for each turn that is.
	taken chan struct{}
	// running maps a request that a worker has to its turn.
	running sync.Map
}

type turn struct {
	began time.Time
	done  chan struct{}
}

// GetWithPriority is how a controller takes work.
func (p *paced) GetWithPriority() (request ctrl.Request, priority int, shutdown bool) {
	p.taken <- struct{}{}
	if request, priority, shutdown = p.PriorityQueue.GetWithPriority(); shutdown {
		<-p.taken
	} else {
		next := turn{time.Now(), make(chan struct{})}
		p.running.Store(request, next)
		go p.hold(next)
	}
	return request, priority, shutdown
}

// hold gives a turn back once it is done, or waits for somebody else.
func (p *paced) hold(t turn) {
	defer func() { <-p.taken }()
	for {
		select {
		case <-t.done:
			return
		case <-time.After(patience):
			if !serverIsBusy() {
				return
			}
		}
	}
}

// Done frees the worker at once. The queue hears after the rest, and until then hands the request to nobody.
func (p *paced) Done(request ctrl.Request) {
	var rest time.Duration
	if running, ok := p.running.LoadAndDelete(request); ok {
		close(running.(turn).done)
		if serverIsBusy() {
			rest = min(restFactor*time.Since(running.(turn).began), maxRest)
		}
	}
	time.AfterFunc(rest, func() { p.PriorityQueue.Done(request) })
}
