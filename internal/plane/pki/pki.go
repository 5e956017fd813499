// Package pki issues and renews the plane's own certificates. Each is kept in
// one file with its key, so that a crash cannot leave a pair that does not match.
package pki

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"slices"
	"time"

	"k8s.io/client-go/util/keyutil"

	"github.com/slipway-k8s/slipway/internal/atomicfile"
)

const (
	authorityLifetime = 10 * 365 * 24 * time.Hour
	leafLifetime      = 365 * 24 * time.Hour
	// backdate allows for a client whose clock is behind.
	backdate = time.Hour
)

// Pair is a certificate and its key.
type Pair struct {
	Certificate *x509.Certificate
	Key         crypto.Signer
	// Issued is true if the call that returned the pair also made it.
	Issued bool
}

// Subject says whom a certificate is for.
type Subject struct {
	// Name and Groups identify a client.
	Name   string
	Groups []string
	// Hosts are the DNS names and IP addresses of a server.
	Hosts  []string
	Usages []x509.ExtKeyUsage
}

// EnsureAuthority loads the authority at path, making or renewing it as needed.
// Renewal keeps the key, so everything that it has signed stays valid.
func EnsureAuthority(path, name string, now time.Time) (Pair, error) {
	authority, err := Load(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		// Replacing it would silently lock out everyone who trusts it.
		return Pair{}, fmt.Errorf("%w; restore the file, or delete it and hand out the new kubeconfig", err)
	}
	if authority, err = RenewAuthority(authority, name, now); err != nil {
		return Pair{}, err
	}
	return authority, authority.save(path)
}

// RenewAuthority is EnsureAuthority without a file. It takes the zero Pair for none.
func RenewAuthority(authority Pair, name string, now time.Time) (_ Pair, err error) {
	if authority.Certificate == nil {
		if authority.Key, err = newKey(); err != nil {
			return Pair{}, err
		}
	} else if !due(authority.Certificate, now) {
		return authority, nil
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: name},
		NotBefore:             now.Add(-backdate),
		NotAfter:              now.Add(authorityLifetime),
		KeyUsage:              x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	return issue(template, authority.Key, Pair{Certificate: template, Key: authority.Key})
}

// EnsureLeaf loads the certificate at path. It issues a new one if that is
// missing, damaged, due, for other hosts or from another authority.
func EnsureLeaf(path string, subject Subject, authority Pair, now time.Time) (Pair, error) {
	old, _ := Load(path)
	leaf, err := RenewLeaf(old, subject, authority, now)
	if err != nil {
		return Pair{}, err
	}
	return leaf, leaf.save(path)
}

// RenewLeaf is EnsureLeaf without a file. It takes the zero Pair for none.
func RenewLeaf(leaf Pair, subject Subject, authority Pair, now time.Time) (Pair, error) {
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: subject.Name, Organization: subject.Groups},
		NotBefore:   now.Add(-backdate),
		NotAfter:    now.Add(leafLifetime),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: subject.Usages,
	}
	for _, host := range subject.Hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	if leaf.Certificate != nil && !due(leaf.Certificate, now) && sameHosts(leaf.Certificate, template) &&
		leaf.Certificate.CheckSignatureFrom(authority.Certificate) == nil {
		return leaf, nil
	}
	key, err := newKey()
	if err != nil {
		return Pair{}, err
	}
	return issue(template, key, authority)
}

// Load reads a certificate and its key from one file.
func Load(path string) (Pair, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Pair{}, err
	}
	pair, err := Parse(data, data)
	if err != nil {
		return Pair{}, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return pair, nil
}

// Parse reads a certificate and its key from PEM.
func Parse(certificatePEM, keyPEM []byte) (Pair, error) {
	pair, err := tls.X509KeyPair(certificatePEM, keyPEM)
	if err != nil {
		return Pair{}, err
	}
	key, ok := pair.PrivateKey.(crypto.Signer)
	if !ok {
		return Pair{}, errors.New("its key cannot sign")
	}
	return Pair{Certificate: pair.Leaf, Key: key}, nil
}

// CertificatePEM encodes the public half.
func (p Pair) CertificatePEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.Certificate.Raw})
}

// KeyPEM encodes the private half.
func (p Pair) KeyPEM() ([]byte, error) {
	return keyutil.MarshalPrivateKeyToPEM(p.Key)
}

// due is true in the last third of a certificate's life, and before its start,
// which means that the clock was wrong when it was issued.
func due(certificate *x509.Certificate, now time.Time) bool {
	life := certificate.NotAfter.Sub(certificate.NotBefore)
	return now.Before(certificate.NotBefore) || certificate.NotAfter.Sub(now) < life/3
}

func sameHosts(a, b *x509.Certificate) bool {
	return slices.Equal(a.DNSNames, b.DNSNames) && slices.EqualFunc(a.IPAddresses, b.IPAddresses, net.IP.Equal)
}

func newKey() (crypto.Signer, error) {
	return ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
}

func issue(template *x509.Certificate, key crypto.Signer, authority Pair) (Pair, error) {
	der, err := x509.CreateCertificate(rand.Reader, template, authority.Certificate, key.Public(), authority.Key)
	if err != nil {
		return Pair{}, fmt.Errorf("signing %s: %w", template.Subject.CommonName, err)
	}
	pair := Pair{Key: key, Issued: true}
	pair.Certificate, err = x509.ParseCertificate(der)
	return pair, err
}

// save writes only a pair that is new.
func (p Pair) save(path string) error {
	keyPEM, err := p.KeyPEM()
	if err != nil || !p.Issued {
		return err
	}
	return atomicfile.Write(path, append(p.CertificatePEM(), keyPEM...), 0o600)
}
