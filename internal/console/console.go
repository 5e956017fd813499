// Package console is the web page. It has no rights of its own, and stores nothing: each
// request is answered from the manager, through package operate and as the user who started it.
package console

import (
	"context"
	"fmt"
	"html/template"
	"net"
	"net/http"
	"net/netip"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/versions"
)

const (
	headerTimeout = 10 * time.Second
	shutdownGrace = 5 * time.Second
	maxHeaderSize = 64 << 10
)

// Options say what a console shows.
type Options struct {
	Manager   *operate.Manager
	Catalogue *versions.Catalogue
	// User is the name by which the manager knows whoever started the console.
	User string
	// OneNamespace keeps the fleet to the manager's namespace, even for a user who may see all.
	OneNamespace bool
	// Simulated says that no machine is real, and so that no site has been checked.
	Simulated bool
}

// Console serves the pages.
type Console struct {
	Options
	gate  *gate
	roll  roll
	pages map[string]*template.Template
	// assets is a path that is new with each console, so that a browser may keep what is below it.
	assets string
}

// New returns a console that answers only requests for an address on loopback.
func New(address netip.AddrPort, options Options) (_ *Console, err error) {
	c := &Console{Options: options, gate: newGate(address), assets: fmt.Sprintf("/assets/%x/", time.Now().UnixNano())}
	c.pages, err = c.parsePages()
	return c, err
}

// Link returns a URL that lets one browser in, once. It ends any earlier link that is unused.
func (c *Console) Link() string { return c.gate.newLink(time.Now()) }

// Serve answers until the context ends.
func (c *Console) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: c.handler(), ReadHeaderTimeout: headerTimeout, MaxHeaderBytes: maxHeaderSize,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// Requests that were cut short still have their plans to delete.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	_ = server.Shutdown(grace)
	return server.Close()
}

func (c *Console) handler() http.Handler {
	const cluster = "/clusters/{namespace}/{name}"
	private := http.NewServeMux()
	for pattern, serve := range map[string]handler{
		"GET /{$}":                        c.fleet,
		"GET /sites":                      c.sites,
		"GET /versions":                   c.versions,
		"/new":                            c.create,
		"GET " + cluster:                  c.ofCluster(c.cluster),
		cluster + "/scale":                c.ofCluster(c.scale),
		cluster + "/upgrade":              c.ofCluster(c.upgrade),
		cluster + "/approve":              c.ofCluster(c.approve),
		"POST " + cluster + "/kubeconfig": c.ofCluster(c.kubeconfig),
		"/":                               func(http.ResponseWriter, *http.Request) error { return errNoPage },
	} {
		private.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if err := serve(w, r); err != nil {
				trouble := problemOf(err)
				c.render(w, trouble.Status, page{Template: "problem", Title: trouble.Title, Content: trouble})
			}
		})
	}

	public := http.NewServeMux()
	public.HandleFunc("GET "+c.assets+"{file}", serveAsset)
	public.HandleFunc("GET /enter", c.enter)
	public.Handle("/", c.guard(c.gate.checkSession, http.StripPrefix(c.gate.prefix, private)))
	return withPolicy(c.guard(c.gate.checkHost, public))
}

// handler serves a page, or returns an error before it has written anything.
type handler func(http.ResponseWriter, *http.Request) error

// ofCluster fetches the cluster that the path names, and connects to its namespace.
func (c *Console) ofCluster(serve func(http.ResponseWriter, *http.Request, *operate.Manager, *v1.ManagedCluster) error) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		m := c.Manager.In(r.PathValue("namespace"))
		if len(validation.IsDNS1123Label(m.Namespace)) > 0 {
			return errNoPage
		}
		cluster, err := m.Cluster(r.Context(), r.PathValue("name"))
		if err != nil {
			return err
		}
		return serve(w, r, m, cluster)
	}
}

// guard lets a request pass a check. Its refusal tells nothing of what lies behind.
func (c *Console) guard(check func(*http.Request) *problem, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxBodySize)
		if refusal := check(r); refusal != nil {
			c.render(w, refusal.Status, page{Template: "outside", Title: refusal.Title, Content: refusal})
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (c *Console) enter(w http.ResponseWriter, r *http.Request) {
	session := c.gate.redeem(r.URL.Query().Get("link"), time.Now())
	if session == nil {
		c.render(w, errSpentLink.Status, page{Template: "outside", Title: errSpentLink.Title, Content: errSpentLink})
		return
	}
	http.SetCookie(w, session)
	// A redirect would count as part of the click on the link, which may be on another site, and so lose the cookie.
	w.Header().Set("Refresh", "0; url="+c.path())
	c.render(w, http.StatusOK, page{Template: "outside", Title: "Opening the console"})
}
