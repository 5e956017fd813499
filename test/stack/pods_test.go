//go:build e2e

package stack

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/egress"
	"github.com/slipway-k8s/slipway/internal/incluster"
	"github.com/slipway-k8s/slipway/internal/incluster/pods"
	"github.com/slipway-k8s/slipway/test/harness"
	"github.com/slipway-k8s/slipway/test/releases"
)

// The mirror is at the host's address in the cluster's own network.
const podsRange, podsMirror = "10.214.9.0/24", "10.214.9.2"

// inPods is a manager in a real cluster, which gets all that it runs from a mirror.
type inPods struct {
	manager
	w harness.Workload
}

func TestProvidersAsDeployments(t *testing.T) {
	harness.Long(t)
	h := startInPods(t)
	step := func(name string, test func(inPods)) { h.step(name, func(m manager) { test(inPods{m, h.w}) }) }
	step("a provider is installed", inPods.installs)
	step("a failed start is undone", inPods.undoes)
	step("an upgrade keeps what is stored", inPods.upgrades)
	step("an attendant runs under its own account", inPods.attends)
	step("a provider is removed", inPods.removes)
	step("someone else's provider is adopted", inPods.adopts)
	step("upstream's Cluster API stands in the built-in one's place", inPods.swapsClusterAPI)
	assert.NotContains(t, h.w.ManagerLog(t), "forbidden")
}

func startInPods(t *testing.T) inPods {
	p := harness.NewLocalPlane(t, harness.Binary(t))
	shop := newShop(t, p)
	shop.AsOverrides(t)
	// The Site's mirror only makes containerd read that folder: the real one can listen once the network is there.
	p.Must(t, "apply", "--wait", "-f", p.Write(t, "host.yaml", fmt.Sprintf(`
{apiVersion: slipway.dev/v1, kind: Site, metadata: {name: local}, spec: {local: {cidr: %s}, registry: {mirror: %q, plainHTTP: true}}}
---
{apiVersion: slipway.dev/v1, kind: ManagedCluster, metadata: {name: host}, spec: {site: local, version: %s, nodeGroups: [{name: a}],
  files: [{path: "/etc/containerd/certs.d/%s/hosts.toml", content: '[host."http://%[4]s"]'}]}}`, podsRange, shop.Host(), harness.NodeVersion, podsMirror)))
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", podsMirror+":80")
	require.NoError(t, err)
	server := httptest.NewUnstartedServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	require.NoError(t, server.Listener.Close())
	server.Listener = listener
	server.Start()
	t.Cleanup(server.Close)

	w := p.Workload(t, "host")
	w.ShowManagerOnFailure(t)
	at := p.At(w)
	image := strings.TrimSpace(p.Must(t, "install", "image", podsMirror+"/slipway:test", "--insecure", podsMirror).Stdout)
	rendered := p.Write(t, "slipway.yaml", p.Must(t, "install", "--image", image, "--render").Stdout)
	w.Kubectl(t, "apply", "-f", filepath.Join(p.Dir, rendered))
	w.Kubectl(t, "rollout", "status", "-n", incluster.Namespace, "deployment/slipway", "--timeout", harness.Patience.String())
	require.NoError(t, incluster.Await(t.Context(), w.Config, func(line string) { t.Log(line) }))
	at.Must(t, "apply", "-f", p.Write(t, "site.yaml", fmt.Sprintf(
		"{apiVersion: slipway.dev/v1, kind: Site, metadata: {name: local}, spec: {local: {}, registry: {mirror: %q, plainHTTP: true}}}", podsMirror)))
	return inPods{manager{T: t, Plane: at, shop: shop, admin: at.Client(t)}, w}
}

// mirrored is applying, after the mirror has got what the Stack needs.
func (h inPods) mirrored(components string) []string {
	h.Helper()
	args := h.applying(components, "--yes")
	h.must("mirror", "push", "-f", "site.yaml", "-f", "stack.yaml", "--insecure", h.shop.Host())
	return args
}

func (h inPods) publish(version string, apis ...string) {
	release := ipam(version, apis...)
	release.InPod = true
	h.shop.publishStandIn(h.T, release)
}

func (h inPods) inventory() []string {
	h.Helper()
	return strings.Fields(h.w.Kubectl(h, "get", "providers", "-A", "-o", "jsonpath={range .items[*]}{.metadata.namespace}/{.metadata.name}@{.version} {end}"))
}

func (h inPods) builtInEntries() []string {
	version := "@" + h.builtIn()
	return []string{"slipway-system/cluster-api" + version, "slipway-system/bootstrap-kubeadm" + version, "slipway-system/control-plane-kubeadm" + version}
}

func (h inPods) installs() {
	h.publish("v1.1.1", "v1", "v2")
	h.must(h.mirrored("ipam-in-cluster: {version: v1.1.1}")...)
	said := h.report(ipamName)
	assert.Contains(h, said, "release=v1.1.1 greeting=hello mounted=hello host=false")
	assert.Contains(h, said, `User "system:serviceaccount:ipam-in-cluster-system:manager" cannot list resource "secrets"`)
	assert.Regexp(h, "^"+podsMirror+`/.*@sha256:`, h.stack().Status.Installed[1].Images[0])
	assert.ElementsMatch(h, append(h.builtInEntries(), "ipam-in-cluster-system/ipam-in-cluster@v1.1.1"), h.inventory())
	require.NoError(h, h.Client(h).Create(h.Context(), widget(ipamName, "v1", "old", "kept")))

	result := h.exits(2, "the manager runs ipam-in-cluster", "install", "--image", harness.ManagerImage, "--install-providers=false")
	assert.Contains(h, result.Stderr, "nothing was changed")
}

func (h inPods) undoes() {
	h.publish("v1.1.2", "v2", "v1")
	h.exits(1, "standin: asked to crash", h.mirrored("ipam-in-cluster: {version: v1.1.2, variables: {MODE: crash}}")...)
	assert.Contains(h, h.report(ipamName), "release=v1.1.1")
	assert.Contains(h, h.inventory(), "ipam-in-cluster-system/ipam-in-cluster@v1.1.1")
}

func (h inPods) upgrades() {
	h.must(h.applying("ipam-in-cluster: {version: v1.1.2}", "--yes")...)
	assert.Contains(h, h.report(ipamName), "release=v1.1.2")
	assert.Contains(h, h.inventory(), "ipam-in-cluster-system/ipam-in-cluster@v1.1.2")
	old := widget(ipamName, "v2", "old", "")
	require.True(h, h.exists(old))
	assert.Equal(h, map[string]any{"v2": "kept"}, old.Object["spec"])
}

// attends asks a runner with the manager's rights, since only a cluster with machines would get an autoscaler.
func (h inPods) attends() {
	config := rest.CopyConfig(h.w.Config)
	config.Impersonate.UserName = "system:serviceaccount:slipway-system:slipway"
	c, err := pods.NewClient(config)
	require.NoError(h, err)
	runner, cluster := &pods.Runner{Client: c, Server: h.w.Config.Host}, types.NamespacedName{Namespace: "default", Name: "tide"}
	attendant := component.Attendant{
		Cluster: cluster, Name: "autoscaler-abc", Component: "autoscaler", Namespace: incluster.Namespace, ServiceAccount: "autoscaler-abc.tide",
		Image: component.Image{Ref: h.shop.standIn, Program: "/manager", Egress: egress.Settings{Mirror: podsMirror}}, Kubeconfig: []byte("{}"), HealthPath: "/",
		Args: func(manager, _, address string) []string {
			return []string{"--attend=" + manager, "--health-probe-bind-address=" + address}
		},
	}
	harness.Eventually(h, func(c *assert.CollectT) {
		process, err := runner.Attend(h.Context(), attendant)
		require.NoError(c, err)
		assert.Positive(c, process.Uptime, process.Cause)
	})
	assert.Contains(h, h.w.Kubectl(h, "logs", "-n", incluster.Namespace, "deployment/autoscaler-abc"), "I am system:serviceaccount:slipway-system:autoscaler-abc.tide")
	attended, err := runner.Attended()
	require.NoError(h, err)
	assert.Equal(h, []types.NamespacedName{cluster}, attended)

	require.NoError(h, runner.Dismiss(cluster))
	assert.NotContains(h, h.w.Kubectl(h, "get", "deployments,secrets,serviceaccounts", "-n", incluster.Namespace), "autoscaler-abc")
}

func (h inPods) removes() {
	require.NoError(h, h.admin.Delete(h.Context(), widget(ipamName, "v2", "old", "")))
	h.must(h.applying("", "--yes")...)
	left := func(what ...string) string {
		return h.w.Kubectl(h, append([]string{"get", "-n", "ipam-in-cluster-system", "-o", "name"}, what...)...)
	}
	assert.Empty(h, left("deployments,services,secrets"))
	assert.Empty(h, left("pods", "--field-selector", "status.phase!=Succeeded,status.phase!=Failed"))
	// The kubelet removes an ended pod in its own time.
	harness.Eventually(h, func(c *assert.CollectT) { assert.Empty(c, left("pods")) })
	assert.False(h, h.exists(crd("widgets.ipam-in-cluster.example.org")))
	assert.ElementsMatch(h, h.builtInEntries(), h.inventory())
	assert.NotContains(h, h.w.Kubectl(h, "get", "secrets,clusterroles,clusterrolebindings", "-n", incluster.Namespace), "slipway.release-")
}

func (h inPods) adopts() {
	entry := filepath.Join(h.Dir, h.Write(h, "entry.yaml", `{apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3, kind: Provider,
  metadata: {namespace: default, name: ipam-in-cluster}, providerName: in-cluster, type: IPAMProvider, version: v1.1.1}`))
	h.w.Kubectl(h, "create", "-f", entry)
	harness.Eventually(h, func(c *assert.CollectT) { assert.Contains(c, h.installed(), "ipam-in-cluster v1.1.1 Adopted") })
	h.refuses("has ipam-in-cluster v1.1.1 already", h.applying("ipam-in-cluster: {version: v1.1.2}", "--yes")...)
	h.must(h.applying("ipam-in-cluster: {version: v1.1.1}", "--yes")...)
	assert.False(h, h.exists(&appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "ipam-in-cluster-system", Name: "manager"}}))

	h.must(h.applying("", "--yes")...)
	h.w.Kubectl(h, "delete", "-f", entry)
	harness.Eventually(h, func(c *assert.CollectT) { assert.Len(c, h.installed(), 1) })
}

func (h inPods) swapsClusterAPI() {
	module := releases.Pinned(h.T, "", "sigs.k8s.io/cluster-api")
	h.publishClusterAPIOf(module, "/core")
	h.must(h.mirrored(fmt.Sprintf("cluster-api: {version: %s, image: '%s/upstream/'}", module.Version, h.shop.Host()))...)
	assert.Equal(h, []string{"cluster-api " + module.Version + " Upstream"}, h.installed())
	assert.ElementsMatch(h, []string{
		"capi-system/cluster-api@" + module.Version, "capi-kubeadm-bootstrap-system/bootstrap-kubeadm@" + module.Version,
		"capi-kubeadm-control-plane-system/control-plane-kubeadm@" + module.Version,
	}, h.inventory())

	h.must("apply", "-f", h.clusterFile("demo", harness.NodeVersion, 1), "-f", h.Write(h, "image.yaml",
		"{apiVersion: slipway.dev/v1, kind: NodeImage, metadata: {name: a}, spec: {site: local, ref: a, os: debian, version: "+harness.NodeVersion+"}}"))
	h.awaitMachineSet()
	const work = `MachineSet="default/demo`
	assert.Contains(h, h.w.Kubectl(h, "logs", "-n", "capi-system", "deployment/capi-controller-manager"), work)
	assert.NotContains(h, h.w.ManagerLog(h), work, "the built-in one is off")

	h.exits(1, "no backup could be made first", h.applying("", "--yes")...)
	h.Setenv("AWS_ACCESS_KEY_ID", harness.S3AccessKey)
	h.Setenv("AWS_SECRET_ACCESS_KEY", harness.S3SecretKey)
	h.must("backup", "schedule", "hourly", "s3://backups", "-r", h.NewBackupKey(h), "--s3-url", "http://"+harness.StartMinIO(h, podsMirror))
	h.must(h.applying("", "--yes")...)
	assert.ElementsMatch(h, h.builtInEntries(), h.inventory())
	harness.Eventually(h, func(c *assert.CollectT) {
		assert.Contains(c, h.w.ManagerLog(h), work, "the built-in one has taken over")
	})
	var replicas corev1.PodList
	require.NoError(h, h.w.List(h.Context(), &replicas, client.InNamespace(incluster.Namespace), client.HasLabels{"app.kubernetes.io/name"}))
	for _, pod := range replicas.Items {
		assert.Zero(h, pod.Status.ContainerStatuses[0].RestartCount, "the kubelet sees no crash")
	}
}

// awaitMachineSet stops there, since no provider makes this manager's machines.
func (h inPods) awaitMachineSet() {
	h.Helper()
	admin := h.Client(h)
	harness.Eventually(h, func(c *assert.CollectT) {
		var sets clusterv1.MachineSetList
		require.NoError(c, admin.List(h.Context(), &sets, client.MatchingLabels{v1.LabelNodeGroup: "a"}))
		assert.Len(c, sets.Items, 1)
	})
}
