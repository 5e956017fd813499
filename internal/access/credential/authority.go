package credential

import (
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"time"

	certutil "k8s.io/client-go/util/cert"
)

// clockSlack lets a server whose clock is behind accept a new certificate.
const clockSlack = 5 * time.Minute

// Authority is a cluster's CA.
type Authority struct{ pair tls.Certificate }

// ParseAuthority reads a CA's certificate and key.
func ParseAuthority(certificatePEM, keyPEM []byte) (Authority, error) {
	pair, err := tls.X509KeyPair(certificatePEM, keyPEM)
	return Authority{pair}, err
}

// Expires is when the CA ends, and with it all that it has signed.
func (a Authority) Expires() time.Time { return a.pair.Leaf.NotAfter }

// Sign returns a client certificate in PEM.
func (a Authority) Sign(key *ecdsa.PublicKey, subject pkix.Name, expires time.Time) ([]byte, error) {
	signed, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject: subject, NotBefore: time.Now().Add(-clockSlack), NotAfter: expires,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}, BasicConstraintsValid: true,
	}, a.pair.Leaf, key, a.pair.PrivateKey)
	if err != nil {
		return nil, err
	}
	return certutil.EncodeCertificates(&x509.Certificate{Raw: signed})
}
