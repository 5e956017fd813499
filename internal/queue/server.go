package queue

import (
	"cmp"
	"context"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// busyAt is how many unanswered requests show that the API server is what reconciles wait for.
const busyAt = 8

// unanswered is the process's, as controller-runtime's metrics are: all its controllers share one API server.
var unanswered atomic.Int32

// lastBusy is when a request last found the server busy, or nil.
var lastBusy atomic.Pointer[time.Time]

func serverIsBusy() bool { return unanswered.Load() >= busyAt }

func wasBusyWithin(span time.Duration) bool {
	last := lastBusy.Load()
	return serverIsBusy() || last != nil && time.Since(*last) < span
}

// Gated returns a copy of the client of the manager's own API server. It sends only a few of the requests
// that may wait at once, or those of users and webhooks would time out behind them. The rest go straight through.
func Gated(client *http.Client, mayWait func(context.Context) bool) *http.Client {
	gated := *client
	gated.Transport = gate{cmp.Or(client.Transport, http.DefaultTransport), mayWait, make(chan struct{}, atOnce())}
	return &gated
}

// atOnce keeps the processors at work while some requests wait for the disk.
func atOnce() int { return 3 * runtime.GOMAXPROCS(0) }

type gate struct {
	next    http.RoundTripper
	mayWait func(context.Context) bool
	sent    chan struct{}
}

// RoundTrip implements http.RoundTripper.
func (g gate) RoundTrip(request *http.Request) (*http.Response, error) {
	if unanswered.Add(1) >= busyAt {
		lastBusy.Store(new(time.Now()))
	}
	defer unanswered.Add(-1)
	if g.mayWait(request.Context()) {
		select {
		case g.sent <- struct{}{}:
			// A provider's webhook that hangs must not close the gate to all.
			leave := sync.OnceFunc(func() { <-g.sent })
			defer leave()
			defer time.AfterFunc(2*patience, leave).Stop()
		case <-request.Context().Done():
		}
	}
	return g.next.RoundTrip(request)
}
