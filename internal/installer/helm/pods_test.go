package helm

import (
	"fmt"
	"net/url"
	"slices"
	"testing"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/http/httpproxy"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/installer"
)

const plainPod = "{containers: [{name: main, image: shop}]}"

func workload(kind, pod string) string {
	return fmt.Sprintf("---\napiVersion: apps/v1\nkind: %s\nmetadata: {name: main}\nspec: {replicas: 3, template: {metadata: {annotations: null}, spec: %s}}\n", kind, pod)
}

// adapted returns a job's one workload, of whichever kind.
func adapted(t *testing.T, job installer.Job) (spec appsv1.DeploymentSpec) {
	t.Helper()
	all := rendered(t, job)
	require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(all[len(all)-1].Object["spec"].(fields), &spec))
	return spec
}

func TestEveryImageOfEveryKindGoesThroughTheMirror(t *testing.T) {
	t.Parallel()
	const pod = "{initContainers: [{image: a}], containers: [{image: quay.io/b, newField: kept}, {name: unset}], volumes: [{image: {reference: c/d}}]}"
	const want = "{initContainers: [{image: m.example/docker.io/library/a}], containers: [{image: m.example/quay.io/b, newField: kept}, {name: unset}], " +
		"volumes: [{image: {reference: m.example/docker.io/c/d}}]}"
	for form, isPod := range map[string]bool{
		"apiVersion: v1, kind: Pod, spec: %s":                                                      true,
		"apiVersion: v1, kind: ReplicationController, spec: {template: {spec: %s}}":                true,
		"apiVersion: apps/v1, kind: Deployment, spec: {template: {spec: %s}}":                      true,
		"apiVersion: apps/v1, kind: DaemonSet, spec: {template: {spec: %s}}":                       true,
		"apiVersion: apps/v1, kind: StatefulSet, spec: {template: {spec: %s}}":                     true,
		"apiVersion: apps/v1, kind: ReplicaSet, spec: {template: {spec: %s}}":                      true,
		"apiVersion: batch/v1, kind: Job, spec: {template: {spec: %s}}":                            true,
		"apiVersion: batch/v1, kind: CronJob, spec: {jobTemplate: {spec: {template: {spec: %s}}}}": true,
		"apiVersion: example.org/v1, kind: Deployment, spec: {template: {spec: %s}}":               false,
	} {
		text := "---\n{metadata: {name: main}, " + form + "}"
		job := manifestJob(fmt.Sprintf(text, pod))
		job.Addon.Pods.Mirror = "m.example"
		expected, err := parse(fmt.Appendf(nil, text, map[bool]string{true: want, false: pod}[isPod]))
		require.NoError(t, err)
		require.Equal(t, expected, rendered(t, job), form)
	}
}

func TestPodsGetTheProxyAndTheAPIUnlessTheyHaveTheirOwn(t *testing.T) {
	t.Parallel()
	job := manifestJob(workload("Deployment", "{containers: [{name: bare, env: null}, {name: own, env: [{name: https_proxy, value: theirs}]}]}"))
	job.Addon.Pods = v1.AddonPods{HTTPSProxy: "http://proxy.example", NoProxy: []string{"localhost", "10.0.0.0/8"}, APIServer: "[2001:db8::1]:6443"}
	pod := adapted(t, job).Template.Spec
	common := []corev1.EnvVar{
		{Name: "NO_PROXY", Value: "localhost,10.0.0.0/8"}, {Name: "no_proxy", Value: "localhost,10.0.0.0/8"},
		{Name: "KUBERNETES_SERVICE_HOST", Value: "2001:db8::1"}, {Name: "KUBERNETES_SERVICE_PORT", Value: "6443"},
	}
	require.Equal(t, append([]corev1.EnvVar{{Name: "HTTPS_PROXY", Value: "http://proxy.example"}, {Name: "https_proxy", Value: "http://proxy.example"}}, common...), pod.Containers[0].Env)
	require.Equal(t, append([]corev1.EnvVar{{Name: "https_proxy", Value: "theirs"}}, common...), pod.Containers[1].Env)
	require.Equal(t, corev1.DNSDefault, pod.DNSPolicy)
}

func TestNoWayToNameAServiceLeadsToTheProxy(t *testing.T) {
	t.Parallel()
	job := manifestJob(workload("Deployment", plainPod) + "---\napiVersion: v1\nkind: Service\nmetadata: {name: till}\n")
	job.Addon.Pods = v1.AddonPods{HTTPProxy: "http://proxy.example", NoProxy: []string{".svc", ".cluster.local"}}
	variables := map[string]string{}
	for _, variable := range adapted(t, job).Template.Spec.Containers[0].Env {
		variables[variable.Name] = variable.Value
	}
	proxyFor := (&httpproxy.Config{HTTPProxy: variables["HTTP_PROXY"], NoProxy: variables["NO_PROXY"]}).ProxyFunc()
	for host, isDirect := range map[string]bool{
		"till:80": true, "till.market": true, "any.other.svc": true, "any.other.svc.cluster.local": true, "any.other.svc.cluster.local.": true, "till.example.org": false,
	} {
		proxy, err := proxyFor(&url.URL{Scheme: "http", Host: host})
		require.NoError(t, err)
		require.Equal(t, isDirect, proxy == nil, host)
	}
}

func TestPodsTrustTheAuthoritiesAndRestartWithThem(t *testing.T) {
	t.Parallel()
	job := manifestJob(workload("Deployment", plainPod))
	require.Empty(t, adapted(t, job).Template.Annotations)

	job.Addon.Pods.CABundle, job.Secret.Authority = "of the site", []byte("of the cloud\n")
	trust, template := rendered(t, job)[0], adapted(t, job).Template
	require.Equal(t, fields{"authorities.crt": "of the site\nof the cloud\n"}, trust.Object["data"])
	require.Equal(t, "market", trust.GetNamespace())
	volume, container := template.Spec.Volumes[0], template.Spec.Containers[0]
	require.Equal(t, trust.GetName(), volume.ConfigMap.Name)
	require.Equal(t, volume.Name, container.VolumeMounts[0].Name)
	require.Equal(t, []corev1.EnvVar{{Name: "SSL_CERT_DIR", Value: container.VolumeMounts[0].MountPath + ":/etc/ssl/certs:/etc/pki/tls/certs"}}, container.Env)

	job.Secret.Credentials = "rotated"
	rotated := adapted(t, job).Template
	require.NotEqual(t, template.Annotations, rotated.Annotations)
	job.Addon.Pods.CABundle = "renewed"
	require.NotEqual(t, rotated.Annotations, adapted(t, job).Template.Annotations)
}

func TestAPlacementOpensNodes(t *testing.T) {
	t.Parallel()
	const controlPlane = "node-role.kubernetes.io/control-plane"
	all := []string{controlPlane, "node.kubernetes.io/not-ready", "node.cloudprovider.kubernetes.io/uninitialized", "node.cluster.x-k8s.io/uninitialized", "dedicated"}
	for _, c := range []struct {
		placement v1.Placement
		kind      string
		want      []string
	}{
		{"", "Deployment", nil}, {"", "DaemonSet", nil},
		{v1.PlaceAnywhere, "Deployment", all[:1]}, {v1.PlaceAnywhere, "DaemonSet", all},
		{v1.PlaceEarly, "Deployment", all[:4]}, {v1.PlaceEarly, "DaemonSet", all},
	} {
		job := manifestJob(workload(c.kind, plainPod))
		job.Addon.Pods.Placement = c.placement
		tolerations := adapted(t, job).Template.Spec.Tolerations
		var tolerated []string
		for _, key := range all {
			if slices.ContainsFunc(tolerations, func(toleration corev1.Toleration) bool {
				return toleration.ToleratesTaint(logr.Discard(), &corev1.Taint{Key: key, Value: "true", Effect: corev1.TaintEffectNoSchedule}, false)
			}) {
				tolerated = append(tolerated, key)
			}
		}
		require.Equal(t, c.want, tolerated, "%s %s", c.placement, c.kind)
	}
}

func TestReplicasAreOnlyEverLowered(t *testing.T) {
	t.Parallel()
	for limit, want := range map[int32]int32{0: 3, 1: 1, 5: 3} {
		job := manifestJob(workload("Deployment", plainPod))
		job.Addon.Pods.MaxReplicas = limit
		require.Equal(t, want, *adapted(t, job).Replicas)
	}
}

func TestWorkloadsAreListedWithTheirNamespaces(t *testing.T) {
	t.Parallel()
	w := &work{Job: newJob()}
	require.NoError(t, w.noteWorkloads(configMap("main", "one")+workload("Deployment", plainPod)+"---\napiVersion: apps/v1\nkind: DaemonSet\nmetadata: {name: agent, namespace: other}\n"))
	require.Equal(t, []v1.ObjectRef{{Kind: "Deployment", Namespace: "market", Name: "main"}, {Kind: "DaemonSet", Namespace: "other", Name: "agent"}}, w.result.Workloads)
}

func TestWithoutControlPlaneNodesAPodRunsOnWorkers(t *testing.T) {
	t.Parallel()
	const pod = `{nodeSelector: {node-role.kubernetes.io/control-plane: "", kubernetes.io/os: linux}, containers: [{name: main}],
  affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
    {matchExpressions: [{key: node-role.kubernetes.io/master, operator: Exists}]}, {matchExpressions: [{key: node-role.kubernetes.io/control-plane, operator: %s}]}]}}}}`
	for operator, isDropped := range map[string]bool{"Exists": true, "In": true, "DoesNotExist": false} {
		job := manifestJob(workload("Deployment", fmt.Sprintf(pod, operator)))
		require.Len(t, adapted(t, job).Template.Spec.NodeSelector, 2)
		job.Addon.Pods.OnWorkers = true
		got := adapted(t, job).Template.Spec
		require.Equal(t, map[string]string{"kubernetes.io/os": "linux"}, got.NodeSelector)
		require.Equal(t, isDropped, got.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil, operator)
	}
}
