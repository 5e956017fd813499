//go:build e2e && linux

package host

import (
	"context"
	"crypto/tls"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/localinfra/network"
)

func TestBalancer(t *testing.T) {
	f := newFixture(t).up(t)
	requireRefused := func(when string) {
		t.Helper()
		require.Eventually(t, func() bool { _, err := ask(t, f); return err != nil }, patience, tick, when)
		began := time.Now()
		_, err := ask(t, f)
		require.Error(t, err, when)
		require.Less(t, time.Since(began), 500*time.Millisecond, when)
	}
	requireRefused("before any machine")
	f.boot(t, "cp1")
	requireRefused("before any API server")
	first := serveAPI(t, f, "cp1")
	requireRefused("before the API server is ready")

	first.ready.Store(true)
	began := time.Now()
	awaitAnswers(t, f, "cp1")
	t.Logf("the first API server was in use after %s", time.Since(began))
	require.Less(t, time.Since(began), time.Second)

	// One connection stays open, and others come and go, across the reloads.
	lasting, err := tls.Dial("tcp", f.Endpoint.String()+":6443", trustAnyone) //nolint:noctx // on the test's own network
	require.NoError(t, err)
	defer func() { _ = lasting.Close() }()
	stopLoad := load(t, f)
	for _, name := range []string{"cp2", "cp3"} {
		ensure(t, f.machine(name))
		serveAPI(t, f, name).ready.Store(true)
	}
	awaitAnswers(t, f, "cp1", "cp2", "cp3")
	require.NoError(t, stopLoad())
	_, err = io.WriteString(lasting, "GET / HTTP/1.0\r\n\r\n")
	require.NoError(t, err)
	answer, err := io.ReadAll(lasting)
	require.NoError(t, err)
	require.Contains(t, string(answer), "cp1")

	first.ready.Store(false)
	awaitAnswers(t, f, "cp2", "cp3")

	stopLoad = load(t, f)
	require.NoError(t, Host{}.DeleteMachine(t.Context(), f.machine("cp2").MachineRef))
	awaitAnswers(t, f, "cp3")
	require.NoError(t, stopLoad())

	f.kill(t, balancerID)
	requireRefused("while the balancer is dead")
	awaitAnswers(t, f.up(t), "cp3")
}

// apiServer stands in for kube-apiserver. It answers with its machine's name.
type apiServer struct{ ready atomic.Bool }

func serveAPI(t *testing.T, f *fixture, machine string) *apiServer {
	t.Helper()
	api := &apiServer{}
	server := &httptest.Server{
		Listener: listen(t, f.process(t, machine).NetworkNamespace(), ":6443"),
		Config: &http.Server{
			ErrorLog: log.New(io.Discard, "", 0),
			Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/readyz" && !api.ready.Load() {
					w.WriteHeader(http.StatusInternalServerError)
				}
				_, _ = io.WriteString(w, machine)
			}),
		},
	}
	server.StartTLS()
	t.Cleanup(server.Close)
	return api
}

func listen(t *testing.T, namespace, address string) (listener net.Listener) {
	t.Helper()
	require.NoError(t, network.Within(namespace, func() (err error) {
		listener, err = new(net.ListenConfig).Listen(t.Context(), "tcp4", address)
		return err
	}))
	return listener
}

var trustAnyone = &tls.Config{InsecureSkipVerify: true}

func newClient() *http.Client {
	return &http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{TLSClientConfig: trustAnyone, DisableKeepAlives: true}}
}

// ask returns the name of the machine that answers at the endpoint.
func ask(t *testing.T, f *fixture) (string, error) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://"+f.Endpoint.String()+":6443", nil)
	if err != nil {
		return "", err
	}
	response, err := newClient().Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	name, err := io.ReadAll(response.Body)
	return string(name), err
}

// awaitAnswers waits until exactly these machines share the requests.
func awaitAnswers(t *testing.T, f *fixture, machines ...string) {
	t.Helper()
	require.Eventually(t, func() bool {
		answered := map[string]bool{}
		for range 6 {
			name, _ := ask(t, f)
			answered[name] = true
		}
		return slices.Equal(machines, slices.Sorted(maps.Keys(answered)))
	}, patience, tick, "waiting for answers from %v", machines)
}

// load makes one request after another. Stopping it returns the first failure.
func load(t *testing.T, f *fixture) (stop func() error) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	result := make(chan error, 1)
	go func() {
		var err error
		for i := 0; i < 5000 && ctx.Err() == nil && err == nil; i++ {
			_, err = ask(t, f)
		}
		result <- err
	}()
	return func() error { cancel(); return <-result }
}
