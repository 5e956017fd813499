//go:build linux

package plane

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/access/credential"
	"github.com/slipway-k8s/slipway/test/harness"
)

// tenant is someone who has only a kubeconfig that "kubeconfig --manager" printed.
type tenant struct {
	client.Client
	plane  *harness.Plane
	config *rest.Config
	// name is the credential's.
	name, file string
}

// newTenant takes the result of that command.
func newTenant(t *testing.T, p *harness.Plane, issued harness.Result) tenant {
	t.Helper()
	require.Zero(t, issued.Code, issued.Stderr)
	config, err := clientcmd.RESTConfigFromKubeConfig([]byte(issued.Stdout))
	require.NoError(t, err)
	config.QPS = -1
	name := regexp.MustCompile(`--revoke (\S+)`).FindStringSubmatch(issued.Stderr)[1]
	return tenant{Client: harness.NewClient(t, config), plane: p, config: config, name: name, file: p.Write(t, name+".kubeconfig", issued.Stdout)}
}

func (u tenant) run(t *testing.T, args ...string) harness.Result {
	t.Helper()
	return u.plane.Run(t, append([]string{"--kubeconfig", u.file}, args...)...)
}

// turnedAway makes a real request. Rights are checked before its body, or whether its object exists.
func (u tenant) turnedAway(t *testing.T, method, path string) bool {
	t.Helper()
	request := kubernetes.NewForConfigOrDie(u.config).RESTClient().Verb(method).AbsPath(path)
	err := request.Do(t.Context()).Error()
	return apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err)
}

func newAccessRequest(t *testing.T) v1.AccessRequest {
	t.Helper()
	key, err := credential.NewKey()
	require.NoError(t, err)
	return v1.AccessRequest{PublicKey: key.PublicPEM, ExpirationSeconds: 600}
}

func planOf(t *testing.T, document string) *v1.ClusterPlan {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(document))
	require.NoError(t, err)
	return &v1.ClusterPlan{
		ObjectMeta: metav1.ObjectMeta{Namespace: "red", GenerateName: "plan-"},
		Spec:       v1.ClusterPlanSpec{Documents: []runtime.RawExtension{{Raw: data}}},
	}
}

func TestTenants(t *testing.T) {
	t.Parallel()
	p := harness.NewUnprivilegedPlane(t).Up(t, "--san", "localhost")
	operator := p.Client(t)
	clusterIn := func(namespace, name string) string {
		return strings.Replace(clusterYAML(name, `site: local, version: "1.34"`), "default", namespace, 1)
	}
	for _, name := range []string{"red", "blue", "slipway-system"} {
		require.NoError(t, client.IgnoreAlreadyExists(operator.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})))
		require.NoError(t, operator.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: "login"}}))
	}
	for _, document := range []string{siteYAML + "  allowedNamespaces: [red, blue]\n", imageYAML, clusterIn("red", "ours"), clusterIn("blue", "payroll")} {
		require.NoError(t, operator.Create(t.Context(), object(t, document)))
	}
	grant := func(t *testing.T, args ...string) tenant {
		t.Helper()
		return newTenant(t, p, p.Run(t, append([]string{"kubeconfig", "--manager", "-n", "red"}, args...)...))
	}
	inspector, viewer, editor, admin := grant(t, "--read-only"), grant(t, "--role", "viewer"), grant(t, "--role", "editor"), grant(t, "--role", "admin")
	everyone := []tenant{inspector, viewer, editor, admin}

	t.Run("the kubeconfig has the plane's outside name, and its token is stored nowhere", func(t *testing.T) {
		assert.Regexp(t, `^https://localhost:\d+$`, admin.config.Host)
		assert.False(t, folderHolds(t, p.Home, admin.config.BearerToken))
		assert.True(t, folderHolds(t, p.Home, admin.name))
	})

	t.Run("each role has its rights and no more", func(t *testing.T) {
		const ours, core, clusterAPI = "/apis/slipway.dev/v1/namespaces/red/", "/api/v1/namespaces/red/", "/apis/cluster.x-k8s.io/v1beta2/namespaces/red/"
		// Each request is open from that role up, and in no other namespace.
		for least, requests := range [][]string{
			{"GET " + ours + "managedclusters", "GET " + ours + "clustertemplates", "GET " + clusterAPI + "machines", "GET " + core + "events"},
			{"POST " + ours + "clusteraccesses", "GET " + ours + "clusteraccesses"},
			{
				"POST " + ours + "managedclusters", "PATCH " + ours + "managedclusters/ours", "DELETE " + ours + "managedclusters/x",
				"PUT " + ours + "clustertemplates/x", "POST " + ours + "clusterplans", "DELETE " + ours + "clusteraccesses/x",
			},
			{"POST " + ours + "tenantaccesses", "GET " + ours + "tenantaccesses", "DELETE " + ours + "tenantaccesses/x"},
			{
				"GET " + core + "secrets", "GET " + core + "secrets/login", "POST " + core + "secrets", "GET " + core + "configmaps",
				"POST " + core + "serviceaccounts", "POST " + core + "serviceaccounts/x/token", "POST " + core + "events", "PATCH /api/v1/namespaces/red",
				"POST /apis/rbac.authorization.k8s.io/v1/namespaces/red/rolebindings", "POST /apis/rbac.authorization.k8s.io/v1/namespaces/red/roles",
				"PUT " + ours + "managedclusters/ours/status", "PUT " + ours + "clusterplans/x/status", "GET " + ours + "clusterplans",
				"GET " + ours + "clusterrevisions", "POST " + ours + "clusterrevisions", "DELETE " + ours + "clusterrevisions/ours",
				"PATCH " + ours + "clusteraccesses/x", "PUT " + ours + "clusteraccesses/x/status",
				"PATCH " + ours + "tenantaccesses/x", "PUT " + ours + "tenantaccesses/x/status",
				"POST " + clusterAPI + "clusters", "DELETE " + clusterAPI + "machines/x", "PATCH " + clusterAPI + "machinedeployments/x/scale",
				"GET /apis/bootstrap.cluster.x-k8s.io/v1beta2/namespaces/red/kubeadmconfigs",
				"GET /apis/controlplane.cluster.x-k8s.io/v1beta2/namespaces/red/kubeadmcontrolplanes",
				"GET /api/v1/namespaces/slipway-system/secrets/login", "GET /api/v1/secrets", "GET /api/v1/namespaces",
				"GET /apis/slipway.dev/v1/sites", "PATCH /apis/slipway.dev/v1/sites/local", "POST /apis/slipway.dev/v1/nodeimages",
				"GET /apis/slipway.dev/v1/managedclusters",
			},
		} {
			for _, request := range requests {
				method, path, _ := strings.Cut(request, " ")
				for rank, user := range everyone {
					assert.Equal(t, rank < least, user.turnedAway(t, method, path), "%s: %s", user.name, request)
					assert.True(t, user.turnedAway(t, method, strings.Replace(path, "/red", "/blue", 1)), "%s in blue: %s", user.name, request)
				}
			}
		}
		assert.False(t, tenant{config: p.Config(t)}.turnedAway(t, http.MethodGet, "/api/v1/namespaces/slipway-system/secrets/login"))
	})

	t.Run("the commands work, and tell nothing of another tenant", func(t *testing.T) {
		for _, args := range [][]string{{"get"}, {"describe", "ours"}} {
			result := inspector.run(t, args...)
			assert.Zero(t, result.Code, result.Stderr)
			assert.Contains(t, result.Stdout, "ours")
		}
		// This plane has no root, so the plan gets as far as the site's own check.
		applied := editor.run(t, "apply", "-f", p.Write(t, "new.yaml", clusterIn("red", "new")))
		assert.Equal(t, 2, applied.Code)
		assert.Contains(t, applied.Stderr, "root")
		for _, result := range []harness.Result{
			applied, editor.run(t, "get", "payrol"), editor.run(t, "get", "-A"), editor.run(t, "kubeconfig", "payrol"), editor.run(t, "describe", "ours"),
			editor.run(t, "apply", "-f", p.Write(t, "lost.yaml", strings.Replace(clusterIn("red", "new"), "local", "lost", 1))),
		} {
			assert.NotRegexp(t, "payroll|blue", result.Stdout+result.Stderr)
		}
		assert.Contains(t, editor.run(t, "kubeconfig", "-n", "blue", "payroll").Stderr, "forbidden")

		require.NoError(t, editor.Create(t.Context(), object(t, clusterIn("red", "brief"))))
		assert.Equal(t, 1, viewer.run(t, "delete", "brief", "--yes").Code)
		assert.Zero(t, editor.run(t, "delete", "brief", "--yes").Code)
	})

	t.Run("a viewer may ask only for an inspector", func(t *testing.T) {
		assert.Contains(t, viewer.run(t, "kubeconfig", "ours").Stderr, "need the editor or admin role")
		assert.Contains(t, viewer.run(t, "kubeconfig", "ours", "--read-only").Stderr, "has no kubeconfig yet")
		assert.Contains(t, editor.run(t, "kubeconfig", "ours").Stderr, "has no kubeconfig yet")
	})

	t.Run("a request is the requester's own, for its own namespace, and final", func(t *testing.T) {
		request := &v1.ClusterAccess{
			ObjectMeta: metav1.ObjectMeta{Namespace: "red", Name: "peek"},
			Spec:       v1.ClusterAccessSpec{Cluster: "payroll", ReadOnly: true, AccessRequest: newAccessRequest(t)},
		}
		for saying, spoil := range map[string]func(*v1.ClusterAccess){
			"P-256":             func(a *v1.ClusterAccess) { a.Spec.PublicKey = "none" },
			"expirationSeconds": func(a *v1.ClusterAccess) { a.Spec.ExpirationSeconds = v1.MaxAccessSeconds + 1 },
			"spec.cluster":      func(a *v1.ClusterAccess) { a.Spec.Cluster = "../blue/payroll" },
			"finalizers":        func(a *v1.ClusterAccess) { a.Finalizers = []string{"example.org/stay"} },
		} {
			spoilt := request.DeepCopy()
			spoil(spoilt)
			require.ErrorContains(t, viewer.Create(t.Context(), spoilt), saying)
		}
		request.Spec.Requester = "somebody-else"
		require.NoError(t, viewer.Create(t.Context(), request))
		assert.Contains(t, request.Spec.Requester, "system:serviceaccount:red:")
		require.ErrorContains(t, operator.Patch(t.Context(), request, mergePatch(`{"spec":{"readOnly":false}}`)), "cannot be changed")
		harness.Eventually(t, func(c *assert.CollectT) {
			require.NoError(c, viewer.Get(t.Context(), client.ObjectKeyFromObject(request), request))
			assert.Contains(c, fmt.Sprint(request.Status.Conditions), "no such ManagedCluster")
		})
	})

	t.Run("a plan carries a Site or NodeImage only for who may write one", func(t *testing.T) {
		asList := func(document string) string {
			return "kind: List\nitems:\n- " + strings.ReplaceAll(strings.TrimSpace(document), "\n", "\n  ")
		}
		// No shipped role may update a plan, but an operator's own could.
		role := &rbacv1.Role{
			ObjectMeta: metav1.ObjectMeta{Namespace: "red", Name: "replan"},
			Rules:      []rbacv1.PolicyRule{{Verbs: []string{"patch"}, APIGroups: []string{"slipway.dev"}, Resources: []string{"clusterplans"}}},
		}
		require.NoError(t, operator.Create(t.Context(), role))
		require.NoError(t, operator.Create(t.Context(), &rbacv1.RoleBinding{
			ObjectMeta: metav1.ObjectMeta{Namespace: "red", Name: "replan"}, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "replan"},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.GroupKind, Name: "system:serviceaccounts:red"}},
		}))
		harmless := planOf(t, asList(clusterIn("red", "new")))
		require.NoError(t, admin.Create(t.Context(), harmless))

		for _, document := range []string{siteYAML, imageYAML, asList(siteYAML), asList(asList(imageYAML))} {
			plan := planOf(t, document)
			require.ErrorContains(t, admin.Create(t.Context(), plan), "only someone who may create a")
			change := mergePatch(fmt.Sprintf(`{"spec":{"documents":[%s]}}`, plan.Spec.Documents[0].Raw))
			harness.Eventually(t, func(c *assert.CollectT) {
				assert.ErrorContains(c, admin.Patch(t.Context(), harmless, change), "only someone who may create a")
			})
			require.NoError(t, operator.Create(t.Context(), plan))
		}
	})

	t.Run("what an admin grants ends with the admin's own credential", func(t *testing.T) {
		lead := grant(t, "--role", "admin", "--ttl", "1h")
		assert.Equal(t, 1, lead.run(t, "kubeconfig", "--manager", "-n", "blue", "--role", "viewer").Code)
		assert.Equal(t, 1, editor.run(t, "kubeconfig", "--manager", "--role", "viewer").Code)
		first := newTenant(t, p, lead.run(t, "kubeconfig", "--manager", "--role", "editor", "--ttl", "30d"))
		second := newTenant(t, p, lead.run(t, "kubeconfig", "--manager", "--read-only"))

		type held struct {
			Name      string
			ExpiresAt time.Time
		}
		listed := harness.Decode[[]held](t, lead.run(t, "kubeconfig", "--manager", "--list", "-o", "json"))
		i := slices.IndexFunc(listed, func(h held) bool { return h.Name == first.name })
		require.GreaterOrEqual(t, i, 0)
		assert.WithinDuration(t, time.Now().Add(time.Hour), listed[i].ExpiresAt, harness.Patience)

		assert.Zero(t, first.run(t, "get").Code)
		assert.Zero(t, lead.run(t, "kubeconfig", "--manager", "--revoke", first.name).Code)
		harness.Eventually(t, func(c *assert.CollectT) { assert.Equal(c, 1, first.run(t, "get").Code) })
		assert.Zero(t, second.run(t, "get").Code)

		assert.Zero(t, lead.run(t, "kubeconfig", "--manager", "--revoke", lead.name).Code)
		harness.Eventually(t, func(c *assert.CollectT) { assert.Equal(c, 1, second.run(t, "get").Code) })
		assert.Equal(t, 1, lead.run(t, "get").Code)
	})

	t.Run("an expired credential is cleaned up", func(t *testing.T) {
		user := grant(t, "--role", "viewer")
		access := &v1.TenantAccess{ObjectMeta: metav1.ObjectMeta{Namespace: "red", Name: user.name}}
		soon := mergePatch(fmt.Sprintf(`{"status":{"expiresAt":%q}}`, time.Now().Add(2*time.Second).UTC().Format(time.RFC3339)))
		require.NoError(t, operator.Status().Patch(t.Context(), access, soon))
		account := client.ObjectKey{Namespace: "red", Name: strings.TrimPrefix(access.Status.User, "system:serviceaccount:red:")}
		require.NoError(t, operator.Get(t.Context(), account, &corev1.ServiceAccount{}))
		harness.Eventually(t, func(c *assert.CollectT) {
			assert.True(c, apierrors.IsNotFound(operator.Get(t.Context(), client.ObjectKeyFromObject(access), access)))
			assert.True(c, apierrors.IsNotFound(operator.Get(t.Context(), account, &corev1.ServiceAccount{})))
		})
	})

	t.Run("--merge adds a context, but not to the plane's own file", func(t *testing.T) {
		mergeInto := func(kubeconfig string) harness.Result {
			cmd := p.Command("kubeconfig", "--manager", "-n", "red", "--role", "viewer", "--merge")
			cmd.Env = append(cmd.Env, "HOME="+p.Dir, "KUBECONFIG="+kubeconfig)
			return harness.Exec(t, cmd)
		}
		before, err := os.ReadFile(p.Home.Kubeconfig())
		require.NoError(t, err)
		assert.Equal(t, 2, mergeInto(p.Home.Kubeconfig()).Code)
		after, err := os.ReadFile(p.Home.Kubeconfig())
		require.NoError(t, err)
		assert.Equal(t, before, after)

		for range 2 {
			assert.Contains(t, mergeInto("").Stdout, `context "viewer@slipway:red"`)
		}
		assert.Contains(t, p.Must(t, "get", "--kubeconfig", filepath.Join(p.Dir, ".kube", "config")).Stdout, "ours")
	})

	t.Run("a namespace must exist", func(t *testing.T) {
		assert.Equal(t, 2, p.Run(t, "kubeconfig", "--manager", "-n", "green", "--read-only").Code)
	})
}
