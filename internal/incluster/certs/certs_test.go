package certs

import (
	"crypto/x509"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/slipway-k8s/slipway/internal/plane/pki"
)

func TestCertificatesAreSharedRenewedAndRepaired(t *testing.T) {
	now, key := time.Now(), client.ObjectKey{Namespace: "a", Name: "serving"}
	issuer := Issuer{Client: fake.NewClientBuilder().Build(), Now: func() time.Time { return now }}
	ensure := func() (authority, leaf pki.Pair) {
		authority, err := issuer.Authority(t.Context())
		require.NoError(t, err)
		leaf, err = issuer.Serving(t.Context(), key, []string{"a.svc"}, authority)
		require.NoError(t, err)
		return authority, leaf
	}
	verify := func(authority, leaf pki.Pair) error {
		roots := x509.NewCertPool()
		roots.AddCert(authority.Certificate)
		_, err := leaf.Certificate.Verify(x509.VerifyOptions{Roots: roots, DNSName: "a.svc", CurrentTime: now})
		return err
	}
	authority, first := ensure()
	require.NoError(t, verify(authority, first))
	_, again := ensure()
	assert.Equal(t, first.Certificate.Raw, again.Certificate.Raw, "the other replica takes the same")

	now = first.Certificate.NotAfter.Add(-time.Hour)
	_, renewed := ensure()
	assert.True(t, renewed.Certificate.NotAfter.After(first.Certificate.NotAfter))
	require.NoError(t, verify(authority, renewed), "the API server needs no news")

	var secret corev1.Secret
	require.NoError(t, issuer.Client.Get(t.Context(), client.ObjectKey{Namespace: "slipway-system", Name: authoritySecret}, &secret))
	secret.Data[corev1.TLSPrivateKeyKey] = []byte("damaged")
	require.NoError(t, issuer.Client.Update(t.Context(), &secret))
	next, leaf := ensure()
	require.NoError(t, verify(next, leaf))
	assert.Error(t, verify(authority, leaf))
}
