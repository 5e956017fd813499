package openstack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/pagination"

	"github.com/slipway-k8s/slipway/internal/site"
)

const (
	// callsAtOnce spares a small cloud.
	callsAtOnce = 32
	maxPages    = 100
)

// service is one of OpenStack's.
type service struct {
	name string
	// types are its names in the catalogue, and version what its endpoint there may lack.
	types   []string
	version string
}

var (
	nova    = service{"Nova", []string{"compute"}, ""}
	glance  = service{"Glance", []string{"image"}, "v2/"}
	neutron = service{"Neutron", []string{"network"}, "v2.0/"}
	cinder  = service{"Cinder", []string{"block-storage", "volumev3"}, ""}
	octavia = service{"Octavia", []string{"load-balancer"}, "v2.0/"}
)

// connection implements site.Connection. It asks each question once.
type connection struct {
	login site.Login
	// wrap lets a test stand between it and the cloud.
	wrap  func(http.RoundTripper) http.RoundTripper
	slots chan struct{}

	opening sync.Once
	session session
	answers site.Answers
	// named holds the names that the clusters so far would give things.
	named sync.Map

	// promised is what the clusters that were checked so far would take of each quota.
	promised sync.Map
}

// Connect implements site.Provider.
func (Provider) Connect(login site.Login) site.Connection { return connect(login) }

func connect(login site.Login) *connection {
	return &connection{login: login, slots: make(chan struct{}, callsAtOnce)}
}

// open takes the address from the credentials and never from a Site, so they go nowhere else.
func (c *connection) open(ctx context.Context) *session {
	c.opening.Do(func() {
		credentials, err := c.login(ctx)
		if c.session.err = err; err == nil {
			c.session = logIn(ctx, credentials, c.wrap)
		}
	})
	return &c.session
}

// Reach implements site.Connection.
func (c *connection) Reach(ctx context.Context) error { return c.open(ctx).err }

// absentError is a service that the region does not have.
type absentError struct{ site.Problem }

func (e absentError) Unwrap() error { return e.Problem }

func isAbsent(err error) bool { return errors.As(err, new(absentError)) }

func (s *session) client(of service) (*gophercloud.ServiceClient, error) {
	for _, entry := range s.catalogue {
		for _, endpoint := range entry.Endpoints {
			if slices.Contains(of.types, entry.Type) && endpoint.Interface == s.face && cmp.Or(endpoint.RegionID, endpoint.Region) == s.region {
				base := gophercloud.NormalizeURL(endpoint.URL)
				if of.version != "" {
					base = strings.TrimSuffix(strings.TrimSuffix(base, "v2/"), "v2.0/") + of.version
				}
				return &gophercloud.ServiceClient{ProviderClient: s.provider, Endpoint: gophercloud.NormalizeURL(endpoint.URL), ResourceBase: base, Type: entry.Type}, nil
			}
		}
	}
	return nil, absentError{site.Problem{
		What: fmt.Sprintf("region %s has no %s endpoint of %s", s.region, s.face, of.name), Cure: `compare the Site with "openstack catalog list"`,
	}}
}

// call runs some requests to a service. Its error is a site.Problem.
func (c *connection) call(ctx context.Context, of service, requests func(*gophercloud.ServiceClient) error) error {
	session := c.open(ctx)
	if session.err != nil {
		return session.err
	}
	client, err := session.client(of)
	if err != nil {
		return err
	}
	c.slots <- struct{}{}
	defer func() { <-c.slots }()
	if err = requests(client); err != nil && !errors.As(err, new(site.Problem)) {
		problem := explain(of.name, err)
		// Octavia's policy long wanted a role of its own.
		if of.name == octavia.name && gophercloud.ResponseCodeIs(err, http.StatusForbidden) {
			problem.Cure = session.howToGrant("load-balancer_member")
		}
		return problem
	}
	return err
}

// ask remembers an answer under a question, which always has the same type.
func ask[T any](ctx context.Context, c *connection, of service, question string, get func(*gophercloud.ServiceClient) (T, error)) (T, error) {
	return site.Ask(&c.answers, question, func() (answer T, _ error) {
		err := c.call(ctx, of, func(client *gophercloud.ServiceClient) (err error) {
			answer, err = get(client)
			return err
		})
		return answer, err
	})
}

// list is ask for all the pages of a list.
func list[T any](ctx context.Context, c *connection, of service, question string,
	pager func(*gophercloud.ServiceClient) pagination.Pager, extract func(pagination.Page) ([]T, error),
) ([]T, error) {
	return ask(ctx, c, of, question, func(client *gophercloud.ServiceClient) (all []T, _ error) {
		pages := 0
		err := pager(client).EachPage(ctx, func(_ context.Context, page pagination.Page) (bool, error) {
			if pages++; pages > maxPages {
				return false, site.Problem{What: fmt.Sprintf("%s lists over %d pages of %s", of.name, maxPages, question), Cure: "use a member's credentials, which see one project"}
			}
			items, err := extract(page)
			all = append(all, items...)
			return true, err
		})
		return all, err
	})
}
