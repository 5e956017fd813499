// Package proxmoxtest is a fake of the part of Proxmox's HTTP API that Slipway
// calls, for tests. Every request and reply is held to Proxmox's own schema.
package proxmoxtest

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/test/harness"
)

// Server is a running fake, on loopback and with a certificate of its own.
type Server struct {
	*httptest.Server
	// Authority is that certificate, in PEM form.
	Authority []byte
	Schema    Schema

	t     testing.TB
	lock  sync.Mutex
	cloud Cloud
	calls []string
}

// failure is an answer other than 200.
type failure struct {
	status  int
	message string
}

var (
	schemas     sync.Map
	placeholder = regexp.MustCompile(`\{(\w+)\}`)
)

// New starts a fake of a small cluster, which stops when the test ends.
func New(t testing.TB) *Server {
	t.Helper()
	file := harness.Assets(t, "upstream", "proxmox-ve-api", "api-schema.json")
	read, _ := schemas.LoadOrStore(file, sync.OnceValues(func() (Schema, error) { return ReadSchema(file) }))
	schema, err := read.(func() (Schema, error))()
	require.NoError(t, err)

	s, mux := &Server{t: t, Schema: schema, cloud: sample()}, http.NewServeMux()
	for pattern, answer := range routes {
		mux.HandleFunc("GET /api2/json"+pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, pattern, answer) })
	}
	for call, answer := range importRoutes {
		method, pattern, _ := strings.Cut(call, " ")
		mux.HandleFunc(method+" /api2/json"+pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, pattern, answer) })
	}
	mux.HandleFunc("/api2/json/", func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("the fake does not know this call: %s %s", r.Method, r.URL)
		w.WriteHeader(http.StatusNotImplemented)
	})
	s.Server = httptest.NewUnstartedServer(mux)
	// Tests of trust break off handshakes.
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.StartTLS()
	t.Cleanup(s.Close)
	s.Authority = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw})
	return s
}

// Edit changes the cloud between calls.
func (s *Server) Edit(edit func(*Cloud)) {
	s.lock.Lock()
	defer s.lock.Unlock()
	edit(&s.cloud)
}

// Calls lists the requests so far.
func (s *Server) Calls() []string {
	s.lock.Lock()
	defer s.lock.Unlock()
	return slices.Clone(s.calls)
}

// Credentials returns the data of a Secret that works.
func (s *Server) Credentials() map[string][]byte {
	return map[string][]byte{"url": []byte(s.URL), "token": []byte(TokenID), "secret": []byte(Secret), "root_ca": s.Authority}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, pattern string, answer route) {
	parameters := r.URL.Query()
	for _, name := range placeholder.FindAllStringSubmatch(pattern, -1) {
		parameters.Set(name[1], r.PathValue(name[1]))
	}
	sum, err := readBody(r, parameters)
	if err != nil {
		// Proxmox drops an upload that breaks off.
		return
	}
	if err := s.Schema.CheckRequest(r.Method, pattern, parameters); err != nil {
		s.t.Error(err)
	}
	parameters.Set(received, sum)

	var reply any
	var delay <-chan time.Time
	s.Edit(func(cloud *Cloud) {
		s.calls = append(s.calls, r.URL.RequestURI())
		if r.Method != http.MethodGet && !cloud.Writable {
			s.t.Errorf("Slipway may only read: %s %s", r.Method, r.URL)
		}
		if !cloud.Hang {
			delay = time.After(cloud.Delay)
		}
		if reply = s.refusal(r, pattern, parameters); reply == nil {
			reply = answer(cloud, parameters)
		}
	})
	select {
	case <-delay:
	case <-r.Context().Done():
		return
	}
	w.Header().Set("Content-Type", "application/json;charset=UTF-8")
	if failed, ok := reply.(failure); ok {
		w.WriteHeader(failed.status)
		_ = json.NewEncoder(w).Encode(Fields{"data": nil, "message": failed.message + "\n"})
		return
	}
	data, err := json.Marshal(reply)
	if assert.NoError(s.t, err) && assert.NoError(s.t, s.Schema.CheckReply(r.Method, pattern, data)) {
		_, _ = fmt.Fprintf(w, `{"data":%s}`, data)
	}
}

// refusal returns nil for a request that may go ahead. It takes the privileges from the schema.
func (s *Server) refusal(r *http.Request, pattern string, parameters url.Values) any {
	if r.Header.Get("Authorization") != "PVEAPIToken="+TokenID+"="+s.cloud.Secret {
		return failure{http.StatusUnauthorized, "invalid token value!"}
	}
	for end, status := range s.cloud.Failing {
		if strings.HasSuffix(r.URL.Path, end) {
			return failure{status, http.StatusText(status)}
		}
	}
	if check := s.Schema[pattern][r.Method].Permissions.Check; len(check) > 2 && check[0] == "perm" {
		at := placeholder.ReplaceAllStringFunc(check[1].(string), func(name string) string { return parameters.Get(strings.Trim(name, "{}")) })
		if privileges := strings.Fields(strings.Trim(fmt.Sprint(check[2]), "[]")); !s.cloud.May(at, privileges...) {
			return failure{http.StatusForbidden, fmt.Sprintf("Permission check failed (%s, %s)", at, strings.Join(privileges, "|"))}
		}
	}
	if host := s.cloud.Host(parameters.Get("node")); parameters.Has("node") && (host == nil || host.Offline) {
		const noRouteToHost = 595
		return failure{noRouteToHost, "No route to host"}
	}
	return nil
}
