//go:build linux

package plane

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	localv1 "github.com/slipway-k8s/slipway/api/local/v1alpha1"
	simv1 "github.com/slipway-k8s/slipway/api/simulator/v1alpha1"
	"github.com/slipway-k8s/slipway/internal/simulator/workload"
	"github.com/slipway-k8s/slipway/test/harness"
)

// simulation is a simulated plane and its one cluster, demo.
type simulation struct {
	*harness.Plane
	admin client.Client
}

func newSimulation(t *testing.T) simulation {
	p := harness.NewSimulatedPlane(t)
	return simulation{p, p.Client(t)}
}

func (s simulation) file(t *testing.T, version string, controlPlane, workers int) string {
	return s.Write(t, "demo.yaml", fmt.Sprintf(`apiVersion: slipway.dev/v1
kind: ManagedCluster
metadata: {name: demo}
spec: {site: local, version: %s, controlPlane: {replicas: %d}, nodeGroups: [{name: default, replicas: %d}]}
`, version, controlPlane, workers))
}

// machines lists those whose names have a prefix, oldest first.
func (s simulation) machines(t *testing.T, prefix string) []clusterv1.Machine {
	var list clusterv1.MachineList
	assert.NoError(t, s.admin.List(t.Context(), &list)) //nolint:testifylint // Eventually calls this from another goroutine.
	slices.SortFunc(list.Items, func(a, b clusterv1.Machine) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	return slices.DeleteFunc(list.Items, func(machine clusterv1.Machine) bool { return !strings.HasPrefix(machine.Name, prefix) })
}

func (s simulation) api(t *testing.T) *kubernetes.Clientset {
	var secret corev1.Secret
	require.NoError(t, s.admin.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: "demo-kubeconfig"}, &secret))
	config, err := clientcmd.RESTConfigFromKubeConfig(secret.Data["value"])
	require.NoError(t, err)
	config.QPS = -1
	return kubernetes.NewForConfigOrDie(config)
}

// settle waits for ready machines of a version, which the nodes, static pods and etcd's members match exactly.
func (s simulation) settle(t *testing.T, version string, controlPlane, workers int) {
	t.Helper()
	harness.Eventually(t, func(c *assert.CollectT) {
		require.Len(c, s.machines(t, "demo-cp-"), controlPlane)
		require.Len(c, s.machines(t, "demo-default-"), workers)
		for _, machine := range s.machines(t, "") {
			require.True(c, conditions.IsTrue(&machine, clusterv1.MachineReadyCondition), machine.Name)
			require.NotNil(c, machine.Status.NodeInfo)
			require.Equal(c, "v"+version, machine.Status.NodeInfo.KubeletVersion)
		}
		var planes controlplanev1.KubeadmControlPlaneList
		require.NoError(c, s.admin.List(t.Context(), &planes))
		require.True(c, conditions.IsTrue(&planes.Items[0], controlplanev1.KubeadmControlPlaneEtcdClusterHealthyCondition))
	})
	cluster := s.api(t).CoreV1()
	harness.Eventually(t, func(c *assert.CollectT) {
		nodes, err := cluster.Nodes().List(t.Context(), metav1.ListOptions{})
		require.NoError(c, err)
		pods, err := cluster.Pods("").List(t.Context(), metav1.ListOptions{})
		require.NoError(c, err)
		assert.Len(c, nodes.Items, controlPlane+workers)
		assert.Len(c, pods.Items, 4*controlPlane)
	})
}

// applyRendered gives a cluster to Cluster API alone.
func (s simulation) applyRendered(t *testing.T, version string, controlPlane, workers int) {
	rendered := s.Must(t, "render", "-f", "site.yaml", "-f", s.file(t, version, controlPlane, workers), "-o", "json")
	for _, object := range harness.Decode[unstructured.UnstructuredList](t, rendered).Items {
		require.NoError(t, s.admin.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(&object), client.FieldOwner("test"), client.ForceOwnership))
	}
}

// crash kills the plane, and starts it again without --simulate.
func (s simulation) crash(t *testing.T) {
	s.Kill(t)
	assert.Contains(t, s.Must(t, "up", "--detach").Stderr, "It is simulated")
}

func (s simulation) awaitCondition(t *testing.T, machine, condition, saying string) {
	t.Helper()
	harness.Eventually(t, func(c *assert.CollectT) {
		found := s.machines(t, machine)
		require.Len(c, found, 1)
		assert.Contains(c, conditions.GetMessage(&found[0], condition), saying)
	})
}

func TestASimulatedClusterLivesThroughCrashes(t *testing.T) {
	t.Parallel()
	s := newSimulation(t)
	assert.True(t, s.Status(t).Simulated)
	assert.Contains(t, s.Must(t, "status").Stdout, "simulated")

	assert.Contains(t, s.Must(t, "apply", "-f", s.file(t, "1.34.3", 3, 2)).Stderr, "not checked")
	harness.Eventually(t, func(c *assert.CollectT) { assert.Greater(c, len(s.machines(t, "")), 1) })
	before := s.api(t)
	s.crash(t)
	s.settle(t, "1.34.3", 3, 2)
	assert.Regexp(t, `(?s)1\.33\.4 [^\n]* declared +-\n.*1\.34\.3 [^\n]* declared +default/demo\n`, s.Must(t, "image", "list").Stdout)
	_, err := before.ServerVersion()
	require.NoError(t, err, "the endpoint and the credentials are the same")
	harness.Eventually(t, func(c *assert.CollectT) {
		for _, machine := range s.machines(t, "demo-cp-") {
			assert.WithinDuration(c, time.Now().AddDate(0, 0, 365), machine.Status.CertificatesExpiryDate.Time, 2*time.Hour)
		}
	})

	addresses := listeners(t, s.PIDs(t))
	assert.Len(t, addresses, 5, "the plane's four ports and the cluster's")
	for _, address := range addresses {
		assert.True(t, strings.HasPrefix(address, "0100007F:"), address)
	}

	s.Must(t, "apply", "--yes", "-f", s.file(t, "1.34.3", 1, 3))
	s.settle(t, "1.34.3", 1, 3)

	s.Must(t, "fault", "add", "deprecated-api", "demo")
	require.NoError(t, s.admin.Delete(t.Context(), object(t, clusterYAML("demo", ""))))
	harness.Eventually(t, func(c *assert.CollectT) { assert.Less(c, len(s.machines(t, "")), 4) })
	s.crash(t)
	require.NoError(t, simv1.AddToScheme(s.admin.Scheme()))
	harness.Eventually(t, func(c *assert.CollectT) {
		for _, list := range []client.ObjectList{&clusterv1.ClusterList{}, &localv1.LocalClusterList{}, &localv1.LocalMachineList{}, &simv1.FaultSetList{}} {
			require.NoError(c, s.admin.List(t.Context(), list))
			assert.Zero(c, meta.LenList(list), "%T", list)
		}
	})
	assert.Len(t, listeners(t, s.PIDs(t)), 4)
	s.Must(t, "down")
	assert.True(t, s.Status(t).Simulated)
	fleet, err := workload.Open(s.Home.SimulatorData())
	require.NoError(t, err)
	defer fleet.Close()
	assert.Empty(t, fleet.Clusters())
}

func TestClusterAPIUpgradesAndHealsASimulatedCluster(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	s := newSimulation(t)
	s.applyRendered(t, "1.33.4", 3, 1)
	s.settle(t, "1.33.4", 3, 1)

	s.applyRendered(t, "1.34.3", 3, 1)
	harness.Eventually(t, func(c *assert.CollectT) {
		assert.True(c, slices.ContainsFunc(s.machines(t, ""), func(machine clusterv1.Machine) bool { return machine.DeletionTimestamp != nil }))
	})
	s.crash(t)
	s.settle(t, "1.34.3", 3, 1)
	harness.Eventually(t, func(c *assert.CollectT) {
		proxy, err := s.api(t).AppsV1().DaemonSets("kube-system").Get(t.Context(), "kube-proxy", metav1.GetOptions{})
		require.NoError(c, err)
		assert.Equal(c, "registry.k8s.io/kube-proxy:v1.34.3", proxy.Spec.Template.Spec.Containers[0].Image)
	})
	config, err := s.api(t).CoreV1().ConfigMaps("kube-system").Get(t.Context(), "kubeadm-config", metav1.GetOptions{})
	require.NoError(t, err)
	assert.Contains(t, config.Data["ClusterConfiguration"], "kubernetesVersion: v1.34.3")

	dead := s.machines(t, "demo-cp-")[0].Name
	s.Must(t, "fault", "add", "dead-node", "demo", "--machine", dead)
	s.awaitCondition(t, dead, controlplanev1.KubeadmControlPlaneMachineEtcdPodHealthyCondition, "is unreachable")
	require.NoError(t, s.admin.Create(t.Context(), object(t, `apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata: {name: demo, namespace: default}
spec:
  clusterName: demo
  selector: {matchLabels: {cluster.x-k8s.io/cluster-name: demo}}
  checks: {unhealthyNodeConditions: [{type: Ready, status: Unknown, timeoutSeconds: 0}]}
`)))
	harness.Eventually(t, func(c *assert.CollectT) { assert.Empty(c, s.machines(t, dead)) })
	s.settle(t, "1.34.3", 3, 1)
	assert.JSONEq(t, "[]", s.Must(t, "fault", "list", "demo", "-o", "json").Stdout, "a fault goes with its machine")
}

func TestFaults(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	s := newSimulation(t)
	fault := func(t *testing.T, line string) { s.Must(t, strings.Fields("fault "+line)...) }
	const booting = "the machine is still booting"

	fault(t, "add never-boots demo --group default")
	s.Must(t, "apply", "-f", s.file(t, "1.34.3", 1, 1))
	s.awaitCondition(t, "demo-default-", clusterv1.MachineInfrastructureReadyCondition, booting)
	api, hung := s.api(t), s.machines(t, "demo-default-")[0]
	var worker string

	t.Run("a machine that never booted stays so, and its successor has the wrong kubelet", func(t *testing.T) {
		fault(t, "clear demo never-boots")
		fault(t, "add wrong-kubelet demo --kubelet v1.33.0")
		_, err := api.CoreV1().Nodes().Get(t.Context(), hung.Name, metav1.GetOptions{})
		require.True(t, apierrors.IsNotFound(err), "got %v", err)
		require.NoError(t, s.admin.Delete(t.Context(), &hung))
		harness.Eventually(t, func(c *assert.CollectT) {
			workers := s.machines(t, "demo-default-")
			require.Len(c, workers, 1)
			require.NotNil(c, workers[0].Status.NodeInfo)
			assert.Equal(c, "v1.33.0", workers[0].Status.NodeInfo.KubeletVersion)
			worker = workers[0].Name
		})
		fault(t, "clear demo")
	})

	t.Run("mistakes are refused", func(t *testing.T) {
		for line, saying := range map[string]string{
			"add never-boot demo":                   `write "never-boots"`,
			"add never-boots demo --group defaults": `write "default"`,
			"add never-boots demo --machine m":      "leave out --machine",
			"add never-boots Demo":                  "not a cluster's name",
			"add dead-node demo":                    "needs --machine",
			"add dead-node demo --machine m":        worker,
			"add wrong-kubelet demo --kubelet 1.33": "exact version",
			"add unreachable demo --group default":  "leave out --group",
			"add unreachable demo --kubelet 1.33.0": "leave out --kubelet",
			"add unreachable dmeo":                  `write "demo"`,
			"list dmeo":                             `write "demo"`,
			"clear demo everything":                 "not a kind of fault",
		} {
			result := s.Run(t, strings.Fields("fault "+line)...)
			assert.Equal(t, 2, result.Code, line)
			assert.Contains(t, result.Stderr, saying, line)
		}
		assert.JSONEq(t, "[]", s.Must(t, "fault", "list", "demo", "-o", "json").Stdout)
	})

	t.Run("unreachable and deprecated-api, which outlast a crash", func(t *testing.T) {
		metrics := func() (string, error) {
			data, err := api.RESTClient().Get().AbsPath("/metrics").DoRaw(t.Context())
			return string(data), err
		}
		fault(t, "add deprecated-api demo")
		fault(t, "add unreachable demo")
		_, err := metrics()
		require.ErrorIs(t, err, syscall.ECONNREFUSED)
		s.crash(t)
		assert.JSONEq(t, `[{"kind": "deprecated-api"}, {"kind": "unreachable"}]`, s.Must(t, "fault", "list", "demo", "-o", "json").Stdout)
		fault(t, "clear demo unreachable")
		text, err := metrics()
		require.NoError(t, err)
		assert.Regexp(t, `apiserver_requested_deprecated_apis\{.*removed_release="1.35"`, text)
	})

	t.Run("dead-node", func(t *testing.T) {
		fault(t, "add dead-node demo --machine "+worker)
		s.awaitCondition(t, worker, clusterv1.MachineNodeReadyCondition, "Kubelet stopped posting node status")
		fault(t, "clear demo")
		harness.Eventually(t, func(c *assert.CollectT) {
			assert.True(c, conditions.IsTrue(&s.machines(t, worker)[0], clusterv1.MachineReadyCondition))
		})
	})

	t.Run("blocked-drain", func(t *testing.T) {
		fault(t, "add blocked-drain demo --machine "+worker)
		require.NoError(t, s.admin.Delete(t.Context(), &s.machines(t, worker)[0]))
		s.awaitCondition(t, worker, clusterv1.MachineDeletingCondition, fmt.Sprintf("Pod default/blocks-%[1]s: cannot evict pod as it would "+
			"violate the pod's disruption budget. The disruption budget blocks-%[1]s needs 1 healthy pods and has 1 currently", worker))
		fault(t, "clear demo")
		s.settle(t, "1.34.3", 1, 1)
	})
}

func TestARealPlaneStaysReal(t *testing.T) {
	t.Parallel()
	p := harness.NewUnprivilegedPlane(t).Up(t)
	refuses := func(args ...string) {
		result := p.Run(t, args...)
		assert.Equal(t, 2, result.Code, args)
		assert.Contains(t, result.Stderr, "set SLIPWAY_HOME to another folder", args)
	}
	refuses("fault", "add", "never-boots", "demo")
	refuses("up", "--detach", "--simulate")
	p.Must(t, "down")
	refuses("up", "--detach", "--simulate")
	assert.False(t, p.Status(t).Simulated)
	assert.NoFileExists(t, p.Home.SimulatorData())
}
