package credential

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyTheKeysOwnerReadsAToken(t *testing.T) {
	mine, err := NewKey()
	require.NoError(t, err)
	theirs, err := NewKey()
	require.NoError(t, err)
	public, err := ParsePublic(mine.PublicPEM)
	require.NoError(t, err)

	sealed, err := Seal(public, "a-token")
	require.NoError(t, err)
	assert.NotContains(t, string(sealed), "a-token")
	token, err := mine.Open(sealed)
	require.NoError(t, err)
	assert.Equal(t, "a-token", token)
	_, err = theirs.Open(sealed)
	require.Error(t, err)
}

func TestOtherKeysAreRefused(t *testing.T) {
	key, err := NewKey()
	require.NoError(t, err)
	weak, err := ecdsa.GenerateKey(elliptic.P224(), rand.Reader)
	require.NoError(t, err)
	der, err := x509.MarshalPKIXPublicKey(&weak.PublicKey)
	require.NoError(t, err)

	for name, text := range map[string]string{
		"none":           "",
		"another curve":  string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})),
		"a private key":  string(key.PrivatePEM),
		"the whole pair": key.PublicPEM + string(key.PrivatePEM),
	} {
		_, err := ParsePublic(text)
		assert.ErrorContains(t, err, "P-256", name)
	}
}
