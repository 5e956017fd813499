//go:build e2e

package magnum_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/magnum"
	"github.com/slipway-k8s/slipway/test/harness"
)

// The API is at the host's address in the cluster's own network.
const signInRange, signInAddress = "10.214.8.0/24", "10.214.8.2:9511"

func TestARealAPIServerSignsInWithKeystone(t *testing.T) {
	p := harness.NewLocalPlane(t, harness.Binary(t))
	p.Must(t, "apply", "-f", p.Write(t, "site.yaml", "{apiVersion: slipway.dev/v1, kind: Site, metadata: {name: local}, spec: {local: {cidr: "+signInRange+"}}}"))
	cluster := &v1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "shop"}, Spec: v1.ManagedClusterSpec{
		Site: "local", Version: harness.NodeVersion, NodeGroups: []v1.NodeGroup{{Name: "a"}},
	}}
	magnum.AddSignIn(&cluster.Spec, "http://"+signInAddress, "p1")
	admin := p.Client(t)
	require.NoError(t, admin.Create(t.Context(), cluster))
	harness.Eventually(t, func(c *assert.CollectT) {
		require.NoError(c, admin.Get(t.Context(), client.ObjectKeyFromObject(cluster), cluster))
		assert.True(c, meta.IsStatusConditionTrue(cluster.Status.Conditions, v1.ConditionReady), cluster.Status.Conditions)
	})

	// It takes PROJECT.ROLE for a token.
	keystone := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		project, role, _ := strings.Cut(r.Header.Get("X-Subject-Token"), ".")
		_, _ = fmt.Fprintf(w, `{"token": {"user": {"id": "u"}, "project": {"id": %q}, "roles": [{"name": %q}], "expires_at": "2999-01-01T00:00:00Z"}}`, project, role)
	}))
	defer keystone.Close()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", signInAddress)
	require.NoError(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: magnum.APIBehind(t, keystone.URL)}}
	server.Start()
	defer server.Close()

	config := rest.AnonymousClientConfig(p.Workload(t, "shop").Config)
	may := func(token, verb, namespace string) (bool, error) {
		config.BearerToken = token
		review, err := kubernetes.NewForConfigOrDie(config).AuthorizationV1().SelfSubjectAccessReviews().Create(t.Context(), &authorizationv1.SelfSubjectAccessReview{
			Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: verb, Resource: "pods", Namespace: namespace}},
		}, metav1.CreateOptions{})
		return review.Status.Allowed, err
	}
	for role, want := range map[string]string{
		"k8s_admin": "list default, delete default, list kube-system, delete kube-system", "k8s_developer": "list default, delete default",
		"k8s_viewer": "list default, list kube-system", "reader": "list default", "admin": "",
	} {
		var allowed []string
		for _, namespace := range []string{"default", "kube-system"} {
			for _, verb := range []string{"list", "delete"} {
				yes, err := may("p1."+role, verb, namespace)
				if require.NoError(t, err); yes {
					allowed = append(allowed, verb+" "+namespace)
				}
			}
		}
		assert.Equal(t, want, strings.Join(allowed, ", "), role)
	}
	_, err = may("p2.k8s_admin", "list", "default")
	assert.True(t, apierrors.IsUnauthorized(err), "another project's token: %v", err)
}
