package queue

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
)

// work runs a controller's workers on synctest's clock, until the test ends.
func work(t *testing.T, reconcile func(name string)) (add func(name string)) {
	options := Paced(controller.Options{})
	queue := options.NewQueue("", workqueue.DefaultTypedControllerRateLimiter[ctrl.Request]()).(priorityqueue.PriorityQueue[ctrl.Request])
	var running sync.WaitGroup
	for range options.MaxConcurrentReconciles {
		running.Go(func() {
			for request, _, shutdown := queue.GetWithPriority(); !shutdown; request, _, shutdown = queue.GetWithPriority() {
				reconcile(request.Name)
				queue.Done(request)
			}
		})
	}
	t.Cleanup(func() {
		queue.ShutDown()
		running.Wait()
	})
	return func(name string) { queue.Add(ctrl.Request{NamespacedName: types.NamespacedName{Name: name}}) }
}

func TestReconcilesThatHangGiveUpTheirTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hanging atomic.Int32
		served := make(chan struct{})
		add := work(t, func(name string) {
			if name == "healthy" {
				close(served)
				return
			}
			hanging.Add(1)
			<-t.Context().Done()
		})
		began := time.Now()
		for i := range 2 * turns {
			add(fmt.Sprint(i))
		}
		synctest.Wait()
		assert.EqualValues(t, turns, hanging.Load())
		add("healthy")
		<-served
		assert.Equal(t, 2*patience, time.Since(began))
	})
}

func TestABusyServerGetsNoMoreWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		unanswered.Add(busyAt)
		defer unanswered.Add(-busyAt)
		var started atomic.Int32
		add := work(t, func(string) {
			started.Add(1)
			<-t.Context().Done()
		})
		for i := range 2 * turns {
			add(fmt.Sprint(i))
		}
		time.Sleep(time.Minute)
		assert.EqualValues(t, turns, started.Load())
	})
}

// silent counts requests, and answers none.
type silent struct{ atomic.Int32 }

func (s *silent) RoundTrip(request *http.Request) (*http.Response, error) {
	s.Add(1)
	<-request.Context().Done()
	return nil, request.Context().Err()
}

func TestOnlyReconcilesWaitAtTheGate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &silent{}
		client := Gated(&http.Client{Transport: server}, func(ctx context.Context) bool { return ctx == t.Context() })
		send := func(ctx context.Context) {
			request, _ := http.NewRequestWithContext(ctx, http.MethodGet, "/", nil)
			go client.Do(request) //nolint:errcheck // There is no answer.
			synctest.Wait()
		}
		for range 3 * atOnce() {
			send(t.Context())
		}
		assert.EqualValues(t, atOnce(), server.Load())
		webhook, cancel := context.WithCancel(t.Context())
		defer cancel()
		send(webhook)
		assert.EqualValues(t, atOnce()+1, server.Load())
		time.Sleep(3 * patience)
		assert.EqualValues(t, 2*atOnce()+1, server.Load(), "requests that hang make room")
	})
}

func TestEventsShareAReconcileOnlyWhileTheServerIsBusy(t *testing.T) {
	const takes, events = 100 * time.Millisecond, restFactor + 1
	for load, want := range map[int32]int{0: events, busyAt: 2} {
		synctest.Test(t, func(t *testing.T) {
			unanswered.Add(load)
			defer unanswered.Add(-load)
			var count atomic.Int32
			add := work(t, func(string) {
				count.Add(1)
				time.Sleep(takes)
			})
			for range events {
				add("changing")
				time.Sleep(takes + time.Millisecond)
			}
			time.Sleep(time.Minute)
			assert.EqualValues(t, want, count.Load(), "with %d requests unanswered", load)
		})
	}
}
