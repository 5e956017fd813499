// Package certs keeps the webhooks' certificates in Secrets, and renews them.
package certs

import (
	"context"
	"crypto/x509"
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/again"
	"github.com/slipway-k8s/slipway/internal/plane/pki"
)

// authoritySecret has a dot, so that no Site's login takes its place.
const authoritySecret = "slipway.webhook-authority"

// Issuer is safe for several replicas at once.
type Issuer struct {
	// Client has no cache.
	Client client.Client
	// Labels go on each Secret.
	Labels map[string]string
	Now    func() time.Time
}

// Authority signs only webhooks. If it is lost or damaged a new one is made, since all who trust it are told.
func (i Issuer) Authority(ctx context.Context) (pki.Pair, error) {
	return i.ensure(ctx, client.ObjectKey{Namespace: v1.CredentialsNamespace, Name: authoritySecret}, nil, func(old pki.Pair) (pki.Pair, error) {
		return pki.RenewAuthority(old, "slipway-webhook-ca", i.Now())
	})
}

// Serving keeps a server's certificate in a Secret of the form that cert-manager writes.
func (i Issuer) Serving(ctx context.Context, secret client.ObjectKey, hosts []string, authority pki.Pair) (pki.Pair, error) {
	subject := pki.Subject{Name: "slipway-webhook", Hosts: hosts, Usages: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}}
	return i.ensure(ctx, secret, authority.CertificatePEM(), func(old pki.Pair) (pki.Pair, error) {
		return pki.RenewLeaf(old, subject, authority, i.Now())
	})
}

func (i Issuer) ensure(ctx context.Context, key client.ObjectKey, authority []byte, renew func(pki.Pair) (pki.Pair, error)) (pair pki.Pair, _ error) {
	err := again.OnRace(func() (err error) {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name, Labels: maps.Clone(i.Labels)}, Type: corev1.SecretTypeTLS}
		if err := i.Client.Get(ctx, key, secret); client.IgnoreNotFound(err) != nil {
			return err
		}
		old, _ := pki.Parse(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
		if pair, err = renew(old); err != nil || !pair.Issued {
			return err
		}
		private, err := pair.KeyPEM()
		if err != nil {
			return err
		}
		secret.Data = map[string][]byte{corev1.TLSCertKey: pair.CertificatePEM(), corev1.TLSPrivateKeyKey: private}
		if authority != nil {
			secret.Data[corev1.ServiceAccountRootCAKey] = authority
		}
		if secret.ResourceVersion == "" {
			return i.Client.Create(ctx, secret)
		}
		return i.Client.Update(ctx, secret)
	})
	if err != nil {
		return pki.Pair{}, fmt.Errorf("keeping a certificate in the Secret %s: %w", key, err)
	}
	return pair, nil
}
