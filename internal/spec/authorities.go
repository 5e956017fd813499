package spec

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"

	"github.com/slipway-k8s/slipway/internal/finding"
)

const (
	// These keep a machine's bootstrap data within the 64 KiB that OpenStack takes.
	maxSiteBundleBytes = 16 << 10
	maxAuthorities     = 10

	certificateBlock = "CERTIFICATE"
)

// Certificates returns each certificate of a PEM bundle in PEM form. They are
// sorted and spelt one way, so that tidying a bundle replaces no machine.
func Certificates(bundle string) (certificates []string) {
	for block, rest := pem.Decode([]byte(bundle)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == certificateBlock {
			certificates = append(certificates, string(pem.EncodeToMemory(&pem.Block{Type: certificateBlock, Bytes: block.Bytes})))
		}
	}
	slices.Sort(certificates)
	return slices.Compact(certificates)
}

// Bundle joins Certificates.
func Bundle(bundle string) string { return strings.Join(Certificates(bundle), "") }

// validateAuthorities never repeats the text, which may be a key.
func validateAuthorities(r finding.Report, bundle string, limit int) {
	const cure = "give whole certificates, each from its BEGIN CERTIFICATE line to its END line, after caBundle: |"
	if strings.Contains(bundle, "PRIVATE KEY") {
		r.Error("this holds a private key", "give only certificates, and replace the key if others have seen this")
		return
	}
	if bundle == "" || !validateLength(r, "the bundle", len(bundle), limit, "it to your own authorities") {
		return
	}
	count := 0
	for block, rest := pem.Decode([]byte(bundle)); block != nil; block, rest = pem.Decode(rest) {
		count++
		if _, err := x509.ParseCertificate(block.Bytes); err != nil || block.Type != certificateBlock {
			r.Error(fmt.Sprintf("block %d is not a certificate", count), cure)
			return
		}
		if !validateLength(r, fmt.Sprintf("certificate %d", count), len(pem.EncodeToMemory(block)), maxFileBytes, "it, or put it in the node image") {
			return
		}
	}
	// The decoder passes over a block that is cut short.
	if count == 0 || count != strings.Count(bundle, "-----BEGIN") {
		r.Error("this is not a list of certificates in PEM form", cure)
		return
	}
	validateCount(r, count, maxAuthorities, "certificates")
}
