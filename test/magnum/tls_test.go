//go:build openstack

package magnum

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/test/harness"
)

func (c *cloud) servesTLS(t *testing.T) {
	use := func(secret string) {
		patch := client.RawPatch(types.MergePatchType, []byte(`{"spec": {"magnum": {"tlsSecret": `+secret+`}}}`))
		require.NoError(t, c.admin.Patch(t.Context(), &v1.Site{ObjectMeta: metav1.ObjectMeta{Name: "cloud"}}, patch))
	}
	use(`"tls"`)
	harness.Eventually(t, func(collect *assert.CollectT) {
		var events corev1.EventList
		require.NoError(collect, c.admin.List(t.Context(), &events, client.MatchingFields{"reason": "MagnumNotServed"}))
		assert.NotEmpty(collect, events.Items)
	})
	c.awaitAPI(t)

	stored := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: v1.CredentialsNamespace, Name: "tls"}}
	require.NoError(t, c.admin.Create(t.Context(), stored))
	// The second is a renewal.
	for range 2 {
		chain, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
		require.NoError(t, err)
		stored.Data = map[string][]byte{corev1.TLSCertKey: chain, corev1.TLSPrivateKeyKey: key}
		require.NoError(t, c.admin.Update(t.Context(), stored))
		trusted := x509.NewCertPool()
		trusted.AppendCertsFromPEM(chain)
		harness.Eventually(t, func(collect *assert.CollectT) {
			connection, err := (&tls.Dialer{Config: &tls.Config{RootCAs: trusted}}).DialContext(t.Context(), "tcp", strings.TrimPrefix(c.url, "http://"))
			require.NoError(collect, err)
			assert.NoError(collect, connection.Close())
		})
	}
	assert.NotEqual(t, http.StatusOK, caller{TB: t, url: c.url}.try("GET /healthcheck", nil).status, "nothing is served without TLS")
	use("null")
	c.awaitAPI(t)
}
