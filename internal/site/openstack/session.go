package openstack

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

const (
	callTimeout = 15 * time.Second
	// maxReply is many times a page of a thousand images.
	maxReply = 32 << 20
)

// session is the outcome of logging in.
type session struct {
	provider     *gophercloud.ProviderClient
	catalogue    []tokens.CatalogEntry
	region, face string
	project      tokens.Project
	user         tokens.User
	roles        []string
	isCredential bool
	credentialID string
	err          error
}

func logIn(ctx context.Context, credentials site.Credentials, wrap func(http.RoundTripper) http.RoundTripper) (s session) {
	c, err := cloudOf(credentials)
	if s.err = err; err != nil {
		return s
	}
	s.face, s.isCredential = cmp.Or(c.Interface, "public"), c.AuthType == applicationCredential
	if s.provider, s.err = openstack.NewClient(c.Auth.URL); s.err != nil {
		return s
	}
	s.provider.HTTPClient = httpClient(credentials[keyAuthority], wrap)
	s.provider.UserAgent.Prepend("slipway")

	identity := &gophercloud.ServiceClient{ProviderClient: s.provider, Endpoint: c.Auth.URL + "/"}
	result := tokens.Create(ctx, identity, optionsOf(c.Auth))
	if gophercloud.ResponseCodeIs(result.Err, http.StatusUnauthorized) || gophercloud.ResponseCodeIs(result.Err, http.StatusNotFound) && s.isCredential {
		who := cmp.Or(c.Auth.CredentialID, c.Auth.CredentialName, c.Auth.UserName, c.Auth.UserID)
		s.err = refusedError{site.Problem{
			What: fmt.Sprintf("cannot log in to %s: it rejects the credentials of %s", c.Auth.URL, finding.Quote(who)),
			Cure: `check the secret and its expiry, and that its user still has a role in the project; then run "slipway site login"`,
		}}
	} else if err := cmp.Or(result.Err, s.read(result)); err != nil {
		s.err = explain("Keystone at "+c.Auth.URL, err)
	} else {
		s.region, s.err = s.chooseRegion(c.Region)
	}
	if claimed, is := string(credentials[site.ScopeKey]), scopeOf(s.project.ID, s.region); s.err == nil && claimed != "" && claimed != is {
		s.err = site.Problem{What: "the Secret claims to be for " + finding.Printable(claimed) + ", and is for " + is, Cure: `make it with "slipway site login"`}
	}
	return s
}

func optionsOf(a auth) *gophercloud.AuthOptions {
	options := &gophercloud.AuthOptions{
		Username: a.UserName, UserID: a.UserID, Password: a.Password, DomainID: a.UserDomainID, DomainName: a.UserDomainName,
		ApplicationCredentialID: a.CredentialID, ApplicationCredentialName: a.CredentialName, ApplicationCredentialSecret: a.CredentialSecret,
	}
	options.Scope = &gophercloud.AuthScope{ProjectID: a.ProjectID, ProjectName: a.ProjectName, DomainID: a.ProjectDomainID, DomainName: a.ProjectDomainName}
	return options
}

// read takes the project from the reply, since an application credential names none.
func (s *session) read(result tokens.CreateResult) error {
	var token struct {
		Catalog    []tokens.CatalogEntry
		Project    tokens.Project
		User       tokens.User
		Roles      []tokens.Role
		Credential struct{ ID string } `json:"application_credential"`
	}
	if err := cmp.Or(result.ExtractInto(&token), s.provider.SetTokenAndAuthResult(result)); err != nil {
		return err
	}
	s.catalogue, s.project, s.user, s.credentialID = token.Catalog, token.Project, token.User, token.Credential.ID
	for _, role := range token.Roles {
		s.roles = append(s.roles, role.Name)
	}
	return nil
}

func (s *session) chooseRegion(named string) (string, error) {
	var regions []string
	for _, entry := range s.catalogue {
		for _, endpoint := range entry.Endpoints {
			if region := cmp.Or(endpoint.RegionID, endpoint.Region); entry.Type == nova.types[0] && !slices.Contains(regions, region) {
				regions = append(regions, region)
			}
		}
	}
	switch {
	case slices.Contains(regions, named):
		return named, nil
	case named == "" && len(regions) == 1:
		return regions[0], nil
	case named == "":
		return "", site.Problem{What: "the cloud has " + finding.Count(len(regions), "region") + " with Nova", Cure: "set the Site's openstack.region, or OS_REGION_NAME, to one of: " + finding.Choices(regions)}
	}
	return "", site.Problem{What: "the cloud has no Nova in region " + finding.Quote(named), Cure: finding.Pick(named, regions)}
}

func (s *session) howToGrant(role string) string {
	cure := fmt.Sprintf("as the cloud's administrator, run: openstack role add --user %s --project %s %s", s.user.ID, s.project.ID, role)
	if s.isCredential {
		cure += "; then make the application credential anew"
	}
	return cure
}

// purpose is what a login is for.
type purpose int

const (
	forMachines purpose = iota
	forWorkloads
	forMagnum
)

// purposeAt takes nil for a Site that does not exist yet.
func purposeAt(at *v1.SiteSpec) purpose {
	if at != nil && at.Magnum != nil {
		return forMagnum
	}
	return forMachines
}

// checkRoles goes by the default policy, under which a reader can make nothing. A cloud may have roles of its own.
func (s *session) checkRoles(r finding.Report, use purpose) {
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(s.roles, func(role string) bool { return slices.Contains(wanted, strings.ToLower(role)) })
	}
	cure := s.howToGrant("member")
	who := fmt.Sprintf("%s in project %s", finding.Quote(s.user.Name), finding.Quote(s.project.Name))
	const useMember = "use a member's, made with: openstack application credential create --role member slipway"
	switch {
	case use == forMagnum && has("admin"):
	case use == forMagnum:
		r.Warn(who+" is no administrator, so each deleted cluster would leave its application credential behind", s.howToGrant("admin"))
	case has("admin") && use == forWorkloads:
		r.Error(who+" is an administrator, and whoever administers a cluster could then change the whole cloud", useMember+"-workloads")
	case has("admin"):
		r.Warn(who+" is an administrator, and so can see and change other projects too", useMember)
	case has("member", "_member_"):
	case len(s.roles) == 1 && has("reader"):
		r.Error(who+" has only the role reader, and lacks member", cure)
	default:
		r.Warn(site.NotChecked("the right to make servers", site.Problem{What: who + " has the roles " + finding.Choices(s.roles) + ", and not member", Cure: cure}))
	}
}

// plainest spells a login as every version of the drivers takes it: a user by name, a credential and a project by ID.
// A project can also be renamed.
func (s *session) plainest(a auth) auth {
	if s.isCredential && s.credentialID != "" {
		return auth{URL: a.URL, CredentialID: s.credentialID, CredentialSecret: a.CredentialSecret}
	} else if s.isCredential {
		return a
	}
	a.ProjectID, a.ProjectName, a.ProjectDomainID, a.ProjectDomainName = s.project.ID, "", "", ""
	if a.UserID != "" && s.user.Domain.ID != "" {
		a.UserID, a.UserName, a.UserDomainID = "", s.user.Name, s.user.Domain.ID
	}
	return a
}

// httpClient trusts what the provider trusts and, like it, takes no proxy.
func httpClient(authority []byte, wrap func(http.RoundTripper) http.RoundTripper) http.Client {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if len(authority) > 0 {
		config.RootCAs = x509.NewCertPool()
		config.RootCAs.AppendCertsFromPEM(authority)
	}
	// Some services send a body after a 204, which would spoil the connection for the next call.
	var transport http.RoundTripper = &http.Transport{TLSClientConfig: config, DisableKeepAlives: true}
	if wrap != nil {
		transport = wrap(transport)
	}
	return http.Client{
		Transport: site.Bounded{RoundTripper: transport, Bytes: maxReply}, Timeout: callTimeout,
		// The token would go along.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// explain says at which stage a call to a service failed, and what to do. It quotes no reply, which may hold the request.
func explain(service string, err error) site.Problem {
	const reachCure = "check the address, and that the service is up and no firewall is in the way"
	answer, answered := errors.AsType[gophercloud.ErrUnexpectedResponseCode](err)
	transport, unsent := errors.AsType[*url.Error](err)
	untrusted, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded), unsent && transport.Timeout():
		return site.Problem{What: "cannot reach " + service + ": no answer in time", Cure: reachCure}
	case isUntrusted:
		return site.Problem{What: "cannot trust " + service + ": " + untrusted.Err.Error(), Cure: `give "slipway site login" the cloud's authority, as cacert or with --ca-file`}
	case unsent:
		return site.Problem{What: "cannot reach " + service + ": " + site.Steady(transport.Err), Cure: reachCure}
	case !answered:
		return site.Problem{What: "the answer of " + service + " is not OpenStack's", Cure: "check the address"}
	}
	what := fmt.Sprintf("%s answers %s with %d", service, answer.Method, answer.Actual)
	if address, err := url.Parse(answer.URL); err == nil {
		what = fmt.Sprintf("%s answers %s %s with %d", service, answer.Method, address.Path, answer.Actual)
	}
	if answer.Actual == http.StatusForbidden {
		return site.Problem{What: what, Cure: "have the cloud's administrator allow it to the project's members"}
	}
	return site.Problem{What: what, Cure: "look at the service, and try again"}
}
