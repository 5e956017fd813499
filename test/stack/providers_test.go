package stack

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/plane/supervisor"
	"github.com/slipway-k8s/slipway/test/harness"
)

const (
	ipamName   = "ipam-in-cluster"
	proxmoxPin = "proxmox: {version: v0.9.1}, "
)

func crd(name string) *apiextensionsv1.CustomResourceDefinition {
	return &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func TestLifeOfAProvider(t *testing.T) {
	// Neither may reach a manifest or a manager.
	t.Setenv("GREETING", "from-the-shell")
	t.Setenv("PROXMOX_SECRET", "from-the-shell")
	github := standInForGitHub(t)
	m := managerOn(t, harness.NewUnprivilegedPlane(t).Up(t))
	m.publishProxmox()
	// One release comes from where clusterctl looks by default, and the others from its overrides.
	downloads := filepath.Join(t.TempDir(), "downloads")
	require.NoError(t, os.Rename(filepath.Join(m.shop.Dir, "infrastructure-proxmox"), downloads))
	const releases = "/ionos-cloud/cluster-api-provider-proxmox/releases/download"
	github.Handle("github.com"+releases+"/", http.StripPrefix(releases, http.FileServer(http.Dir(downloads))))

	m.step("the first Proxmox Site brings an offer", offerIsMade)
	m.step("the built-in Cluster API is kept", offerIsTaken)
	m.step("a manager has its webhooks, its own rights and its own files", managerIsConfined)
	m.step("a failed download changes nothing", failedDownload)
	m.step("a failed start is undone", failedStart)
	m.step("stored objects survive upgrades", storedObjectsSurvive)
	m.step("lost releases are fetched again", func(m manager) {
		harness.Long(m)
		m.must("down")
		require.NoError(m, os.RemoveAll(filepath.Dir(m.Home.Images())))
		m.Up(m)
		harness.Eventually(m, func(c *assert.CollectT) { assert.DirExists(c, m.Home.Releases()) })
		m.must("stack", "apply")
		assert.Contains(m, m.report(ipamName), "release=v1.1.4")
	})
	m.step("managers come back without the registry", managersComeBack)
	m.step("a provider is removed only when nothing needs it", removal)
	m.step("cluster-api-operator's providers are left alone", operatorIsLeftAlone)
}

func offerIsMade(m manager) {
	site := m.Write(m, "pve.yaml", proxmoxSite)
	said := m.refuses("choose with --providers keep|declared|none", "apply", "-f", site).Stderr
	assert.Contains(m, said, "--providers keep: proxmox v0.9.1, ipam-in-cluster v1.1.1")
	assert.Contains(m, said, "the contract fits, but proxmox v0.9.1 declares only cluster-api 1.11 and 1.12")
	assert.Regexp(m, `--providers declared: cluster-api v1\.12\.`, said)
	assert.False(m, m.exists(&v1.Site{ObjectMeta: metav1.ObjectMeta{Name: "pve"}}))

	planned := m.exits(3, "install proxmox v0.9.1", "plan", "-f", site, "--providers", "declared", "--exit-code")
	assert.Contains(m, planned.Stdout, "replace cluster-api "+m.builtIn()+" (built in) with upstream's own managers of v1.12.")
	cluster := m.Write(m, "cluster.yaml", `{apiVersion: slipway.dev/v1, kind: NodeImage, metadata: {name: a}, spec: {site: pve, ref: a, version: 1.35.9, os: ubuntu}}
---
{apiVersion: slipway.dev/v1, kind: ManagedCluster, metadata: {name: a}, spec: {site: pve, version: "1.35", `+harness.NoAddons+"}}")
	m.refuses("the cluster is not checked", "apply", "-f", site, "-f", cluster, "--providers", "keep")
	assert.NoDirExists(m, m.Home.Releases(), "a plan fetches nothing")
}

func offerIsTaken(m manager) {
	result := m.must("apply", "-f", "pve.yaml", "--providers", "keep")
	assert.Equal(m, "stack/default created\nsite/pve created\n", result.Stdout)
	assert.Contains(m, result.Stderr, "declares only cluster-api 1.11 and 1.12")
	assert.Equal(m, []string{"cluster-api " + m.builtIn() + " BuiltIn", "ipam-in-cluster v1.1.1 Upstream", "proxmox v0.9.1 Upstream"}, m.installed())
	assert.True(m, m.exists(crd("proxmoxclusters.infrastructure.cluster.x-k8s.io")))
	assert.Regexp(m, `/standin@sha256:[0-9a-f]{64}$`, m.stack().Status.Installed[2].Images[0])
	assert.Len(m, m.stack().Status.Components, 3)
	assert.Equal(m, "site/pve unchanged\n", m.must("apply", "-f", "pve.yaml").Stdout)
	assert.Equal(m, "Nothing would change.\n", m.must("stack", "plan", "--exit-code").Stdout)
}

func managerIsConfined(m manager) {
	said := m.report("proxmox")
	assert.Contains(m, said, "greeting=hello")
	assert.Contains(m, said, "clusters=true")
	assert.Contains(m, said, `User "system:serviceaccount:proxmox-system:manager" cannot list resource "secrets"`)
	assert.NotContains(m, said, "from-the-shell")

	status := m.must("status").Stdout
	assert.Contains(m, status, "its webhook listens on every interface")
	if strings.Contains(status, "it can read the plane's keys") {
		assert.Contains(m, said, "host=true")
		harness.Need(m, false, "the sandbox needs user namespaces: "+status)
	}
	assert.Contains(m, said, "mounted=hello host=false writable=false pid=1 ")
}

func failedDownload(m manager) {
	running := m.process(ipamName)
	m.shop.publishStandIn(m.T, ipam("v1.1.2", "v2", "v1"))
	m.exits(1, "ipam-in-cluster v1.1.2 could not be fetched: image "+m.shop.Host()+"/late:v1",
		m.applying(proxmoxPin+"ipam-in-cluster: {version: v1.1.2, image: '"+m.shop.Host()+"/late:v1'}")...)
	m.exits(1, "release not found for version v1.1.9", m.applying(proxmoxPin+"ipam-in-cluster: {version: v1.1.9}")...)
	m.exits(1, "ipam-components.yaml: no such file", m.applying(proxmoxPin+"ipam-in-cluster: {version: v1.1.9, manifest: "+m.shop.Dir+"}")...)
	assert.Equal(m, running, m.process(ipamName))
	assert.Contains(m, m.installed(), "ipam-in-cluster v1.1.1 Upstream")
}

func failedStart(m manager) {
	require.NoError(m, m.admin.Create(m.Context(), widget(ipamName, "v1", "old", "kept")))
	other := m.process("infrastructure-proxmox")
	// It would store a version that the running release has never heard of.
	m.shop.publishStandIn(m.T, ipam("v1.1.3", "v3", "v2", "v1"))
	m.exits(1, "standin: asked to crash after a write", m.applying(proxmoxPin+"ipam-in-cluster: {version: v1.1.3, variables: {MODE: write-and-crash}}")...)

	assert.Contains(m, m.installed(), "ipam-in-cluster v1.1.1 Upstream")
	assert.Contains(m, m.report(ipamName), "release=v1.1.1")
	assert.Equal(m, "rewritten", m.valueOf("old", "v2"))
	assert.Equal(m, other, m.process("infrastructure-proxmox"))
	assert.False(m, m.exists(&rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: "ipam-in-cluster-v1.1.3"}}))
}

// valueOf reads a widget of the IPAM stand-in in some version.
func (m manager) valueOf(name, version string) (value string) {
	m.Helper()
	harness.Eventually(m, func(c *assert.CollectT) {
		object := widget(ipamName, version, name, "")
		require.NoError(c, m.Client(m).Get(m.Context(), client.ObjectKeyFromObject(object), object))
		value, _, _ = unstructured.NestedString(object.Object, "spec", version)
	})
	return value
}

func storedObjectsSurvive(m manager) {
	m.shop.publishStandIn(m.T, ipam("v1.1.4", "v2"))
	m.exits(1, "Widget default/old is stored as v1, which ipam-in-cluster v1.1.4 does not have", m.applying(proxmoxPin+"ipam-in-cluster: {version: v1.1.4}")...)

	// The same command succeeds once the image is there.
	late := m.applying(proxmoxPin + "ipam-in-cluster: {version: v1.1.2, image: '" + m.shop.Host() + "/late:v1', variables: {GREETING: 'good day'}}")
	m.exits(1, "could not be fetched", late...)
	program, _ := standInProgram()
	_, pinned := m.shop.Push(m.T, "late:v1", program)
	m.must(late...)
	assert.Equal(m, pinned, m.process(ipamName).Image)
	assert.Contains(m, m.report(ipamName), "release=v1.1.2 greeting=good day")

	for range 2 {
		m.exits(1, "still leads to the image of v1.1.2", "stack", "apply", "ipam-in-cluster@v1.1.4")
	}
	releases, _ := os.ReadDir(m.Home.Releases())
	assert.Len(m, releases, 3, "one failed try is kept at most")

	m.must(m.applying(proxmoxPin + "ipam-in-cluster: {version: v1.1.4}")...)
	widgets := crd("widgets.ipam-in-cluster.example.org")
	require.True(m, m.exists(widgets))
	assert.Equal(m, []string{"v2"}, widgets.Status.StoredVersions)
	assert.Len(m, widgets.Spec.Versions, 1)
	assert.Equal(m, "rewritten", m.valueOf("old", "v2"))
	releases, _ = os.ReadDir(m.Home.Releases())
	assert.Len(m, releases, 2, "what does not run is not kept")
}

func managersComeBack(m manager) {
	m.shop.Registry.Close()
	require.NoError(m, os.RemoveAll(m.shop.Dir))
	first := m.process(ipamName).PID
	require.NoError(m, syscall.Kill(first, syscall.SIGKILL))
	harness.Eventually(m, func(c *assert.CollectT) {
		assert.Equal(c, supervisor.Running, m.process(ipamName).State)
		assert.NotEqual(c, first, m.process(ipamName).PID)
	})

	second := m.process(ipamName).PID
	m.Kill(m)
	harness.Eventually(m, func(c *assert.CollectT) { assert.False(c, harness.Alive(second), "a manager outlived its plane") })
	m.Up(m)
	assert.Equal(m, supervisor.Running, m.process(ipamName).State)
	assert.Contains(m, m.report(ipamName), "release=v1.1.4")
}

func removal(m manager) {
	require.ErrorContains(m, m.admin.Delete(m.Context(), m.stack()), "the Stack has providers installed")
	m.refuses("needs ipam-in-cluster", m.applying(proxmoxPin)...)
	m.refuses("Widget default/old exists, and nothing would serve its kind", m.applying("")...)

	require.NoError(m, m.admin.Delete(m.Context(), widget(ipamName, "v2", "old", "")))
	m.must(m.applying("")...)
	assert.Equal(m, []string{"cluster-api " + m.builtIn() + " BuiltIn"}, m.installed())
	assert.Empty(m, m.Status(m).Managers)
	assert.False(m, m.exists(crd("proxmoxclusters.infrastructure.cluster.x-k8s.io")))
	assert.False(m, m.exists(&rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: "proxmox"}}))
	left, _ := filepath.Glob(filepath.Join(filepath.Dir(m.Home.Images()), "*", "*"))
	assert.Empty(m, left)
	require.NoError(m, m.admin.Delete(m.Context(), m.stack()))
}

func operatorIsLeftAlone(m manager) {
	const group = "operator.cluster.x-k8s.io"
	for _, kind := range []string{"CoreProvider", "IPAMProvider"} {
		definition := crd(strings.ToLower(kind) + "s." + group)
		definition.Spec = apiextensionsv1.CustomResourceDefinitionSpec{
			Group: group, Scope: apiextensionsv1.NamespaceScoped, Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind, Plural: strings.ToLower(kind) + "s"},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: "v1alpha2", Served: true, Storage: true,
				Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object"}},
			}},
		}
		definition.Annotations = map[string]string{apiextensionsv1.KubeAPIApprovedAnnotation: "unapproved, for a test"}
		require.NoError(m, m.admin.Create(m.Context(), definition))
	}
	harness.Eventually(m, func(c *assert.CollectT) {
		assert.NoError(c, m.Client(m).Create(m.Context(), &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": group + "/v1alpha2", "kind": "IPAMProvider", "metadata": map[string]any{"namespace": "default", "name": "in-cluster"},
		}}))
	})
	// There is no release left to fetch.
	m.exits(0, "cluster-api-operator owns ipam-in-cluster", m.applying("ipam-in-cluster: {version: v1.1.1, manifest: "+m.shop.Dir+"}")...)
	assert.Contains(m, m.installed(), "ipam-in-cluster v1.1.1 Operator")
	assert.Empty(m, m.Status(m).Managers)
}
