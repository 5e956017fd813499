package openstack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servergroups"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/applicationcredentials"

	"github.com/slipway-k8s/slipway/internal/site"
)

// What a caller makes in the cloud for a cluster, and how the manager removes it later.

// ErrRefused comes with the problem of a call that was answered, and would be answered the same again.
var ErrRefused = errors.New("the cloud refuses")

type refusedError struct{ site.Problem }

func (e refusedError) Unwrap() []error { return []error{e.Problem, ErrRefused} }

// rolesKeptBack reach beyond a project, and every administrator of a cluster can read its credential.
var rolesKeptBack = []string{"admin", "manager", "service"}

// NewCredential makes an application credential of the caller's, and returns its ID and the content of its Secret.
func (c *Caller) NewCredential(ctx context.Context, name, description string) (string, site.Credentials, error) {
	options := applicationcredentials.CreateOpts{Name: name, Description: description}
	for _, role := range c.roles {
		if !slices.Contains(rolesKeptBack, strings.ToLower(role.Name)) {
			options.Roles = append(options.Roles, applicationcredentials.Role{ID: role.ID})
		}
	}
	if options.Roles == nil {
		// Keystone would take that to mean all.
		return "", nil, refusedError{site.Problem{What: "the user has no role that a cluster may be given", Cure: c.session.howToGrant("member")}}
	}
	made, err := applicationcredentials.Create(ctx, identityOf(c.session.provider), c.User.ID, options).Extract()
	if isStatus(err, http.StatusBadRequest, http.StatusForbidden) {
		return "", nil, refusedError{site.Problem{
			What: "Keystone does not let this login make an application credential for the cluster",
			Cure: "log in with a password, or with a credential that was made with --unrestricted; and check the user's limit of credentials",
		}}
	} else if err != nil {
		return "", nil, explain(keystone.name, err)
	}
	login := cloud{AuthType: applicationCredential, Region: c.session.region, Interface: c.session.face, Auth: auth{URL: c.keystone.URL(), CredentialID: made.ID, CredentialSecret: made.Secret}}
	return made.ID, credentialsOf(login, c.keystone.authority, c.Project), nil
}

// DeleteCredential deletes one of the caller's own.
func (c *Caller) DeleteCredential(ctx context.Context, id string) error {
	return deleteCredential(ctx, &c.session, c.User.ID, id)
}

// DeleteCredential deletes any user's, with an administrator's credentials.
func DeleteCredential(ctx context.Context, admin site.Credentials, user, id string) error {
	opened := connect(admin.Login()).open(ctx)
	if opened.err != nil {
		return opened.err
	}
	return deleteCredential(ctx, opened, user, id)
}

func deleteCredential(ctx context.Context, as *session, user, id string) error {
	return removal(keystone, applicationcredentials.Delete(ctx, identityOf(as.provider), user, id).ExtractErr())
}

func removal(of service, err error) error {
	switch {
	case err == nil, isStatus(err, http.StatusNotFound):
		return nil
	case isStatus(err, http.StatusForbidden):
		return refusedError{explain(of.name, err)}
	}
	return explain(of.name, err)
}

// CredentialID returns that of the application credential in a Secret, or "".
func CredentialID(secret site.Credentials) string {
	login, _ := cloudOf(secret)
	return login.Auth.CredentialID
}

// TryLogin wraps ErrRefused if Keystone rejects the credentials.
func TryLogin(ctx context.Context, secret site.Credentials) error {
	return connect(secret.Login()).Reach(ctx)
}

// NewServerGroup makes one, and returns its ID.
func (v View) NewServerGroup(ctx context.Context, name, policy string) (string, error) {
	compute, err := v.c.session.client(nova)
	if err != nil {
		return "", err
	}
	// The first with the soft policies.
	compute.Microversion = "2.15"
	made, err := servergroups.Create(ctx, compute, servergroups.CreateOpts{Name: name, Policies: []string{policy}}).Extract()
	if isStatus(err, http.StatusBadRequest, http.StatusForbidden) {
		return "", refusedError{site.Problem{
			What: fmt.Sprintf("Nova makes no %s server group", policy), Cure: "check the project's quota of server groups, or give the label server_group_policies no value",
		}}
	} else if err != nil {
		return "", explain(nova.name, err)
	}
	return made.ID, nil
}

// ViewWith is the cloud as a Secret's credentials see it.
func ViewWith(secret site.Credentials) View { return View{connect(secret.Login())} }

// DeleteServerGroup takes one that is gone for deleted.
func (v View) DeleteServerGroup(ctx context.Context, id string) error {
	opened := v.c.open(ctx)
	if opened.err != nil {
		return opened.err
	}
	compute, err := opened.client(nova)
	if err != nil {
		return err
	}
	return removal(nova, servergroups.Delete(ctx, compute, id).ExtractErr())
}
