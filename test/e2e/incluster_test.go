//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/apiproxy"
	"github.com/slipway-k8s/slipway/internal/incluster"
	"github.com/slipway-k8s/slipway/internal/install"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/test/harness"
)

// hosted is a local cluster, and the manager that runs in it. No provider serves that manager, so its own cluster gets no machine.
type hosted struct {
	host    cluster
	w       harness.Workload
	manager *harness.Plane
}

func TestTheManagerAsPods(t *testing.T) {
	takesLong(t)
	p := harness.NewLocalPlane(t, harness.Binary(t))
	h := hosted{host: cluster{Plane: p, admin: p.Client(t), name: "host"}}
	h.host.change(t, "apply", "-f", h.host.file(t, fmt.Sprintf("version: %s, nodeGroups: [{name: a}]", harness.NodeVersion)))
	h.w = p.Workload(t, "host")
	h.manager = p.At(h.w)

	require.True(t, t.Run("a place that does not fit is refused", h.refusals))
	require.True(t, t.Run("an image that cannot be pulled is named", h.missingImage))
	p.InstallManager(t, "host")
	require.True(t, t.Run("both replicas serve", h.bothServe))
	require.True(t, t.Run("the fewest rights are enough for a cluster", h.fewestRights))
	require.True(t, t.Run("and for the API proxy and the Magnum API", h.proxyAndMagnum))
	require.True(t, t.Run("the other replica takes over from a killed leader", h.takeOver))
	require.True(t, t.Run("lost certificates are made anew", h.lostCertificates))
	require.True(t, t.Run("a manager that is down locks nothing else", h.locksNothing))
}

func (h hosted) refusals(t *testing.T) {
	for _, at := range []*harness.Plane{h.host.Plane, h.manager} {
		_, found, err := incluster.Find(t.Context(), at.Config(t))
		require.NoError(t, err)
		assert.False(t, found)
	}
	refused := func(saying string, result harness.Result) {
		t.Helper()
		assert.Equal(t, 2, result.Code)
		assert.Contains(t, result.Stderr, saying)
	}
	refused("is an embedded plane", h.host.Run(t, "install", "--image", harness.ManagerImage, "--kubeconfig", h.host.Home.Kubeconfig()))

	crd := h.host.Dir + "/" + h.host.Write(t, "crd.yaml", `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: clusters.cluster.x-k8s.io},
  spec: {group: cluster.x-k8s.io, scope: Namespaced, names: {kind: Cluster, plural: clusters},
    versions: [{name: v1beta1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`)
	h.w.Kubectl(t, "create", "-f", crd)
	refused("has Cluster API's CRDs", h.manager.Run(t, "install", "--image", harness.ManagerImage))
	h.w.Kubectl(t, "delete", "-f", crd)
	assert.True(t, apierrors.IsNotFound(h.w.Get(t.Context(), client.ObjectKey{Name: incluster.Namespace}, &corev1.Namespace{})), "a refusal stores nothing")
}

func (h hosted) missingImage(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	err := incluster.Install(ctx, h.w.Config, incluster.Options{Image: "localhost/slipway/absent:v1"}, func(line string) {
		if strings.Contains(line, "slipway/absent:v1") {
			cancel()
		}
	})
	assert.Regexp(t, "not ready: .*ImagePull.*slipway/absent:v1", err)
}

func (h hosted) replicas(t *testing.T) []corev1.Pod {
	t.Helper()
	var pods corev1.PodList
	require.NoError(t, h.w.List(t.Context(), &pods, client.InNamespace(incluster.Namespace)))
	return slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
}

func (h hosted) bothServe(t *testing.T) {
	found, _, err := incluster.Find(t.Context(), h.w.Config)
	require.NoError(t, err)
	assert.Equal(t, incluster.Manager{Image: harness.ManagerImage, Ready: true}, found)
	replicas := h.replicas(t)
	require.Len(t, replicas, 2)
	for _, pod := range replicas {
		assert.True(t, pod.Status.ContainerStatuses[0].Ready)
		assert.Zero(t, pod.Status.ContainerStatuses[0].RestartCount)
		metrics := h.w.Kubectl(t, "get", "--raw", fmt.Sprintf("/api/v1/namespaces/%s/pods/%s:%d/proxy/metrics", pod.Namespace, pod.Name, incluster.MetricsPort))
		assert.Equal(t, pod.Name == h.w.Leader(t), strings.Contains(metrics, `leader_election_master_status{name="slipway"} 1`))
	}
	harness.Eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, h.w.Kubectl(t, "get", "providers", "-A"), "control-plane-kubeadm")
	})

	var before, after appsv1.Deployment
	key := client.ObjectKey{Namespace: incluster.Namespace, Name: incluster.Name}
	require.NoError(t, h.w.Get(t.Context(), key, &before))
	require.NoError(t, incluster.Install(t.Context(), h.w.Config, incluster.Options{Image: harness.ManagerImage}, func(line string) { t.Log(line) }))
	require.NoError(t, h.w.Get(t.Context(), key, &after))
	assert.Equal(t, before.Generation, after.Generation, "installing again changes nothing")
}

func (h hosted) guest(t *testing.T, workers int) string {
	return h.manager.Write(t, "guest.yaml", fmt.Sprintf(`{apiVersion: slipway.dev/v1, kind: Site, metadata: {name: local}, spec: {local: {}, allowedNamespaces: [team]}}
---
{apiVersion: slipway.dev/v1, kind: NodeImage, metadata: {name: a}, spec: {site: local, ref: a, version: %s, os: debian}}
---
{apiVersion: slipway.dev/v1, kind: ManagedCluster, metadata: {namespace: team, name: guest},
  spec: {site: local, version: %[1]s, nodeGroups: [{name: a, replicas: %d}, {name: b, autoscale: {min: 0, max: 2}}]}}`, harness.NodeVersion, workers))
}

func (h hosted) awaitWorkers(t *testing.T, count int32) {
	t.Helper()
	admin := h.manager.Client(t)
	harness.Eventually(t, func(c *assert.CollectT) {
		var group clusterv1.MachineDeployment
		require.NoError(c, admin.Get(t.Context(), client.ObjectKey{Namespace: "team", Name: names.Group("guest", "a")}, &group))
		assert.Equal(c, count, ptr.Deref(group.Spec.Replicas, 0))
		assert.Equal(c, group.Generation, group.Status.ObservedGeneration, "the built-in Cluster API has seen it")
	})
}

func (h hosted) fewestRights(t *testing.T) {
	h.manager.Must(t, "install", "--image", harness.ManagerImage, "--install-providers=false", "--wait")
	assert.True(t, apierrors.IsNotFound(h.w.Get(t.Context(), client.ObjectKey{Name: "slipway:provider-installer"}, &rbacv1.ClusterRoleBinding{})))

	h.w.Kubectl(t, "create", "namespace", "team")
	assert.Contains(t, h.manager.Must(t, "apply", "-f", h.guest(t, 1)).Stderr, "the host is not checked")
	h.awaitWorkers(t, 1)
	// With the provider's word for the network, Cluster API goes as far as the first machine's bootstrap data.
	h.w.Kubectl(t, "patch", "localcluster", "guest", "-n", "team", "--type=merge", "-p", `{"spec": {"controlPlaneEndpoint": {"host": "127.0.0.1", "port": 1}}}`)
	h.w.Kubectl(t, "patch", "localcluster", "guest", "-n", "team", "--type=merge", "--subresource=status", "-p", `{"status": {"initialization": {"provisioned": true}}}`)
	harness.Eventually(t, func(c *assert.CollectT) {
		assert.NotEmpty(c, h.w.Kubectl(t, "get", "machines", "-n", "team", "-o", "jsonpath={.items[*].spec.bootstrap.dataSecretName}"))
		assert.Contains(c, h.w.Kubectl(t, "get", "roles", "-n", "team"), "slipway:autoscaler-")
	})
	tenant := h.manager.Write(t, "tenant.kubeconfig", h.manager.Must(t, "kubeconfig", "--manager", "-n", "team", "--role", "editor").Stdout)
	assert.Contains(t, h.host.Must(t, "get", "--kubeconfig", tenant).Stdout, "guest")

	result := h.manager.Run(t, "stack", "apply", "ipam-in-cluster", "--yes")
	assert.Contains(t, result.Stderr, "this manager may not install providers")
	assert.NotContains(t, h.w.ManagerLog(t), "forbidden")
}

// proxyAndMagnum goes as far as it can without a cloud.
func (h hosted) proxyAndMagnum(t *testing.T) {
	login := h.manager.Write(t, "agent.kubeconfig", h.manager.Must(t, "api-proxy", "login").Stdout)
	ports, err := plane.FreePorts(t.Context(), 1)
	require.NoError(t, err)
	agent := h.host.Command("api-proxy", "--kubeconfig", login, "--name", "one", "--listen", fmt.Sprint("127.0.0.1:", ports[0]), "--namespaces", t.TempDir())
	require.NoError(t, agent.Start())
	defer func() { assert.NoError(t, errors.Join(agent.Process.Signal(syscall.SIGTERM), agent.Wait())) }()
	harness.Eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, h.w.Kubectl(t, "get", "leases", "-n", apiproxy.Namespace, "--as", "system:serviceaccount:slipway-system:slipway"), "one")
	})
	h.w.Kubectl(t, "patch", "configmap", "routes", "-n", apiproxy.Namespace, "-p", "{}", "--as", "system:serviceaccount:slipway-system:slipway")

	h.w.Kubectl(t, "create", "secret", "generic", "cloud", "-n", incluster.Namespace, "--from-literal", "project=p1", "--from-literal",
		`clouds.yaml=clouds: {a: {auth: {auth_url: "https://127.0.0.1:1/v3", application_credential_id: a, application_credential_secret: b}}}`)
	file := h.manager.Dir + "/" + h.manager.Write(t, "cloud.yaml", `{apiVersion: slipway.dev/v1, kind: Site, metadata: {name: cloud},
  spec: {credentials: cloud, openstack: {authURL: "https://127.0.0.1:1/v3", region: one, externalNetwork: public}, magnum: {publicURL: "https://cloud.example"}}}`)
	h.w.Kubectl(t, "create", "-f", file)
	pods := kubernetes.NewForConfigOrDie(h.w.Config).CoreV1().Pods(incluster.Namespace)
	for _, pod := range h.replicas(t) {
		harness.Eventually(t, func(c *assert.CollectT) {
			_, err := pods.ProxyGet("http", pod.Name, "9511", "healthcheck", nil).DoRaw(t.Context())
			assert.NoError(c, err)
		})
	}
	h.w.Kubectl(t, "delete", "-f", file)
}

// killLeader gives the leader no chance to hand over, and returns its name. The ID is the host cluster's.
func (h hosted) killLeader(t *testing.T, id string) string {
	t.Helper()
	replicas, name := h.replicas(t), h.w.Leader(t)
	leader := replicas[slices.IndexFunc(replicas, func(pod corev1.Pod) bool { return pod.Name == name })]
	container := strings.TrimPrefix(leader.Status.ContainerStatuses[0].ContainerID, "containerd://")
	inMachine(t, id, leader.Spec.NodeName, "ctr", "-n", "k8s.io", "tasks", "kill", "--signal", "SIGKILL", container)
	require.NoError(t, h.w.Delete(t.Context(), &leader, client.GracePeriodSeconds(1)))
	return name
}

func (h hosted) takeOver(t *testing.T) {
	replicas := h.replicas(t)
	// No third pod may stand for the lease.
	h.w.Kubectl(t, "cordon", "-l", corev1.LabelOSStable)
	leader := h.killLeader(t, clusterID(t, h.host.Plane, "host"))
	killed, other := time.Now(), replicas[slices.IndexFunc(replicas, func(pod corev1.Pod) bool { return pod.Name != leader })]
	harness.Eventually(t, func(c *assert.CollectT) { assert.Equal(c, other.Name, h.w.Leader(t)) })
	t.Logf("the other replica led after %s", time.Since(killed).Round(time.Second))

	h.manager.Must(t, "apply", "-f", h.guest(t, 2))
	h.awaitWorkers(t, 2)
	h.w.Kubectl(t, "uncordon", "-l", corev1.LabelOSStable)
	h.manager.Must(t, "install", "--image", harness.ManagerImage, "--wait")
}

func (h hosted) lostCertificates(t *testing.T) {
	trusted := func() string {
		return h.w.Kubectl(t, "get", "validatingwebhookconfiguration", "slipway", "-o", "jsonpath={.webhooks[0].clientConfig.caBundle}")
	}
	before := trusted()
	h.w.Kubectl(t, "delete", "secret", "-n", incluster.Namespace, "slipway.webhook", "slipway.webhook-authority")
	harness.Eventually(t, func(c *assert.CollectT) {
		require.NotEqual(c, before, trusted())
		result := h.manager.Run(t, "plan", "-f", h.guest(t, 3))
		assert.Zero(c, result.Code, result.Stderr)
	})
}

func (h hosted) locksNothing(t *testing.T) {
	team := &corev1.Namespace{}
	require.NoError(t, h.w.Get(t.Context(), client.ObjectKey{Name: "team"}, team))
	require.Contains(t, team.Labels, install.TenantLabel)
	h.w.Kubectl(t, "scale", "-n", incluster.Namespace, "deployment/slipway", "--replicas=0")
	harness.Eventually(t, func(c *assert.CollectT) {
		assert.Empty(c, h.w.Kubectl(t, "get", "pods", "-n", incluster.Namespace, "-o", "name"))
	})

	h.w.Kubectl(t, "create", "namespace", "other")
	h.w.Kubectl(t, "create", "secret", "generic", "a", "-n", "other")
	h.w.Kubectl(t, "delete", "namespace", "other", "--timeout", harness.Patience.String())
	runHello(t, h.w)
	require.ErrorContains(t, h.w.Delete(t.Context(), team, client.DryRunAll), "tenants.slipway.dev", "it would take its clusters' machines along")

	h.manager.Must(t, "install", "--image", harness.ManagerImage, "--wait")
	h.manager.Must(t, "delete", "guest", "-n", "team", "--yes", "--timeout", harness.Patience.String())
	err := h.manager.Client(t).Get(t.Context(), client.ObjectKey{Namespace: "team", Name: "guest"}, &v1.ManagedCluster{})
	assert.True(t, apierrors.IsNotFound(err), err)
	harness.Eventually(t, func(c *assert.CollectT) {
		require.NoError(c, h.w.Get(t.Context(), client.ObjectKey{Name: "team"}, team))
		assert.False(c, metav1.HasLabel(team.ObjectMeta, install.TenantLabel))
	})
	assert.NotContains(t, h.w.ManagerLog(t), "forbidden")
}
