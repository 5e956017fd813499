package queue

import (
	"cmp"
	"net/http"
	"sync/atomic"
)

// busyAt is how many unanswered requests show that the API server is what reconciles wait for.
const busyAt = 3

// unanswered is the process's, as controller-runtime's metrics are: all its controllers share one API server.
var unanswered atomic.Int32

func serverIsBusy() bool { return unanswered.Load() >= busyAt }

// Counted returns a copy of the client of the manager's own API server, by whose requests the queues know that it is busy.
func Counted(client *http.Client) *http.Client {
	counted := *client
	counted.Transport = counting{cmp.Or(client.Transport, http.DefaultTransport)}
	return &counted
}

type counting struct{ next http.RoundTripper }

// RoundTrip implements http.RoundTripper.
func (c counting) RoundTrip(request *http.Request) (*http.Response, error) {
	unanswered.Add(1)
	defer unanswered.Add(-1)
	return c.next.RoundTrip(request)
}
