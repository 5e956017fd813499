// Package credential is the cryptography by which a credential gets from the
// manager to a client without any secret being stored on the way.
package credential

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hpke"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"

	"k8s.io/client-go/util/keyutil"
)

const sealInfo = "slipway.dev/token"

// Key is a client's key pair, made for one request.
type Key struct {
	PublicPEM  string
	PrivatePEM []byte

	private *ecdsa.PrivateKey
}

// NewKey makes a key.
func NewKey() (*Key, error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	public, err := x509.MarshalPKIXPublicKey(&private.PublicKey)
	if err != nil {
		return nil, err
	}
	key := &Key{private: private, PublicPEM: string(pem.EncodeToMemory(&pem.Block{Type: keyutil.PublicKeyBlockType, Bytes: public}))}
	key.PrivatePEM, err = keyutil.MarshalPrivateKeyToPEM(private)
	return key, err
}

// ParsePublic reads a request's key. It refuses anything beside it, which could be the private half.
func ParsePublic(text string) (*ecdsa.PublicKey, error) {
	if block, rest := pem.Decode([]byte(text)); block != nil && len(rest) == 0 {
		parsed, _ := x509.ParsePKIXPublicKey(block.Bytes)
		if key, ok := parsed.(*ecdsa.PublicKey); ok && key.Curve == elliptic.P256() {
			return key, nil
		}
	}
	return nil, errors.New(`spec.publicKey is not one ECDSA P-256 public key in PEM; let "slipway kubeconfig" make the request`)
}

// Seal encrypts a token so that only the key's owner can read it.
func Seal(to *ecdsa.PublicKey, token string) ([]byte, error) {
	exchange, err := to.ECDH()
	if err != nil {
		return nil, err
	}
	recipient, err := hpke.NewDHKEMPublicKey(exchange)
	if err != nil {
		return nil, err
	}
	return hpke.Seal(recipient, hpke.HKDFSHA256(), hpke.AES256GCM(), []byte(sealInfo), []byte(token))
}

// Open reads a token that was sealed to the key.
func (k *Key) Open(sealed []byte) (string, error) {
	exchange, err := k.private.ECDH()
	if err != nil {
		return "", err
	}
	recipient, err := hpke.NewDHKEMPrivateKey(exchange)
	if err != nil {
		return "", err
	}
	token, err := hpke.Open(recipient, hpke.HKDFSHA256(), hpke.AES256GCM(), []byte(sealInfo), sealed)
	return string(token), err
}
