//go:build openstack

package magnum

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/internal/site/openstack/openstacktest"
	"github.com/slipway-k8s/slipway/test/harness"
)

type object = openstacktest.Object

// cloud is a lab, and a simulated plane that serves its container-infra API.
type cloud struct {
	lab   *openstacktest.Lab
	plane *harness.Plane
	admin client.Client
	url   string
}

func startCloud(t testing.TB, labFlags ...string) *cloud {
	t.Helper()
	c := &cloud{lab: openstacktest.StartLab(t, labFlags...), plane: harness.NewSimulatedPlane(t)}
	c.plane.InstallCRDs(t, "cluster-api-provider-openstack", "v1beta1", "v1beta1")
	ports, err := plane.FreePorts(t.Context(), 1)
	require.NoError(t, err)
	c.admin, c.url = c.plane.Client(t), fmt.Sprint("http://127.0.0.1:", ports[0])
	file := c.plane.Write(t, "cloud.yaml", fmt.Sprintf(`{apiVersion: slipway.dev/v1, kind: Site, metadata: {name: cloud}, spec: {credentials: cloud,
  openstack: {authURL: %q, region: RegionOne}, magnum: {publicURL: %q, listen: "127.0.0.1:%d", defaultLabels: {kube_tag: v1.34.3}}}}`, c.lab.AuthURL, c.url, ports[0]))
	login := c.plane.Must(t, "site", "login", "-f", file, "-o", "yaml", "--from", c.plane.Write(t, "clouds.yaml", fmt.Sprintf(
		"clouds: {a: {auth: {auth_url: %q, username: service, password: %q, project_name: service}}}", c.lab.AuthURL, c.lab.Password(t))))
	var stored corev1.Secret
	require.NoError(t, yaml.Unmarshal([]byte(login.Stdout), &stored))
	require.NoError(t, client.IgnoreAlreadyExists(c.admin.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: v1.CredentialsNamespace}})))
	require.NoError(t, c.admin.Create(t.Context(), &stored))
	c.plane.Must(t, "apply", "-f", file)
	c.awaitAPI(t)
	return c
}

func (c *cloud) awaitAPI(t testing.TB) {
	t.Helper()
	harness.Eventually(t, func(collect *assert.CollectT) {
		assert.Equal(collect, http.StatusOK, caller{TB: t, url: c.url}.try("GET /healthcheck", nil).status)
	})
}

// caller sends plain requests as one user.
type caller struct {
	testing.TB
	url, token, version string
	user                openstacktest.User
}

type response struct {
	status int
	header http.Header
	body   object
}

// says is an error's text.
func (r response) says() string { return fmt.Sprint(r.body["errors"], r.body["error"]) }

func (c *cloud) as(t testing.TB, name string) caller { return c.with(t, c.lab.As(t, name)) }

func (c *cloud) with(t testing.TB, user openstacktest.User) caller {
	return caller{TB: t, url: c.url, token: user.Client().Token(), version: "container-infra latest", user: user}
}

// newcomer is the only member of a new project.
func (c *cloud) newcomer(t testing.TB, name string) caller {
	t.Helper()
	return c.memberOf(t, name, c.lab.As(t, "admin").Make("identity", "projects", "project", object{"name": name, "domain_id": "default"}))
}

func (c *cloud) memberOf(t testing.TB, name, project string) caller {
	t.Helper()
	admin := c.lab.As(t, "admin")
	user := admin.Make("identity", "users", "user", object{"name": name, "domain_id": "default", "password": name})
	admin.Call(http.MethodPut, "identity", fmt.Sprintf("projects/%s/users/%s/roles/%s", project, user, admin.List("identity", "roles?name=member", "roles")[0]["id"]), nil)
	return c.with(t, c.lab.LogIn(t, gophercloud.AuthOptions{UserID: user, Password: name, TenantID: project}))
}

// try has the status 0 for a request that got no answer. Text is sent as it is, and the rest as JSON.
func (c caller) try(line string, body any) (r response) {
	data, isText := body.(string)
	if encoded, _ := json.Marshal(body); !isText && body != nil {
		data = string(encoded)
	}
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(c.Context(), method, c.url+path, strings.NewReader(data))
	require.NoError(c, err)
	for name, value := range map[string]string{"X-Auth-Token": c.token, "OpenStack-API-Version": c.version, "Content-Type": "application/json"} {
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		return response{body: object{"error": err}}
	}
	defer answer.Body.Close()
	// Some replies have no body.
	_ = json.NewDecoder(answer.Body).Decode(&r.body)
	return response{answer.StatusCode, answer.Header, r.body}
}

func (c caller) must(line string, body any) object {
	c.Helper()
	r := c.try(line, body)
	require.Equal(c, 2, r.status/100, "%s: %d %s", line, r.status, r.says())
	return r.body
}

func (c caller) refused(status int, says, line string, body any) {
	c.Helper()
	r := c.try(line, body)
	assert.Equal(c, status, r.status, "%s: %s", line, r.says())
	assert.Contains(c, r.says(), says, line)
}

// template makes one, and returns its UUID.
func (c caller) template(more object) string {
	c.Helper()
	fields := object{
		"coe": "kubernetes", "image_id": "ubuntu-kube", "external_network_id": "public", "flavor_id": "m1.medium", "master_flavor_id": "m1.medium",
		"network_driver": "calico", "master_lb_enabled": true,
	}
	maps.Copy(fields, more)
	return c.must("POST /v1/clustertemplates", fields)["uuid"].(string)
}

// create returns the new cluster's path.
func (c caller) create(fields object) string {
	c.Helper()
	return "/v1/clusters/" + c.must("POST /v1/clusters", fields)["uuid"].(string)
}

func (c caller) await(path, status string) (found object) {
	c.Helper()
	harness.Eventually(c, func(t *assert.CollectT) {
		// Magnum itself has no record just after its 202.
		r := c.try("GET "+path, nil)
		found = r.body
		assert.Equal(t, status, found["status"], "%v %s", found["status_reason"], r.says())
	})
	return found
}

func (c caller) awaitGone(path string) {
	c.Helper()
	harness.Eventually(c, func(t *assert.CollectT) {
		r := c.try("GET "+path, nil)
		assert.Equal(t, http.StatusNotFound, r.status, r.body["status_reason"])
	})
}

func (c caller) remove(path string) {
	c.Helper()
	c.must("DELETE "+path, nil)
	c.awaitGone(path)
}

func (c caller) credentials() []object {
	return c.user.List("identity", "users/"+c.user.ID+"/application_credentials", "application_credentials")
}

func (c caller) serverGroups() []object {
	return c.user.List("compute", "os-server-groups", "server_groups")
}

func replace(path string, value any) []object {
	return []object{{"op": "replace", "path": path, "value": value}}
}

func keyOf(cluster object) client.ObjectKey {
	return client.ObjectKey{Namespace: v1.MagnumNamespacePrefix + cluster["project_id"].(string), Name: cluster["stack_id"].(string)}
}

// slipway runs a command on a cluster.
func (c *cloud) slipway(t testing.TB, command string, cluster object, args ...string) harness.Result {
	t.Helper()
	return c.plane.Must(t, append([]string{command, "-n", keyOf(cluster).Namespace, keyOf(cluster).Name}, args...)...)
}

func nodesOf(t testing.TB, config *rest.Config) []corev1.Node {
	t.Helper()
	var nodes corev1.NodeList
	require.NoError(t, harness.NewClient(t, config).List(t.Context(), &nodes))
	return nodes.Items
}

// signedIn has the cluster's CA sign a new key, as the clients do.
func (c caller) signedIn(path string) *rest.Config {
	c.Helper()
	cluster := c.must("GET "+path, nil)
	request, key := newRequest(c)
	signed := c.must("POST /v1/certificates", object{"cluster_uuid": cluster["uuid"], "csr": request})["pem"].(string)
	authority := c.must(fmt.Sprint("GET /v1/certificates/", cluster["uuid"]), nil)["pem"].(string)
	return &rest.Config{Host: cluster["api_address"].(string), TLSClientConfig: rest.TLSClientConfig{CAData: []byte(authority), CertData: []byte(signed), KeyData: key}}
}

// newRequest is of the kind that Terraform's provider makes.
func newRequest(t testing.TB) (request string, keyPEM []byte) {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 4096)
	require.NoError(t, err)
	signed, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{
		SignatureAlgorithm: x509.SHA512WithRSA, Subject: pkix.Name{CommonName: "admin", Organization: []string{"system:masters"}, OrganizationalUnit: []string{"terraform"}},
	}, key)
	require.NoError(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: signed})), pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
}
