//go:build openstack

package openstack_test

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/cli"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/openstack"
	"github.com/slipway-k8s/slipway/internal/site/openstack/openstacktest"
)

const withoutOctavia = "Services of type LoadBalancer get no address"

type object = openstacktest.Object

// lab is real OpenStack services, with an image and alice's credentials.
type lab struct {
	*openstacktest.Lab
	secret site.Credentials
	// image is the ID of imageName.
	image string
}

func newLab(t testing.TB) lab {
	l := lab{Lab: openstacktest.StartLab(t)}
	l.image = l.As(t, "alice").Upload(imageName, nil)
	l.secret, _ = l.logIn(t, "alice")
	return l
}

func (l lab) env(user string) func(string) string {
	return func(key string) string {
		return map[string]string{"OS_CLIENT_CONFIG_FILE": l.Clouds, "OS_CLOUD": user}[key]
	}
}

func (l lab) logIn(t testing.TB, user string) (site.Credentials, finding.List) {
	var findings finding.List
	secret, err := provider.LogIn(t.Context(), findings.About(v1.ObjectRef{}), request{Getenv: l.env(user)})
	require.NoError(t, err)
	return secret, findings
}

func (l lab) scene(t testing.TB) *scene {
	s := newScene(t).withSite(`authURL: "` + l.AuthURL + `", loadBalancer: false, ` + allowAll)
	s.secret, s.known = l.secret, withoutOctavia
	return s.straight()
}

func (s *scene) connect() site.Connection {
	return s.options.Providers[0].Connect(s.options.Providers.Login(s.site, s.options.Secret))
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// through has a function see each request first. If that returns nothing, the request goes on to the lab.
func (s *scene) through(first roundTripper) *scene {
	s.options.Providers = site.Providers{openstack.Wrapped{Wrap: func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if response, err := first(r); response != nil || err != nil {
				return response, err
			}
			// The lab's Neutron keeps no quotas, and every scene would say so.
			if strings.HasSuffix(r.URL.Path, "/details.json") {
				return answer(r, http.StatusOK, "{}"), nil
			}
			return next.RoundTrip(r)
		})
	}}}
	return s
}

func (s *scene) straight() *scene {
	return s.through(func(*http.Request) (_ *http.Response, _ error) { return })
}

func answer(r *http.Request, status int, body string) *http.Response {
	return &http.Response{StatusCode: status, Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(strings.NewReader(body)), Request: r}
}

// answering answers in the lab's place for the paths that hold a text.
func (s *scene) answering(path string, status int, body string) *scene {
	return s.through(func(r *http.Request) (response *http.Response, _ error) {
		if strings.Contains(r.URL.Path, path) {
			response = answer(r, status, body)
		}
		return response, nil
	})
}

func TestLab(t *testing.T) {
	l := newLab(t)
	t.Run("login", l.login)
	t.Run("init", l.initialize)
	t.Run("images", l.images)
	t.Run("imports", l.imports)
	t.Run("references", l.references)
	t.Run("a running cluster's image", l.recordedImage)
	t.Run("own credentials", l.ownCredentials)
	t.Run("quotas", l.quotas)
	t.Run("Octavia", l.octavia)
	t.Run("a login for workloads", l.workloadsLogin)
	t.Run("facts", l.facts)
	t.Run("without Cinder", l.withoutCinder)
	t.Run("shares", l.shares)
	t.Run("not checked", l.notChecked)
	t.Run("evidence and leftovers", l.evidenceAndLeftovers)
	t.Run("sweep", l.sweep)
}

func (l lab) login(t *testing.T) {
	for user, want := range map[string][]string{"alice": nil, "rita": {"error .*lacks member; .*openstack role add"}, "admin": {"warning .*is an administrator"}} {
		_, findings := l.logIn(t, user)
		requireFindings(t, findings, want...)
	}
	alice := l.As(t, "alice")
	id := alice.Make("identity", "users/"+alice.ID+"/application_credentials", "application_credential", object{"name": "slipway", "secret": "s3cret"})
	with := func(id, secret string) (site.Credentials, error) {
		return provider.LogIn(t.Context(), new(finding.List).About(v1.ObjectRef{}), request{Getenv: l.env(""), Stored: l.secret, Given: []byte(
			`clouds: {a: {auth: {auth_url: "` + l.AuthURL + `", application_credential_id: "` + id + `", application_credential_secret: ` + secret + `}}}`)})
	}
	for _, wrong := range [][2]string{{id, "wrong"}, {"none", "s3cret"}} {
		_, err := with(wrong[0], wrong[1])
		require.ErrorContains(t, err, "cannot log in")
	}
	s := l.scene(t).withSite("interface: internal")
	byID, err := with(id, "s3cret")
	require.NoError(t, err)
	s.secret, err = provider.LogIn(t.Context(), new(finding.List).About(v1.ObjectRef{}), request{Getenv: l.env(""), Given: []byte(
		`clouds: {a: {auth: {auth_url: "` + l.AuthURL + `", username: alice, application_credential_name: slipway, application_credential_secret: s3cret}}}`)})
	require.NoError(t, err)
	require.Equal(t, byID, s.secret)
	s.finds()

	_, err = provider.LogIn(t.Context(), new(finding.List).About(v1.ObjectRef{}), request{Getenv: l.env("bob"), Stored: l.secret})
	require.ErrorContains(t, err, "cannot follow to another project")
}

func (l lab) initialize(t *testing.T) {
	t.Chdir(t.TempDir())
	var stdout, stderr bytes.Buffer
	code := cli.Run(t.Context(), []string{"init", "openstack"}, cli.Env{Stdin: strings.NewReader(""), Stdout: &stdout, Stderr: &stderr, Getenv: func(key string) string {
		return cmp.Or(map[string]string{"SLIPWAY_HOME": t.TempDir()}[key], l.env("alice")(key))
	}})
	require.Zero(t, code, stderr.String())
	require.Contains(t, stderr.String(), "no Octavia")
	require.Contains(t, stderr.String(), withoutOctavia)
	require.Contains(t, stderr.String(), "site login -f site.yaml --workloads")
	require.Contains(t, stderr.String(), "the quota of Neutron is not checked: it lacks the extension")
	require.NotContains(t, stderr.String(), "error")
	written, err := os.ReadFile("site.yaml")
	require.NoError(t, err)
	for _, text := range []string{"externalNetwork: public", "loadBalancer: false", "region: RegionOne", "name: m1.large", "ref: " + imageName} {
		require.Contains(t, string(written), text)
	}
	require.NotRegexp(t, "nodisk|ubuntu-kube|password", string(written))
}

func (l lab) images(t *testing.T) {
	bob := l.As(t, "bob")
	byProperty, byTag := bob.Upload("a", object{"kube_version": "v1.33.4", "os_distro": "flatcar"}), bob.Upload("b", object{"tags": []string{"k8s-1.32.3"}})
	confused := bob.Upload("c-kube-v1.30.1", object{"kube_version": "1.31.0"})
	twins := []string{bob.Upload("rocky-k8s-1.34.1", nil), bob.Upload("rocky-k8s-1.34.1", nil)}
	secret, _ := l.logIn(t, "bob")
	found, err := provider.Images(t.Context(), secret.Login())
	require.NoError(t, err)
	require.Subset(t, found, []site.FoundImage{
		{Ref: "a", Location: byProperty, Version: "1.33.4", OS: "flatcar", Evidence: "property kube_version"},
		{Ref: "b", Location: byTag, Version: "1.32.3", Evidence: "tag"},
		{Ref: "c-kube-v1.30.1", Location: confused, Evidence: "property kube_version 1.31.0 contradicts name c-kube-v1.30.1"},
		{Ref: twins[0], Location: "rocky-k8s-1.34.1", Version: "1.34.1", OS: "rocky", Evidence: "name"},
	})
	require.Len(t, found, 6, "the lab's own is among them, and alice's is not")
}
