package site

import "crypto/x509"

// Roots returns the system's authorities, and some more in PEM form.
func Roots(authorities []byte) *x509.CertPool {
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	roots.AppendCertsFromPEM(authorities)
	return roots
}
