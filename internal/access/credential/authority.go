package credential

import (
	"crypto"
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
	return a.sign(key, &x509.Certificate{Subject: subject, NotAfter: expires})
}

// SignRequest does so for a request's subject and key, and takes nothing else from it.
func (a Authority) SignRequest(request *x509.CertificateRequest, expires time.Time) ([]byte, error) {
	return a.sign(request.PublicKey, &x509.Certificate{RawSubject: request.RawSubject, NotAfter: expires})
}

func (a Authority) sign(key crypto.PublicKey, client *x509.Certificate) ([]byte, error) {
	client.NotBefore, client.BasicConstraintsValid = time.Now().Add(-clockSlack), true
	client.KeyUsage, client.ExtKeyUsage = x509.KeyUsageDigitalSignature, []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}
	signed, err := x509.CreateCertificate(rand.Reader, client, a.pair.Leaf, key, a.pair.PrivateKey)
	if err != nil {
		return nil, err
	}
	return certutil.EncodeCertificates(&x509.Certificate{Raw: signed})
}
