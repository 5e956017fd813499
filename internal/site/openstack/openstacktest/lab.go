package openstacktest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/slipway-k8s/slipway/test/harness"
)

// Lab is real Keystone, Glance, Nova, Neutron and Cinder on loopback. No guest runs, and no packet is forwarded.
type Lab struct {
	// Clouds is the path of a clouds.yaml with admin, the members alice and bob of projects alpha and beta, and alpha's reader rita.
	Clouds  string
	AuthURL string

	dir, tool string
}

// StartLab starts a fresh one until the test ends.
func StartLab(t testing.TB, flags ...string) *Lab {
	t.Helper()
	tool, dir, port := harness.Assets(t, "tools", "openstack-lab"), t.TempDir(), freePorts(t)
	lab := &Lab{dir: dir, Clouds: filepath.Join(dir, "clouds.yaml"), AuthURL: fmt.Sprintf("http://127.0.0.1:%d/v3", port), tool: tool}
	t.Cleanup(func() { lab.Stop(t) })
	harness.MustExec(t, exec.CommandContext(t.Context(), tool, append([]string{"up", dir, "--port", fmt.Sprint(port)}, flags...)...))
	// SQLite ignores Keystone's cascade and reuses row IDs, so a deleted credential's roles would go to the next.
	lab.SQL(t, "keystone", `CREATE TRIGGER cascade AFTER DELETE ON application_credential BEGIN
		DELETE FROM application_credential_role WHERE application_credential_id = old.internal_id; END`)
	return lab
}

// SQL runs a script on one service's database.
func (l *Lab) SQL(t testing.TB, service, script string) {
	t.Helper()
	const program = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=60).executescript(sys.stdin.read())"
	run := exec.CommandContext(t.Context(), "/usr/bin/python3", "-c", program, filepath.Join(l.dir, "db", service+".sqlite"))
	run.Stdin = strings.NewReader(script)
	harness.MustExec(t, run)
}

// Stop stops every service.
func (l *Lab) Stop(t testing.TB) {
	t.Helper()
	harness.MustExec(t, exec.CommandContext(context.Background(), l.tool, "down", l.dir))
}

// AddService puts one that the lab lacks in its catalogue, until the test ends.
func (l *Lab) AddService(t testing.TB, kind, url string) {
	t.Helper()
	admin := l.As(t, "admin")
	service := admin.Make("identity", "services", "service", Object{"name": kind, "type": kind})
	t.Cleanup(func() { admin.Call(http.MethodDelete, "identity", "services/"+service, nil) })
	admin.Make("identity", "endpoints", "endpoint", Object{"service_id": service, "interface": "public", "region_id": "RegionOne", "url": url})
}

// freePorts returns the first of as many in a row as a lab takes, below those that the kernel hands out.
func freePorts(t testing.TB) int {
	const needed = 7
	for port, free := 26000, 0; port < 27000; port++ {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", fmt.Sprint("127.0.0.1:", port))
		if err != nil {
			free = 0
			continue
		}
		require.NoError(t, listener.Close())
		if free++; free == needed {
			return port - needed + 1
		}
	}
	t.Fatal("the ports from 26000 are taken")
	return 0
}

// User calls the lab's APIs, to set a test's scene or see what came of it.
type User struct {
	t           testing.TB
	provider    *gophercloud.ProviderClient
	ID, Project string
}

// Password is that of every user in Clouds.
func (l *Lab) Password(t testing.TB) string {
	t.Helper()
	return l.loginOf(t, "admin")["password"]
}

func (l *Lab) loginOf(t testing.TB, name string) map[string]string {
	t.Helper()
	data, err := os.ReadFile(l.Clouds)
	require.NoError(t, err)
	var file struct {
		Clouds map[string]struct{ Auth map[string]string }
	}
	require.NoError(t, yaml.Unmarshal(data, &file))
	return file.Clouds[name].Auth
}

// As logs in as one of those in Clouds.
func (l *Lab) As(t testing.TB, name string) User {
	t.Helper()
	return l.LogIn(t, gophercloud.AuthOptions{Username: name, Password: l.Password(t), DomainID: "default", TenantName: l.loginOf(t, name)["project_name"]})
}

// LogIn does so as anybody.
func (l *Lab) LogIn(t testing.TB, options gophercloud.AuthOptions) User {
	t.Helper()
	options.IdentityEndpoint = l.AuthURL
	provider, err := openstack.AuthenticatedClient(t.Context(), options)
	require.NoError(t, err)
	provider.HTTPClient.Transport = &http.Transport{DisableKeepAlives: true}
	var token struct{ User, Project struct{ ID string } }
	require.NoError(t, provider.GetAuthResult().(interface{ ExtractInto(any) error }).ExtractInto(&token))
	return User{t, provider, token.User.ID, token.Project.ID}
}

// Client is the user's session.
func (u User) Client() *gophercloud.ProviderClient { return u.provider }

// Call sends a request to a service, by its type in the catalogue. Bytes are sent as they are, and the rest as JSON.
func (u User) Call(method, service, path string, body any) (answer Object) {
	u.t.Helper()
	base, err := u.provider.IdentityEndpoint, error(nil)
	if service != "identity" {
		base, err = u.provider.EndpointLocator(gophercloud.EndpointOpts{Type: service, Availability: gophercloud.AvailabilityPublic})
		require.NoError(u.t, err)
	}
	options := &gophercloud.RequestOpts{
		JSONBody: body, KeepResponseBody: true, OkCodes: []int{200, 201, 202, 204}, MoreHeaders: map[string]string{"X-OpenStack-Nova-API-Version": "2.60"},
	}
	if raw, ok := body.([]byte); ok {
		options.JSONBody, options.RawBody, options.MoreHeaders["Content-Type"] = nil, bytes.NewReader(raw), "application/octet-stream"
	}
	// A clean-up runs after the test's context has ended.
	response, err := u.provider.Request(context.Background(), method, base+path, options)
	require.NoError(u.t, err)
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&answer); !errors.Is(err, io.EOF) {
		require.NoError(u.t, err)
	}
	return answer
}

// Make posts one thing under its key, and returns its ID.
func (u User) Make(service, path, key string, thing Object) string {
	u.t.Helper()
	id, _ := u.Call(http.MethodPost, service, path, Object{key: thing})[key].(Object)["id"].(string)
	return id
}

// List returns the things under a key of a reply.
func (u User) List(service, path, key string) (things []Object) {
	u.t.Helper()
	for _, thing := range u.Call(http.MethodGet, service, path, nil)[key].([]any) {
		things = append(things, thing.(Object))
	}
	return things
}

// Network returns the ID of the one with a name.
func (u User) Network(name string) string {
	u.t.Helper()
	return u.List("network", "v2.0/networks?name="+name, "networks")[0]["id"].(string)
}

// Upload makes an image that boots nothing, and returns its ID.
func (u User) Upload(name string, properties Object) string {
	u.t.Helper()
	image := Object{"name": name, "disk_format": "raw", "container_format": "bare"}
	maps.Copy(image, properties)
	id := u.Call(http.MethodPost, "image", "v2/images", image)["id"].(string)
	u.Call(http.MethodPut, "image", "v2/images/"+id+"/file", make([]byte, 4096))
	return id
}
