package simulated

import (
	"archive/tar"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/test/harness"
	"github.com/slipway-k8s/slipway/test/releases"
)

// planted is in every secret that the test makes up.
const planted = "hunter2"

// secretive makes a cluster that has a secret wherever a user could put one.
func secretive(t *testing.T, p *harness.Plane) {
	c := clusterOn(t, p, "watched")
	c.offer("database: {dsn: hunter2-values-from}", true)
	require.NoError(t, c.admin.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: v1.CredentialsNamespace}}))
	require.NoError(t, c.admin.Create(t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: v1.CredentialsNamespace, Name: "cloud"}, StringData: map[string]string{"login": `a "quoted" hunter2 <cloud>`},
	}))
	c.must("apply", "--yes", "--wait", "-f", p.Write(t, "secretive.yaml", fmt.Sprintf(`
apiVersion: slipway.dev/v1
kind: Site
metadata: {name: local}
spec: {local: {}, allowedRepositories: [%[1]q], allowedPatches: [{kind: KubeadmControlPlane, path: /spec}]}
---
apiVersion: slipway.dev/v1
kind: NodeImage
metadata: {name: v1-33-4, annotations: {note: hunter2-note}}
spec: {site: local, ref: v1-33-4, version: 1.33.4, os: debian}
---
apiVersion: slipway.dev/v1
kind: ClusterTemplate
metadata: {name: common}
spec: {files: [{path: /etc/common, content: hunter2-template}]}
---
apiVersion: slipway.dev/v1
kind: ManagedCluster
metadata:
  name: watched
  annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2-annotation}
spec:
  site: local
  version: "1.33"
  files: [{path: /etc/app.conf, content: "[app]\nkey = hunter2-file\n"}]
  apiServer: {extraArgs: {requestheader-allowed-names: hunter2-flag}}
  patches: [{kind: KubeadmControlPlane, path: /spec/kubeadmConfigSpec/ntp, value: {servers: [hunter2-patch]}}]
  addons:
    charts: [{name: app, repository: %[1]q, version: 1.0.0, values: {deep: [{dsn: hunter2-value}]}, valuesFrom: [{secret: watched-values}]}]
    manifests: [{name: raw, content: "{apiVersion: v1, kind: Secret, metadata: {name: raw}, stringData: {a: hunter2-manifest}}"}]
`, releases.ServeCharts(t, releases.Chart{Name: "app", Version: "1.0.0"}))))
}

func bundleHasNoSecret(c cluster) {
	// A careless provider quotes them all, in its log and in an event.
	careless := `got hunter2-values-from, hunter2-template, hunter2-file, hunter2-flag, hunter2-patch, hunter2-value, hunter2-manifest, ` +
		`a "quoted" hunter2 <cloud>, https://me:hunter2@example.org/x?signature=hunter2 and password=hunter2`
	require.NoError(c, c.admin.Create(c.Context(), &corev1.Event{ObjectMeta: inDefault("careless"), InvolvedObject: corev1.ObjectReference{Namespace: "default"}, Message: careless}))
	keys := c.keyMaterial()
	log := fmt.Sprintf("%s\n%[1]q\n%s\n%[2]q\n", careless, keys)
	c.plane.Write(c, filepath.Join("home", "logs", "careless.log"), log)

	files := c.bundle("up.tar.gz")
	// Of whatever is long and random in a key, a kubeconfig or bootstrap data, not even a part may be left.
	random := regexp.MustCompile(`[A-Za-z0-9+]{26}|[a-z0-9]{6}\.[a-z0-9]{16}\b`).FindAllString(keys, -1)
	random = slices.DeleteFunc(random, func(word string) bool { return !strings.ContainsAny(word, "0123456789") })
	require.Greater(c, len(random), 100)
	for name, content := range files {
		assert.NotContains(c, content, planted, name)
		assert.NotContains(c, content, base64.RawStdEncoding.EncodeToString([]byte(planted))[:8], name)
		for _, part := range random {
			require.NotContains(c, content, part, name)
		}
	}
	for name, says := range map[string]string{
		"objects/default/managedclusters.slipway.dev.yaml": "path: /etc/app.conf",
		"objects/default/machines.cluster.x-k8s.io.yaml":   "name: " + c.names("")[0],
		"objects/default/events.yaml":                      "got [redacted]",
		"objects/default/secrets.yaml":                     "name: watched-ca",
		"objects/sites.slipway.dev.yaml":                   "name: local",
		"logs/careless.log":                                "got [redacted]",
		"logs/controllers.log":                             `"name":"watched"`,
		"plane/status.yaml":                                "ready: true",
		"version.yaml":                                     "clusterAPI: v1.",
	} {
		assert.Contains(c, files[name], says, name)
	}
	assert.Empty(c, files["missing.txt"])
	c.refused("exists", "support-bundle", "up.tar.gz")

	c.must("down")
	files = c.bundle("down.tar.gz")
	assert.Contains(c, files["missing.txt"], "is not running")
	assert.Contains(c, files["logs/controllers.log"], "watched")
	for _, part := range random {
		require.NotContains(c, files["logs/careless.log"], part)
	}
}

// keyMaterial returns the plane's keys and those that Cluster API has made, as they are stored.
func (c cluster) keyMaterial() string {
	var all strings.Builder
	paths, err := filepath.Glob(c.plane.Home.PKI("*"))
	require.NoError(c, err)
	for _, path := range append(paths, c.plane.Home.Kubeconfig()) {
		all.WriteString(c.read(path) + "\n")
	}
	var secrets corev1.SecretList
	require.NoError(c, c.admin.List(c.Context(), &secrets))
	for _, secret := range secrets.Items {
		for _, value := range secret.Data {
			if secret.Type == clusterv1.ClusterSecretType {
				all.WriteString(string(value) + "\n")
			}
		}
	}
	return all.String()
}

// bundle makes one, and returns its files.
func (c cluster) bundle(name string) map[string]string {
	c.must("support-bundle", name)
	file, err := os.Open(filepath.Join(c.plane.Dir, name))
	require.NoError(c, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	require.NoError(c, err)
	archive, files := tar.NewReader(unzipped), map[string]string{}
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		require.NoError(c, err)
		content, err := io.ReadAll(archive)
		require.NoError(c, err)
		_, path, _ := strings.Cut(header.Name, "/")
		files[path] = string(content)
	}
}
