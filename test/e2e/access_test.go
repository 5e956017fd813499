//go:build e2e

package e2e

import (
	"crypto/tls"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/test/harness"
)

// checkAccess uses a ready cluster of the default namespace as a tenant's editor and viewer would.
func checkAccess(t *testing.T, p *harness.Plane, clusterName string) {
	t.Helper()
	as := func(role string, args ...string) []string {
		file := p.Write(t, role+".kubeconfig", p.Must(t, "kubeconfig", "--manager", "--role", role).Stdout)
		return append([]string{"--kubeconfig", file}, args...)
	}
	connect := func(args []string) *rest.Config {
		config, err := clientcmd.RESTConfigFromKubeConfig([]byte(p.Must(t, args...).Stdout))
		require.NoError(t, err)
		config.Timeout = 10 * time.Second
		return config
	}
	request := func(config *rest.Config, method, path string) error {
		return kubernetes.NewForConfigOrDie(config).RESTClient().Verb(method).AbsPath(path).Do(t.Context()).Error()
	}

	full := connect(as("editor", "kubeconfig", clusterName, "--ttl", "2h", "-o", "json"))
	pair, err := tls.X509KeyPair(full.CertData, full.KeyData)
	require.NoError(t, err)
	assert.WithinDuration(t, time.Now().Add(2*time.Hour), pair.Leaf.NotAfter, time.Minute)
	admin := harness.NewClient(t, full)
	var pods corev1.PodList
	require.NoError(t, admin.List(t.Context(), &pods, client.InNamespace("kube-system"), client.MatchingLabels{"component": "etcd"}))
	require.NotEmpty(t, pods.Items)
	const system = "/api/v1/namespaces/kube-system/"
	etcd, node := system+"pods/"+pods.Items[0].Name, "/api/v1/nodes/"+pods.Items[0].Spec.NodeName

	inspector := connect(as("viewer", "kubeconfig", clusterName, "--read-only"))
	harness.Eventually(t, func(c *assert.CollectT) {
		for _, path := range []string{"/api/v1/pods", "/api/v1/nodes", "/apis/apps/v1/deployments", etcd, node} {
			assert.NoError(c, request(inspector, http.MethodGet, path))
		}
	})
	for method, paths := range map[string][]string{
		http.MethodGet: {
			"/api/v1/secrets", system + "secrets", system + "configmaps/kubeadm-config", "/api/v1/namespaces/kube-public/configmaps/cluster-info",
			etcd + "/log", etcd + "/exec", etcd + "/attach", etcd + "/portforward", node + "/proxy/pods",
		},
		http.MethodPost:  {system + "pods", etcd + "/exec", system + "serviceaccounts/coredns/token", "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings"},
		http.MethodPatch: {node},
		// Were it allowed, it would find nothing.
		http.MethodDelete: {system + "pods/none"},
	} {
		for _, path := range paths {
			assert.True(t, apierrors.IsForbidden(request(inspector, method, path)), "%s %s", method, path)
			assert.False(t, apierrors.IsForbidden(request(full, method, path)), "%s %s with full rights", method, path)
		}
	}

	held := harness.Decode[[]struct{ Name, User string }](t, p.Must(t, "kubeconfig", clusterName, "--list", "-o", "json"))
	require.Len(t, held, 1)
	other := connect([]string{"kubeconfig", clusterName, "--read-only"})
	binding := client.ObjectKey{Name: held[0].User}
	require.NoError(t, admin.Get(t.Context(), binding, &rbacv1.ClusterRoleBinding{}))
	p.Must(t, as("editor", "kubeconfig", "--revoke", held[0].Name)...)
	assert.True(t, apierrors.IsNotFound(admin.Get(t.Context(), binding, &rbacv1.ClusterRoleBinding{})))
	harness.Eventually(t, func(c *assert.CollectT) {
		assert.True(c, apierrors.IsForbidden(request(inspector, http.MethodGet, "/api/v1/pods")))
		assert.NoError(c, request(other, http.MethodGet, "/api/v1/pods"))
	})
}
