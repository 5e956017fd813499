package spec

import (
	"crypto/tls"
	"slices"
	"strings"

	"github.com/slipway-k8s/slipway/internal/finding"
)

// maxCiphers keeps the flag within Cluster API's limit on its length.
const maxCiphers = 20

// One of these must be listed, or Go's HTTP/2 server does not start.
const (
	http2WithRSA   = "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"
	http2WithECDSA = "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256"
)

// validateCiphers knows what Kubernetes knows: Go's suites, and two older spellings.
func validateCiphers(r finding.Report, names []string) {
	sound := []string{"TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305", "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305"}
	var weak, fixed []string
	for _, suite := range slices.Concat(tls.CipherSuites(), tls.InsecureCipherSuites()) {
		switch {
		case suite.Insecure:
			weak = append(weak, suite.Name)
		case slices.Contains(suite.SupportedVersions, tls.VersionTLS12):
			sound = append(sound, suite.Name)
		default:
			fixed = append(fixed, suite.Name)
		}
	}
	allKnown := len(names) > 0 && len(names) <= maxCiphers
	validateEach(r, names, maxCiphers, "cipher suites", func(at finding.Report, name string) {
		switch {
		case slices.Contains(sound, name):
		case slices.Contains(weak, name):
			at.Warn(name+" has known weaknesses", "leave it out, unless a client has no other")
		case slices.Contains(fixed, name):
			at.Warn(name+" is of TLS 1.3, whose suites are always on", "leave it out")
		default:
			allKnown = false
			at.Error("Kubernetes has no cipher suite "+finding.Quote(name), finding.Pick(name, sound))
		}
	})
	switch {
	case !allKnown:
	case !slices.Contains(names, http2WithRSA) && !slices.Contains(names, http2WithECDSA):
		r.Error("the server would not start, since HTTP/2 requires a suite that is not listed", "add "+http2WithRSA)
	case !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, "_RSA_") }):
		r.Warn("the certificates that kubeadm and the kubelet make have RSA keys, so only TLS 1.3 would work with them", "add "+http2WithRSA)
	}
}
