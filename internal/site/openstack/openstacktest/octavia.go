package openstacktest

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Octavia is a fake, since the lab has none. It lists and deletes load balancers, and takes any token.
type Octavia struct {
	mu        sync.Mutex
	balancers []Object
	quota     *int
}

// AddOctavia puts one in the lab's catalogue until the test ends.
func (l *Lab) AddOctavia(t testing.TB) *Octavia {
	t.Helper()
	o, routes := &Octavia{}, http.NewServeMux()
	route := func(pattern string, answer func(*http.Request) (int, Object)) {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			o.mu.Lock()
			defer o.mu.Unlock()
			status, body := answer(r)
			reply(w, status, body)
		})
	}
	route("GET /v2.0/lbaas/providers", func(*http.Request) (int, Object) {
		return http.StatusOK, Object{"providers": []Object{{"name": "amphora"}, {"name": "ovn"}}}
	})
	// Octavia serves both.
	for _, path := range []string{"/v2.0/quotas/{project}", "/v2.0/lbaas/quotas/{project}"} {
		route("GET "+path, func(*http.Request) (int, Object) {
			return http.StatusOK, Object{"quota": Object{"load_balancer": o.quota}}
		})
	}
	route("GET /v2.0/lbaas/loadbalancers", o.list)
	route("DELETE /v2.0/lbaas/loadbalancers/{id}", o.remove)
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	l.AddService(t, "load-balancer", server.URL)
	return o
}

// Add makes a load balancer exist.
func (o *Octavia) Add(balancer Object) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.balancers = append(o.balancers, balancer)
}

// Limit sets every project's quota.
func (o *Octavia) Limit(balancers int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.quota = &balancers
}

// IDs lists the load balancers of all projects.
func (o *Octavia) IDs() (ids []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, balancer := range o.balancers {
		ids = append(ids, balancer["id"].(string))
	}
	return ids
}

// list shows every project's unless it is asked for one, as to an administrator.
func (o *Octavia) list(r *http.Request) (int, Object) {
	project := r.URL.Query().Get("project_id")
	return http.StatusOK, Object{"loadbalancers": slices.DeleteFunc(append([]Object{}, o.balancers...), func(b Object) bool { return project != "" && b["project_id"] != project })}
}

func (o *Octavia) remove(r *http.Request) (int, Object) {
	switch i := slices.IndexFunc(o.balancers, func(b Object) bool { return b["id"] == r.PathValue("id") }); {
	case i < 0:
		return http.StatusNotFound, nil
	case o.balancers[i]["provisioning_status"] == "PENDING_UPDATE":
		return http.StatusConflict, nil
	case r.URL.Query().Get("cascade") != "true":
		// It has listeners.
		return http.StatusBadRequest, nil
	default:
		o.balancers = slices.Delete(o.balancers, i, i+1)
		return http.StatusNoContent, nil
	}
}
