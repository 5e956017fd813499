package openstack_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/openstack/openstacktest"
)

const (
	// In these, SECRET stands for the one that the fake takes.
	byPassword   = "username: alice, password: SECRET, project_name: alpha, user_domain_name: Corp"
	byCredential = "application_credential_id: c1, application_credential_secret: SECRET"
)

type request = site.LoginRequest

type keystone struct {
	*openstacktest.Keystone
	t    *testing.T
	home string
}

// newKeystone also moves to a home that has its authority in ca.pem.
func newKeystone(t *testing.T) keystone {
	k := keystone{openstacktest.NewKeystone(t), t, t.TempDir()}
	t.Chdir(k.home)
	k.write("ca.pem", k.Authority)
	return k
}

func (k keystone) write(name string, data []byte) {
	require.NoError(k.t, os.MkdirAll(filepath.Dir(name), 0o700))
	require.NoError(k.t, os.WriteFile(name, data, 0o600))
}

func (k keystone) clouds(auth, more string) []byte {
	auth = strings.ReplaceAll(auth, "SECRET", fmt.Sprintf("%q", openstacktest.Secret))
	return fmt.Appendf(nil, "clouds:\n  mine: {auth: {auth_url: %q, %s}, identity_api_version: 3, interface: public, %s}\n", k.URL, auth, more)
}

// try logs in with a password and the authority, unless edit says otherwise.
func (k keystone) try(edit func(*request, map[string]string)) (site.Credentials, finding.List, error) {
	env := map[string]string{"HOME": k.home}
	r := request{Given: k.clouds(byPassword, "region_name: one"), Authority: k.Authority, Getenv: func(key string) string { return env[key] }}
	if edit != nil {
		edit(&r, env)
	}
	var findings finding.List
	credentials, err := provider.LogIn(k.t.Context(), findings.About(v1.ObjectRef{}), r)
	return credentials, findings, err
}

func (k keystone) logIn(edit func(*request, map[string]string)) site.Credentials {
	k.t.Helper()
	credentials, findings, err := k.try(edit)
	require.NoError(k.t, err)
	requireFindings(k.t, findings)
	return credentials
}

func (k keystone) site(region string) *v1.SiteSpec {
	_, settings := site.Providers{provider}.For(&v1.SiteSpec{OpenStack: &v1.OpenStackSite{AuthURL: k.URL, Region: region, Interface: "internal"}})
	return settings
}

func TestLoginTakesWhatTheCloudHandsOut(t *testing.T) {
	k := newKeystone(t)
	given := func(auth, more string) func(*request, map[string]string) {
		return func(r *request, _ map[string]string) {
			r.Given, r.Ask = k.clouds(auth, "region_name: one, "+more), func(string) (string, error) { return openstacktest.Secret, nil }
			if more != "" {
				r.Authority = nil
			}
		}
	}
	variables := func(pairs ...string) func(*request, map[string]string) {
		return func(r *request, env map[string]string) {
			r.Given, r.Authority, env["OS_AUTH_URL"], env["OS_REGION_NAME"], env["OS_CACERT"] = nil, nil, k.URL+"/v3/", "one", "ca.pem"
			for i := 0; i < len(pairs); i += 2 {
				env["OS_"+pairs[i]] = pairs[i+1]
			}
		}
	}
	k.write(".config/openstack/clouds.yaml", append(k.clouds(byCredential, "region_name: one"), "  other: {auth: {auth_url: 'https://127.0.0.1:1'}}\n"...))
	for name, test := range map[string]struct {
		edit  func(*request, map[string]string)
		sends string
	}{
		"a password":              {given(byPassword, ""), `"project":{"domain":{"name":"Corp"},"name":"alpha"}`},
		"two domains":             {given(byPassword+", project_domain_id: d2", ""), `"project":{"domain":{"id":"d2"}`},
		"one domain":              {given("username: alice, password: SECRET, project_name: alpha, domain_name: Corp", ""), `"user":{"domain":{"name":"Corp"}`},
		"no domain":               {given("username: alice, password: SECRET, project_name: alpha", ""), `"user":{"domain":{"id":"default"}`},
		"Horizon's, and a prompt": {given("username: alice, project_id: p1, project_name: alpha, user_domain_name: Default", ""), `"project":{"id":"p1"}`},
		"a user's ID":             {given(byPassword+", user_id: u1", ""), `"user":{"id":"u1"`},
		"a credential":            {given(byCredential+", project_id: p1", ""), `"application_credential":{"id":"c1"`},
		"a credential's name":     {given("application_credential_name: mine, username: alice", ""), `"name":"mine"`},
		"cacert":                  {given(byCredential, "cacert: ca.pem"), "c1"},
		"cacert in the home":      {given(byCredential, "cacert: ~/ca.pem"), "c1"},
		"openrc":                  {variables("USERNAME", "alice", "PASSWORD", openstacktest.Secret, "TENANT_NAME", "alpha"), `"name":"alpha"`},
		"a credential's openrc":   {variables("APPLICATION_CREDENTIAL_ID", "c2", "APPLICATION_CREDENTIAL_SECRET", openstacktest.Secret), "c2"},
		"OS_CLOUD":                {func(r *request, env map[string]string) { r.Given, env["OS_CLOUD"] = nil, "mine" }, "c1"},
		"the Site's cloud of several": {func(r *request, env map[string]string) {
			r.Given, r.Site, env["OS_CLIENT_CONFIG_FILE"] = nil, k.site(""), ".config/openstack/clouds.yaml"
		}, "c1"},
		"Horizon's for several regions": {func(r *request, env map[string]string) {
			r.Given, env["OS_REGION_NAME"] = k.clouds(byCredential, "auth_type: v3applicationcredential, regions: [one, two]"), "one"
		}, "c1"},
		"the stored authority": {func(r *request, _ map[string]string) { r.Authority, r.Stored = nil, k.logIn(nil) }, "alice"},
	} {
		t.Run(name, func(t *testing.T) {
			k.t = t
			secret := k.logIn(test.edit)
			require.Contains(t, k.Requests()[len(k.Requests())-1], test.sends)

			copied, err := provider.Credentials(k.site(""), secret)
			require.NoError(t, err)
			require.Equal(t, "project p1 in region one", string(copied[site.ScopeKey]))
			require.Equal(t, k.Authority, copied["cacert"])
			require.Contains(t, string(copied["clouds.yaml"]), "endpoint_type: internal")
			require.NoError(t, provider.Connect(copied.Login()).Reach(t.Context()))
		})
	}
}

func TestALoginThatFailsSaysWhyAndRepeatsNoSecret(t *testing.T) {
	k := newKeystone(t)
	refused := func(says string, edit func(*request, map[string]string)) {
		t.Helper()
		_, _, err := k.try(edit)
		require.ErrorAs(t, err, new(site.Problem))
		require.ErrorContains(t, err, says)
		require.NotContains(t, err.Error(), "s3cret")
	}
	given := func(data []byte) func(*request, map[string]string) {
		return func(r *request, _ map[string]string) { r.Given = data }
	}
	k.write("clouds.yaml", k.clouds(byPassword, ""))
	k.write("huge", make([]byte, 512<<10+1))
	refused("no clouds.yaml", given(nil))
	refused("not a valid clouds.yaml, near line 2", given([]byte("\nclouds: s3cret")))
	refused("nothing under the key clouds", given([]byte{}))
	refused(`auth_type "v3oidcpassword"`, given(k.clouds(byPassword, "auth_type: v3oidcpassword")))
	refused("names no project", given(k.clouds("username: alice, password: SECRET", "")))
	refused("neither an application credential nor", given(k.clouds("token: SECRET", "")))
	refused("set OS_CLOUD to one of: mine, other", given(append(k.clouds(byPassword, ""), "  other: {}\n"...)))
	refused(`write "mine"`, func(_ *request, env map[string]string) { env["OS_CLOUD"] = "mime" })
	refused("over 512 KiB", func(r *request, env map[string]string) { r.Given, env["OS_CLIENT_CONFIG_FILE"] = nil, "huge" })
	refused("--url: this is not", func(r *request, _ map[string]string) { r.URL = "https://me:s3cret@127.0.0.1" })
	refused("the credentials are for", func(r *request, _ map[string]string) { r.URL = "https://127.0.0.1:1" })
	refused("leave --url out", func(r *request, _ map[string]string) { r.URL, r.Site = "https://127.0.0.1:1", k.site("") })
	refused("holds no certificate", func(r *request, _ map[string]string) { r.Authority = []byte("s3cret") })
	refused("cannot be read", func(r *request, _ map[string]string) {
		r.Authority, r.Given = nil, k.clouds(byPassword, "cacert: none")
	})
	refused("cannot trust", func(r *request, _ map[string]string) {
		r.Authority, r.Given = nil, k.clouds(byPassword, "verify: false")
	})
	require.Empty(t, k.Requests())

	refused("cannot log in", given(k.clouds("username: alice, password: s3cret, project_id: p1", "")))
	refused("one of: one, two", given(k.clouds(byPassword, "")))
	refused(`no Nova in region "three"`, func(r *request, _ map[string]string) { r.Site = k.site("three") })
	refused("cannot follow to another project", func(r *request, _ map[string]string) { r.Stored = site.Credentials{"project": []byte("p0")} })
	k.Close()
	refused("cannot reach", nil)
}

func TestASecretIsUsedOnlyWhereItBelongs(t *testing.T) {
	k := newKeystone(t)
	secret := k.logIn(func(r *request, _ map[string]string) { r.Given = k.clouds(byCredential, "region_name: one") })
	with := func(key string, value []byte) (site.Credentials, error) {
		edited := maps.Clone(secret)
		edited[key] = value
		return provider.Credentials(k.site(""), edited)
	}
	elsewhere := k.site("")
	elsewhere.OpenStack.AuthURL = "https://127.0.0.1:1/v3"
	_, err := provider.Credentials(elsewhere, secret)
	require.ErrorContains(t, err, "another auth_url")
	for key, says := range map[string]string{"clouds.yaml": "exactly one cloud", "cacert": "no certificate", "project": "its project's ID"} {
		_, err = with(key, []byte(" "))
		require.ErrorContains(t, err, says)
	}

	copied, err := with("clouds.yaml", k.clouds(byCredential, "region_name: one, verify: false, cacert: /etc/shadow"))
	require.NoError(t, err)
	require.NotRegexp(t, "verify|shadow", string(copied["clouds.yaml"]))

	mislabelled, err := with("project", []byte("p0"))
	require.NoError(t, err)
	require.ErrorContains(t, provider.Connect(mislabelled.Login()).Reach(t.Context()), "claims to be for project p0")

	moved, err := provider.Credentials(k.site("two"), secret)
	require.NoError(t, err)
	require.ErrorContains(t, moved.CheckScope(copied), "region two")
}
