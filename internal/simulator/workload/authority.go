package workload

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"net"
	"time"

	"github.com/slipway-k8s/slipway/internal/names"
)

const apiServerName = "kube-apiserver"

// KeyPair is a certificate authority, in PEM.
type KeyPair struct{ Certificate, Key string }

type authorities struct{ api, etcd authority }

type authority struct {
	source KeyPair
	pair   tls.Certificate
	// serving admits only the clients that this authority signed.
	serving *tls.Config
}

// Trust gives the cluster the authorities of its API server and of etcd. They
// are not stored, so that their keys stay in the manager's encrypted Secrets.
func (c *Cluster) Trust(api, etcd KeyPair) (err error) {
	if known := c.authorities.Load(); known != nil && known.api.source == api && known.etcd.source == etcd {
		return nil
	}
	var next authorities
	if next.api, err = newAuthority(api, apiServerName, names.ProxiedAPI(c.Identity().ID)); err != nil {
		return fmt.Errorf("the cluster's CA is not usable: %w", err)
	}
	if next.etcd, err = newAuthority(etcd, "etcd"); err != nil {
		return fmt.Errorf("etcd's CA is not usable: %w", err)
	}
	c.authorities.Store(&next)
	return nil
}

func newAuthority(source KeyPair, server string, dnsNames ...string) (a authority, err error) {
	a.source = source
	if a.pair, err = tls.X509KeyPair([]byte(source.Certificate), []byte(source.Key)); err != nil {
		return a, err
	}
	certificate, err := a.issue(server, a.pair.Leaf.NotAfter, dnsNames...)
	clients := x509.NewCertPool()
	clients.AddCert(a.pair.Leaf)
	a.serving = &tls.Config{
		Certificates: []tls.Certificate{certificate}, ClientCAs: clients, ClientAuth: tls.RequireAndVerifyClientCert,
		NextProtos: []string{"h2", "http/1.1"}, MinVersion: tls.VersionTLS12,
	}
	return a, err
}

func (a authority) issue(server string, expiry time.Time, dnsNames ...string) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject: pkix.Name{CommonName: server}, IPAddresses: []net.IP{loopback.AsSlice()}, DNSNames: dnsNames,
		NotBefore: a.pair.Leaf.NotBefore, NotAfter: expiry,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}, a.pair.Leaf, key.Public(), a.pair.PrivateKey)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
}
