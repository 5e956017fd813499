package proxmox

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	pve "github.com/luthermonson/go-proxmox"

	"github.com/slipway-k8s/slipway/internal/site"
)

const (
	callTimeout = 10 * time.Second
	// callsAtOnce spares a small server.
	callsAtOnce = 16
	// maxReply is some ten times the inventory of 5,000 guests.
	maxReply = 32 << 20
)

// connection implements site.Connection. It asks for each path once.
type connection struct {
	login site.Login
	slots chan struct{}

	opening sync.Once
	session session
	replies site.Answers

	// promised is what the clusters that were checked so far would take: by host for memory, and by spaceKey for storage.
	promised site.Promises
}

// session is the outcome of logging in.
type session struct {
	client          *pve.Client
	server, tokenID string
	err             error
}

// Connect implements site.Provider.
func (Provider) Connect(login site.Login) site.Connection { return connect(login) }

func connect(login site.Login) *connection {
	return &connection{login: login, slots: make(chan struct{}, callsAtOnce)}
}

// open takes the server from the credentials and never from a Site, so they go nowhere else.
func (c *connection) open(ctx context.Context) session {
	c.opening.Do(func() {
		credentials, err := c.login(ctx)
		if c.session.err = err; err != nil {
			return
		}
		c.session.server, c.session.tokenID = string(credentials[keyURL]), string(credentials[keyTokenID])
		c.session.client = pve.NewClient(c.session.server+apiPath, pve.WithUserAgent("slipway"),
			pve.WithHTTPClient(httpClient(credentials[keyRootCA])), pve.WithAPIToken(c.session.tokenID, string(credentials[keySecret])))
	})
	return c.session
}

// httpClient trusts what the provider trusts and, like it, takes no proxy.
func httpClient(authority []byte) *http.Client {
	roots := site.Roots(authority)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, IdleConnTimeout: time.Second, MaxIdleConnsPerHost: callsAtOnce}
	return &http.Client{
		Transport:     site.Bounded{RoundTripper: transport, Bytes: maxReply},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// get returns the reply to a path, or a site.Problem. A path always has the same type.
func get[T any](ctx context.Context, c *connection, path string) (T, error) {
	return site.Ask(&c.replies, path, func() (reply T, _ error) {
		data, err := c.call(ctx, path)
		if err == nil && len(data) > 0 && json.Unmarshal(data, &reply) != nil {
			err = notProxmox(path)
		}
		return reply, err
	})
}

func (c *connection) call(ctx context.Context, path string) (json.RawMessage, error) {
	session := c.open(ctx)
	if session.err != nil {
		return nil, session.err
	}
	c.slots <- struct{}{}
	defer func() { <-c.slots }()
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var data json.RawMessage
	if err := session.client.Get(ctx, path, &data); err != nil {
		return nil, session.explain(path, err)
	}
	return data, nil
}
