package vsphere_test

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/vmware/govmomi/vim25/soap"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
	"github.com/slipway-k8s/slipway/internal/site/vsphere"
	"github.com/slipway-k8s/slipway/internal/site/vsphere/vspheretest"
)

type request = site.LoginRequest

// logIn has the user and password in the environment, beside some pairs of a name and a value.
func (l lab) logIn(asked request, pairs ...string) (site.Credentials, finding.List, error) {
	environment := map[string]string{"GOVC_URL": l.Host, "GOVC_USERNAME": vspheretest.User, "GOVC_PASSWORD": vspheretest.Password}
	for i := 0; i < len(pairs); i += 2 {
		environment[pairs[i]] = pairs[i+1]
	}
	asked.Getenv = func(name string) string { return environment[name] }
	var findings finding.List
	credentials, err := provider.LogIn(l.T.Context(), findings.About(v1.ObjectRef{}), asked)
	return credentials, findings, err
}

func TestLoginTakesWhatTheToolsHandOut(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	file := func(content string) string {
		path := filepath.Join(t.TempDir(), "file")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		return path
	}
	given := func(format string) request {
		return request{Given: fmt.Appendf(nil, format, l.Host), Thumbprint: l.Thumbprint()}
	}
	sha1, answers := soap.ThumbprintSHA1(l.Certificate()), says(vspheretest.User, vspheretest.Password)
	for name, test := range map[string]struct {
		request
		environment []string
	}{
		"an authority":       {request: request{Authority: l.Authority()}},
		"govc's authority":   {environment: says("GOVC_TLS_CA_CERTS", file(string(l.Authority())))},
		"govc's known hosts": {environment: says("GOVC_TLS_KNOWN_HOSTS", file("other 00\n"+l.Host+" "+sha1+"\n"))},
		"govc's thumbprint":  {request: request{Thumbprint: l.Host + " " + sha1}},
		"OpenSSL's":          {request: request{Thumbprint: "sha256 Fingerprint=" + l.Thumbprint()}},
		"a browser's":        {request: request{URL: "https://" + l.Host + "/ui/", Thumbprint: strings.ToLower(strings.ReplaceAll(l.Thumbprint(), ":", ""))}},
		"a shell's file":     {request: given("# lab\r\nexport GOVC_URL=%s/sdk\r\nexport GOVC_USERNAME='CORP\\svc' # me\r\nexport GOVC_PASSWORD='@abc123 <&'\\''\"$x\\y'\r\n")},
		"govc env":           {request: given("GOVC_URL=%s\nGOVC_USERNAME=CORP\\svc\nGOVC_PASSWORD=" + vspheretest.Password)},
		"clusterctl's":       {request: given("VSPHERE_SERVER: %q\n" + `VSPHERE_USERNAME: "CORP\\svc"` + "\n" + `VSPHERE_PASSWORD: "@abc123 <&'\"$x\\y"`)},
		"not quite YAML":     {request: given("server: %s\nusername: CORP\\svc\npassword: " + vspheretest.Password + "\n")},
		"all in govc's URL":  {request{Thumbprint: sha1}, says("GOVC_URL", url.UserPassword(vspheretest.User, vspheretest.Password).String()+"@"+l.Host, "GOVC_USERNAME", "", "GOVC_PASSWORD", "")},
		"a person who is asked": {request{Confirm: func(string) error { return nil }, Ask: func(string) (answer string, _ error) {
			answer, answers = answers[0], answers[1:]
			return answer, nil
		}}, says("GOVC_USERNAME", "", "GOVC_PASSWORD", "")},
	} {
		l.Calls()
		credentials, findings, err := l.logIn(test.request, test.environment...)
		require.NoError(t, err, name)
		require.Empty(t, findings, name)
		require.Contains(t, l.Calls(), "Logout", name)
		require.Subset(t, credentials, l.Credentials(), name)
		require.Equal(t, credentials, vspheretest.Must(provider.Credentials(&l.Site.Spec, credentials))(t), name)
	}
}

func TestAFailedLoginNamesItsStage(t *testing.T) {
	t.Parallel()
	l, other := newLab(t), vspheretest.New(t)
	refused := func(saying string, asked request, environment ...string) {
		t.Helper()
		_, _, err := l.logIn(asked, environment...)
		require.ErrorContains(t, err, saying)
		require.NotContains(t, err.Error(), "abc12")
	}
	trusting := request{Thumbprint: l.Thumbprint()}
	l.Calls()
	refused("holds a user or password", request{URL: "me:abc123@" + l.Host})
	refused("the Site's server is "+l.Host, request{Site: &l.Site.Spec}, "GOVC_URL", other.Host)
	refused("neither a SHA-256 nor a SHA-1", request{Thumbprint: "AB:CD"})
	refused("--ca-file holds no certificate", request{Authority: []byte("abc123")})
	refused("cannot read the file of GOVC_TLS_CA_CERTS", request{}, "GOVC_TLS_CA_CERTS", filepath.Join(t.TempDir(), "none"))
	refused("there is no password", trusting, "GOVC_PASSWORD", "")
	refused("the password is not one line", trusting, "GOVC_PASSWORD", "abc123\n4")
	refused("cannot reach", request{URL: "127.0.0.1:1"})
	refused("cannot trust "+l.Host+": no known authority vouches for its certificate, whose fingerprint is "+l.Thumbprint(), request{}, "GOVC_INSECURE", "1")
	refused("and the one given is "+other.Thumbprint(), request{Thumbprint: other.Thumbprint()})
	refused("cannot trust", request{Authority: other.Authority()})
	refused("declined", request{Confirm: func(string) error { return errors.New("declined") }})
	require.Empty(t, l.Calls(), "the password was sent")

	refused("cannot log in", trusting, "GOVC_PASSWORD", "@abc124")
	l.Cause(trouble{Denied: says("Datastore.AllocateSpace", "VirtualMachine.Provisioning.DeployTemplate")})
	l.settings.Folder, trusting.Site, trusting.Images = "gone", &l.Site.Spec, says(l.Image.Spec.Ref)
	_, findings, err := l.logIn(trusting)
	require.NoError(t, err)
	sitetest.RequireFindings(t, findings, `error CORP\svc lacks Datastore.AllocateSpace`, "DeployTemplate", `warning CORP\svc sees no folder`)
}

func TestAChangedCertificateIsShownAndNeedsOneYes(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	old, stored := l.Thumbprint(), l.Credentials()
	_, findings, err := l.logIn(request{Stored: stored})
	require.NoError(t, err, "a new password needs no thumbprint")
	require.Empty(t, findings)

	l.Renew(vspheretest.Day)
	change := "has changed from " + old + " to " + l.Thumbprint()
	_, _, err = l.logIn(request{Stored: stored})
	require.ErrorContains(t, err, change)

	var questions []string
	credentials, findings, err := l.logIn(request{Stored: stored, Confirm: func(what string) error { questions = append(questions, what); return nil }})
	require.NoError(t, err)
	sitetest.RequireFindings(t, findings, "log in with --workloads too")
	require.Len(t, questions, 1)
	require.Regexp(t, "(?s)"+l.Thumbprint()+".*in place of.*"+old, questions[0])
	require.Equal(t, l.Thumbprint(), string(credentials[vsphere.KeyThumbprint]))

	stored[vsphere.KeyCA] = l.Authority()
	credentials, findings, err = l.logIn(request{Stored: stored})
	require.NoError(t, err, "the stored authority vouches for it")
	sitetest.RequireFindings(t, findings, change)
	require.Equal(t, l.Authority(), credentials[vsphere.KeyCA])
}
