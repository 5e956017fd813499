package vsphere

import (
	"crypto/sha1"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/vmware/govmomi/vim25/soap"
)

// parseThumbprint takes govc's, OpenSSL's or a browser's spelling, and returns the one that the provider compares with.
func parseThumbprint(text string) (string, error) {
	text = text[strings.LastIndexByte(text, '=')+1:]
	sum, err := hex.DecodeString(strings.Join(strings.Fields(strings.ReplaceAll(text, ":", "")), ""))
	if err != nil || len(sum) != 0 && len(sum) != sha1.Size && len(sum) != sha256.Size {
		return "", errors.New("the thumbprint is neither a SHA-256 nor a SHA-1 in hexadecimal")
	}
	return strings.ReplaceAll(fmt.Sprintf("% X", sum), " ", ":"), nil
}

// chain is what a server presents, its own certificate first.
type chain []*x509.Certificate

func (c chain) thumbprint() string { return soap.ThumbprintSHA256(c[0]) }

func (c chain) has(thumbprint string) bool {
	return thumbprint == c.thumbprint() || thumbprint == soap.ThumbprintSHA1(c[0])
}

// verify takes the system's authorities if it is given none.
func (c chain) verify(server string, authority []byte) error {
	options := x509.VerifyOptions{DNSName: sdkURL(server).Hostname(), Intermediates: x509.NewCertPool()}
	for _, certificate := range c[1:] {
		options.Intermediates.AddCert(certificate)
	}
	if len(authority) > 0 {
		options.Roots = x509.NewCertPool()
		options.Roots.AppendCertsFromPEM(authority)
	}
	_, err := c[0].Verify(options)
	return err
}

// untrustedError ends a handshake, before anything is sent.
type untrustedError struct {
	presented chain
	why       error
}

func (e untrustedError) Error() string { return e.why.Error() }

// trustAsProvider accepts what the provider accepts, so that a check fails when it would: a certificate
// that the system trusts, or one with the thumbprint whose only fault is its authority or its name.
func trustAsProvider(server, thumbprint string) *tls.Config {
	return verifyingWith(func(presented chain) error {
		err := presented.verify(server, nil)
		if err == nil || soap.IsCertificateUntrusted(err) && presented.has(thumbprint) {
			return nil
		}
		return untrustedError{presented, err}
	})
}

// verifyingWith puts a check in the place of the library's, which knows no thumbprints.
func verifyingWith(check func(chain) error) *tls.Config {
	return &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error { return check(state.PeerCertificates) }}
}
