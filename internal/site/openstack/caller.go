package openstack

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"

	"github.com/slipway-k8s/slipway/internal/site"
)

// ErrRejected is Keystone's no to a token.
var ErrRejected = errors.New("the token is not valid")

// Keystone is that of a Site's credentials, for a manager whose users come with tokens of their own.
type Keystone struct {
	login     cloud
	authority []byte
}

// KeystoneOf takes credentials as Provider.Credentials returns them.
func KeystoneOf(credentials site.Credentials) (*Keystone, error) {
	login, err := cloudOf(credentials)
	return &Keystone{login, credentials[keyAuthority]}, err
}

// URL is its address.
func (k *Keystone) URL() string { return k.login.Auth.URL }

// Caller is whom a token stands for.
type Caller struct {
	User tokens.User
	// Project is empty for a token of another scope.
	Project string
	// Roles are in lower case.
	Roles   []string
	Expires time.Time

	keystone *Keystone
	roles    []tokens.Role
	session  session
}

// Identify has a token vouch for itself, which needs no rights of the manager's. Any error but ErrRejected is a site.Problem.
func (k *Keystone) Identify(ctx context.Context, token string) (*Caller, error) {
	provider, err := openstack.NewClient(k.URL())
	if err != nil {
		return nil, explain(keystone.name, err)
	}
	provider.HTTPClient = httpClient(k.authority, nil)
	provider.SetToken(token)
	var reply struct {
		Catalog []tokens.CatalogEntry
		Project tokens.Project
		User    tokens.User
		Roles   []tokens.Role
		Expires time.Time `json:"expires_at"`
	}
	switch err := tokens.Get(ctx, identityOf(provider), token).ExtractInto(&reply); {
	case isStatus(err, http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound):
		return nil, ErrRejected
	case err != nil:
		return nil, explain(keystone.name, err)
	case reply.User.ID == "" || !reply.Expires.After(time.Now()):
		return nil, ErrRejected
	}
	caller := &Caller{User: reply.User, Project: reply.Project.ID, Expires: reply.Expires, keystone: k, roles: reply.Roles}
	for _, role := range reply.Roles {
		caller.Roles = append(caller.Roles, strings.ToLower(role.Name))
	}
	caller.session = session{provider: provider, region: k.login.Region, face: cmp.Or(k.login.Interface, "public"), project: reply.Project, user: reply.User}
	// A caller is kept for a while, and a cloud's whole catalogue is large.
	for _, entry := range reply.Catalog {
		entry.Endpoints = slices.Clone(slices.DeleteFunc(entry.Endpoints, func(at tokens.Endpoint) bool {
			return at.Interface != caller.session.face || cmp.Or(at.RegionID, at.Region) != caller.session.region
		}))
		if slices.Contains(slices.Concat(nova.types, glance.types, neutron.types, cinder.types), entry.Type) {
			caller.session.catalogue = append(caller.session.catalogue, entry)
		}
	}
	return caller, nil
}

// Has reports whether the caller has any of the roles.
func (c *Caller) Has(roles ...string) bool {
	return slices.ContainsFunc(roles, func(role string) bool { return slices.Contains(c.Roles, role) })
}

func identityOf(provider *gophercloud.ProviderClient) *client {
	return &client{ProviderClient: provider, Endpoint: provider.IdentityEndpoint}
}

func isStatus(err error, codes ...int) bool {
	return slices.ContainsFunc(codes, func(code int) bool { return gophercloud.ResponseCodeIs(err, code) })
}
