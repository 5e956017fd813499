package vsphere

import (
	"cmp"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
)

// The keys of a Secret, and of a cluster's copy. The provider reads the user name and the password.
const (
	// KeyServer is HOST, or HOST:PORT.
	KeyServer   = "server"
	KeyUsername = "username"
	KeyPassword = "password"
	// KeyThumbprint is the certificate's SHA-256 or SHA-1, in capitals with colons. A login always
	// stores the former. Without the key, only the system's authorities are trusted.
	KeyThumbprint = "thumbprint"
	// KeyCA is optional, in PEM form. The provider takes none, so it comes with a thumbprint.
	KeyCA = "ca.crt"
)

// Credentials implements site.Provider. Its errors repeat nothing of the Secret.
func (Provider) Credentials(at *v1.SiteSpec, secret site.Credentials) (site.Credentials, error) {
	server, err := serverOf(string(secret[KeyServer]))
	// "kubectl create secret --from-file" leaves a newline.
	user, password := strings.TrimSpace(string(secret[KeyUsername])), strings.TrimRight(string(secret[KeyPassword]), "\r\n")
	thumbprint, badThumbprint := parseThumbprint(string(secret[KeyThumbprint]))
	switch authority := site.Certificates(secret[KeyCA]); {
	case cmp.Or(err, checkLogin(user, password)) != nil:
		return nil, errors.New("it does not hold the server, username and password of a vCenter")
	case server != at.VSphere.Server:
		return nil, errors.New("it was made for another server than the Site's")
	case badThumbprint != nil:
		return nil, badThumbprint
	case len(secret[KeyCA]) > 0 && authority == nil:
		return nil, errors.New("its ca.crt holds no certificate in PEM form")
	case authority != nil && thumbprint == "":
		return nil, errors.New("it has a ca.crt and no thumbprint, which is all that the provider takes")
	default:
		return credentialsOf(server, user, password, thumbprint, authority), nil
	}
}

func credentialsOf(server, user, password, thumbprint string, authority []byte) site.Credentials {
	credentials := site.Credentials{KeyServer: []byte(server), KeyUsername: []byte(user), KeyPassword: []byte(password), site.ScopeKey: []byte("vCenter " + server)}
	if thumbprint != "" {
		credentials[KeyThumbprint] = []byte(thumbprint)
	}
	if len(authority) > 0 {
		credentials[KeyCA] = authority
	}
	return credentials
}

func checkLogin(user, password string) error {
	const maxLength = 256
	for _, part := range [][2]string{{"user name", user}, {"password", password}} {
		switch what, text := part[0], part[1]; {
		case text == "":
			return errors.New("there is no " + what)
		case len(text) > maxLength || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl):
			return errors.New("the " + what + " is not one line of at most 256 bytes")
		}
	}
	return nil
}
