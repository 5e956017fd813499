package proxmox

import (
	"crypto/x509"
	"errors"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
)

// The keys of a Secret, as the provider reads them.
const (
	keyURL      = "url"
	keyTokenID  = "token"
	keySecret   = "secret"
	keyRootCA   = "root_ca"
	keyInsecure = "insecure"
)

// Credentials implements site.Provider. Its errors repeat nothing of the Secret.
func (Provider) Credentials(at *v1.SiteSpec, secret site.Credentials) (site.Credentials, error) {
	server, err := baseURL(string(secret[keyURL]))
	// "kubectl create secret --from-file" leaves a newline.
	id, value := strings.TrimSpace(string(secret[keyTokenID])), strings.TrimSpace(string(secret[keySecret]))
	switch authority := secret[keyRootCA]; {
	case err != nil || !isTokenID(id) || !isSecret(value):
		return nil, errors.New("it does not hold the url, token and secret of a Proxmox API token")
	case server != at.Proxmox.URL:
		return nil, errors.New("it was made for another URL than the Site's")
	case len(authority) > 0 && !x509.NewCertPool().AppendCertsFromPEM(authority):
		return nil, errors.New("its root_ca holds no certificate in PEM form")
	}
	return credentialsOf(server, id, value, secret[keyRootCA]), nil
}

func credentialsOf(server, tokenID, secret string, authority []byte) site.Credentials {
	// Without the key "insecure", the provider would verify no certificate.
	credentials := site.Credentials{keyURL: []byte(server), keyTokenID: []byte(tokenID), keySecret: []byte(secret), keyInsecure: []byte("false")}
	if len(authority) > 0 {
		credentials[keyRootCA] = authority
	}
	return credentials
}

// isTokenID holds for USER@REALM!NAME, if that can stand between single quotes.
func isTokenID(text string) bool {
	account, name, _ := strings.Cut(text, "!")
	at := strings.LastIndexByte(account, '@')
	return at > 0 && isName(account[at+1:]) && isName(name) && isSecret(text) && !strings.ContainsAny(text, `'"=:/,`)
}

// isSecret holds for what can go into an HTTP header as one word.
func isSecret(text string) bool {
	const maxLength = 256
	return text != "" && len(text) <= maxLength && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}
