package queue

import (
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
		var started atomic.Int32
		server := Counted(&http.Client{Transport: silent{}})
		add := work(t, func(string) {
			started.Add(1)
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
			_, err := server.Do(request) //nolint:bodyclose // There is no answer.
			assert.Error(t, err)
		})
		for i := range 2 * turns {
			add(fmt.Sprint(i))
		}
		time.Sleep(time.Minute)
		assert.EqualValues(t, turns, started.Load())
	})
}

type silent struct{}

func (silent) RoundTrip(request *http.Request) (*http.Response, error) {
	<-request.Context().Done()
	return nil, request.Context().Err()
}

func TestEventsDuringARestShareOneReconcile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const takes = 100 * time.Millisecond
		var count atomic.Int32
		add := work(t, func(string) {
			count.Add(1)
			time.Sleep(takes)
		})
		for range restFactor + 1 {
			add("busy")
			time.Sleep(takes - time.Millisecond)
		}
		assert.EqualValues(t, 1, count.Load())
		time.Sleep(time.Minute)
		assert.EqualValues(t, 2, count.Load())
	})
}
