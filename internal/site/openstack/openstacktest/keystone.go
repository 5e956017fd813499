// Package openstacktest has the servers that the OpenStack site is tested against.
package openstacktest

import (
	"encoding/json"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// Secret is the only password, and the only application credential's secret, that Keystone takes.
const Secret = "s3cret: #of the 'test'"

// Object is one of JSON's.
type Object = map[string]any

// Keystone is a fake, over TLS, that only issues tokens, for project p1 in the regions one and two.
type Keystone struct {
	*httptest.Server
	// Authority signed its certificate.
	Authority []byte

	mu       sync.Mutex
	requests []string
}

// NewKeystone starts one until the test ends.
func NewKeystone(t testing.TB) *Keystone {
	t.Helper()
	k, routes := &Keystone{}, http.NewServeMux()
	routes.HandleFunc("POST /v3/auth/tokens", k.issue)
	k.Server = httptest.NewUnstartedServer(routes)
	k.Config.ErrorLog = log.New(io.Discard, "", 0)
	k.StartTLS()
	t.Cleanup(k.Close)
	k.Authority = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: k.Certificate().Raw})
	return k
}

// Requests returns the bodies of those that it has had.
func (k *Keystone) Requests() []string {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.requests
}

func (k *Keystone) issue(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	k.mu.Lock()
	k.requests = append(k.requests, string(body))
	k.mu.Unlock()
	var request struct {
		Auth struct {
			Identity struct {
				Password   struct{ User struct{ Password string } }
				Credential struct{ Secret string } `json:"application_credential"`
			}
		}
	}
	if identity := &request.Auth.Identity; json.Unmarshal(body, &request) != nil || identity.Password.User.Password+identity.Credential.Secret != Secret {
		// A real one may repeat the request too.
		http.Error(w, string(body), http.StatusUnauthorized)
		return
	}
	w.Header().Set("X-Subject-Token", "token")
	reply(w, http.StatusCreated, Object{"token": Object{
		"project": Object{"id": "p1", "name": "alpha"}, "user": Object{"id": "u1", "name": "alice", "domain": Object{"id": "d1"}}, "roles": []Object{{"name": "member"}},
		"application_credential": Object{"id": "c1"},
		"catalog": []Object{{"type": "compute", "endpoints": []Object{
			{"interface": "public", "region_id": "one", "url": k.URL}, {"interface": "public", "region_id": "two", "url": k.URL},
		}}},
	}})
}

func reply(w http.ResponseWriter, status int, body Object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	// The client's going away is its own affair.
	_ = json.NewEncoder(w).Encode(body)
}
