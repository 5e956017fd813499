// Package vspheretest runs govmomi's vCenter simulator for tests, behind a front
// that can be slow, refuse calls, deny privileges and change its certificate.
package vspheretest

import (
	"bytes"
	"crypto/tls"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/vsphere"
)

// The only login, in forms that break a careless encoder.
const (
	User     = `CORP\svc`
	Password = `@abc123 <&'"$x\y`
)

// Trouble is what goes wrong with calls.
type Trouble struct {
	Delay time.Duration
	// Status answers every request, with Body.
	Status int
	Body   string
	// Faults is by method.
	Faults map[string]types.BaseMethodFault
	// Denied lists privileges. The simulator grants all, and enforces none.
	Denied []string
}

// Server is a vCenter on loopback.
type Server struct {
	*Inventory
	// Host is its address and port.
	Host  string
	front *httptest.Server

	mutex    sync.Mutex
	identity identity
	trouble  Trouble
	calls    []string
}

// New serves until the test ends.
func New(t testing.TB) *Server {
	t.Helper()
	model := simulator.VPX()
	model.Host, model.Cluster, model.ClusterHost, model.Pool, model.Datastore, model.Machine = 0, 2, 3, 1, 2, 0
	t.Cleanup(model.Remove)
	require.NoError(t, model.Create())
	model.Service.Listen, model.Service.RegisterEndpoints = &url.URL{Host: "127.0.0.1:0", User: url.UserPassword(User, Password)}, true
	inner := model.Service.NewServer()
	t.Cleanup(inner.Close)

	s := &Server{Inventory: furnish(t, model.Map(), inner.URL), identity: newIdentity(t)}
	model.Map().Handler = s.intercept
	s.front = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		trouble := locked(s, func() Trouble { return s.trouble })
		// Only then does the server see a caller hang up.
		body, _ := io.ReadAll(request.Body)
		request.Body = io.NopCloser(bytes.NewReader(body))
		select {
		case <-time.After(trouble.Delay):
		case <-request.Context().Done():
			return
		}
		if trouble.Status != 0 {
			http.Error(w, trouble.Body, trouble.Status)
			return
		}
		model.Service.ServeMux.ServeHTTP(w, request)
	}))
	s.front.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.front.TLS = &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		return &tls.Config{Certificates: []tls.Certificate{locked(s, func() tls.Certificate { return s.identity.certificate })}}, nil
	}}
	s.front.StartTLS()
	t.Cleanup(s.Close)
	s.Host = s.front.Listener.Addr().String()
	return s
}

func locked[T any](s *Server, read func() T) T {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return read()
}

// Close takes the vCenter down.
func (s *Server) Close() {
	s.front.CloseClientConnections()
	s.front.Close()
}

// Cause replaces the trouble.
func (s *Server) Cause(trouble Trouble) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.trouble = trouble
}

// Calls returns the methods that were called since it was last asked.
func (s *Server) Calls() (calls []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	calls, s.calls = s.calls, nil
	return calls
}

// Credentials is a Secret's data for the server as it now is.
func (s *Server) Credentials() site.Credentials {
	return site.Credentials{
		vsphere.KeyServer: []byte(s.Host), vsphere.KeyUsername: []byte(User), vsphere.KeyPassword: []byte(Password), vsphere.KeyThumbprint: []byte(s.Thumbprint()),
	}
}

func (s *Server) intercept(_ *simulator.Context, method *simulator.Method) (mo.Reference, types.BaseMethodFault) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.calls = append(s.calls, method.Name)
	if method.Name == "HasPrivilegeOnEntities" {
		// The simulator prefers an object of its own with the same reference.
		method.This = types.ManagedObjectReference{Type: "AuthorizationManager", Value: "denying"}
		return &authorizer{method.This, s.trouble.Denied}, s.trouble.Faults[method.Name]
	}
	return nil, s.trouble.Faults[method.Name]
}

type authorizer struct {
	types.ManagedObjectReference
	denied []string
}

// HasPrivilegeOnEntities is called by the simulator.
func (a *authorizer) HasPrivilegeOnEntities(request *types.HasPrivilegeOnEntities) soap.HasFault {
	reply := &types.HasPrivilegeOnEntitiesResponse{}
	for _, entity := range request.Entity {
		held := types.EntityPrivilege{Entity: entity}
		for _, id := range request.PrivId {
			held.PrivAvailability = append(held.PrivAvailability, types.PrivilegeAvailability{PrivId: id, IsGranted: !slices.Contains(a.denied, id)})
		}
		reply.Returnval = append(reply.Returnval, held)
	}
	return &methods.HasPrivilegeOnEntitiesBody{Res: reply}
}
