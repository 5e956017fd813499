package magnum

import (
	"context"
	"errors"
	"net/http"
	"path"
	"strings"
	"sync"

	"github.com/google/uuid"
	ctrl "sigs.k8s.io/controller-runtime"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/magnum/wire"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/openstack"
)

// api is one Site's, under one set of settings.
type api struct {
	store
	site     string
	settings v1.Magnum
	login    site.Credentials
	keystone *openstack.Keystone
	tokens   *tokenCache
	started  wire.Time
	mux      *http.ServeMux
	// reserving spares this process's creations from meeting each other's conflicts.
	reserving sync.Mutex
}

// call is one request, with who made it.
type call struct {
	*api
	w       http.ResponseWriter
	r       *http.Request
	version wire.Version
	caller  *openstack.Caller
	// view is the cloud as the caller sees it.
	view openstack.View
}

// handler returns the body of a route's success.
type handler func(*call, context.Context) (any, error)

func newAPI(s store, name string, settings v1.Magnum, login site.Credentials) (*api, error) {
	keystone, err := openstack.KeystoneOf(login)
	if err != nil {
		return nil, err
	}
	a := &api{store: s, site: name, settings: settings, login: login, keystone: keystone, tokens: newTokenCache(keystone.Identify), started: wire.Now(), mux: http.NewServeMux()}
	for _, route := range routes {
		a.mux.HandleFunc(route.pattern, func(w http.ResponseWriter, r *http.Request) { a.serve(w, r, route) })
	}
	return a, nil
}

// ServeHTTP implements http.Handler.
func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set(requestIDHeader, "req-"+uuid.NewString())
	// Clients differ on the last slash.
	r.URL.Path, r.URL.RawPath = path.Clean("/"+r.URL.Path), strings.TrimSuffix(r.URL.RawPath, "/")
	if _, pattern := a.mux.Handler(r); pattern != "" {
		a.mux.ServeHTTP(w, r)
		return
	}
	status, other := http.StatusNotFound, *r
	for _, other.Method = range []string{http.MethodGet, http.MethodPost, http.MethodPatch, http.MethodDelete} {
		if _, pattern := a.mux.Handler(&other); pattern != "" {
			status = http.StatusMethodNotAllowed
			w.Header().Add("Allow", other.Method)
		}
	}
	a.fail(w, r, wire.Errorf(status, "There is no such route"))
}

func (a *api) serve(w http.ResponseWriter, r *http.Request, route route) {
	// A client that goes away must not leave a change half made.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), workTimeout)
	defer cancel()
	c := &call{api: a, w: w, r: r}
	var body any
	err := c.admit(ctx, route)
	if err == nil {
		body, err = route.handle(c, ctx)
	}
	if err != nil {
		a.fail(w, r, err)
		return
	}
	if r.Method != http.MethodGet && c.caller != nil {
		ctrl.Log.Info("Served a Magnum request", "request", w.Header().Get(requestIDHeader), "method", r.Method, "path", r.URL.Path, "user", c.caller.User.ID, "project", c.caller.Project)
	}
	reply(w, route.status, body)
}

func (c *call) admit(ctx context.Context, route route) (err error) {
	if c.version, err = wire.Negotiate(c.r.Header, c.w.Header()); err != nil || route.needs == anybody {
		return err
	}
	if c.caller, err = c.identify(ctx, c.r.Header.Get("X-Auth-Token")); err != nil {
		return err
	}
	switch c.view = c.caller.View(); {
	case route.since == wire.Upgrading && c.version == wire.Resizing:
		return wire.Errorf(http.StatusBadRequest, "An upgrade needs microversion %s or later", route.since)
	case c.version < route.since:
		return wire.Errorf(http.StatusNotAcceptable, "Version %s was requested, and this route needs %s or later", c.version, route.since)
	case c.caller.Project == "":
		return wire.Errorf(http.StatusForbidden, "The token is not for a project; log in to one")
	case !route.needs.isMetBy(c.caller):
		return wire.Errorf(http.StatusForbidden, "Policy doesn't allow this to be performed; it needs the role %s", route.needs)
	}
	return nil
}

func (a *api) identify(ctx context.Context, token string) (*openstack.Caller, error) {
	caller, err := a.tokens.identify(ctx, token)
	if errors.Is(err, openstack.ErrRejected) {
		return nil, wire.Errorf(http.StatusUnauthorized, "The request you have made requires authentication.")
	} else if err != nil {
		ctrl.Log.Error(err, "Keystone cannot be asked about a token")
		return nil, wire.Errorf(http.StatusServiceUnavailable, "Keystone cannot be asked about the token; try again later")
	}
	return caller, nil
}

// decode reads the request's object.
func (c *call) decode(into any) error {
	data, err := wire.ReadBody(c.w, c.r)
	if err != nil {
		return err
	}
	return wire.Decode(data, into)
}

func (c *call) patch() (wire.Patch, error) {
	data, err := wire.ReadBody(c.w, c.r)
	if err != nil {
		return nil, err
	}
	return wire.ParsePatch(data)
}

func (c *call) links(path string) []wire.Link { return wire.Links(c.settings.PublicURL, path) }

func (c *call) ownURL() string { return c.settings.PublicURL + c.r.URL.EscapedPath() }
