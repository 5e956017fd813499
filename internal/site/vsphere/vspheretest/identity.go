package vspheretest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/vmware/govmomi/vim25/soap"
)

// identity is a private authority, and the server's certificate from it.
type identity struct{ authority, certificate tls.Certificate }

func newIdentity(t testing.TB) identity {
	authority := issue(t, &x509.Certificate{
		Subject: pkix.Name{CommonName: "VMCA"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign, NotAfter: time.Now().Add(Day),
	}, nil)
	return identity{authority, issue(t, serverCertificate(Day), &authority)}
}

// Day is a life that outlasts any test.
const Day = 24 * time.Hour

func serverCertificate(life time.Duration) *x509.Certificate {
	return &x509.Certificate{Subject: pkix.Name{CommonName: "vcenter"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(life)}
}

func issue(t testing.TB, certificate *x509.Certificate, by *tls.Certificate) tls.Certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	if certificate.NotBefore = time.Now().Add(-2 * Day); by == nil {
		by = &tls.Certificate{Leaf: certificate, PrivateKey: key}
	}
	signed, err := x509.CreateCertificate(rand.Reader, certificate, by.Leaf, key.Public(), by.PrivateKey)
	require.NoError(t, err)
	leaf, err := x509.ParseCertificate(signed)
	require.NoError(t, err)
	return tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key, Leaf: leaf}
}

// Renew has the same authority issue a new certificate, and ends the connections that saw the old one.
func (s *Server) Renew(life time.Duration) {
	defer s.front.CloseClientConnections()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.identity.certificate = issue(s.t, serverCertificate(life), &s.identity.authority)
}

// Certificate is the server's own.
func (s *Server) Certificate() *x509.Certificate {
	return locked(s, func() *x509.Certificate { return s.identity.certificate.Leaf })
}

// Thumbprint is its SHA-256.
func (s *Server) Thumbprint() string { return soap.ThumbprintSHA256(s.Certificate()) }

// Authority is in PEM form.
func (s *Server) Authority() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.identity.authority.Leaf.Raw})
}
