package spec

import (
	"net/url"
	"regexp"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

const maxScopes = 20

// scope is RFC 6749's, less the comma at which kubelogin would split it.
var scope = regexp.MustCompile(`^[!#-+\--\[\]-~]{1,255}$`)

func validateOIDC(r finding.Report, oidc *v1.OIDC) {
	if oidc == nil {
		return
	}
	if oidc.IssuerURL != "" && validateArgValue(r.Field("issuerURL"), oidc.IssuerURL) {
		validateIssuer(r.Field("issuerURL"), oidc.IssuerURL)
	}
	validateArgValue(r.Field("clientID"), oidc.ClientID)
	validateAuthorities(r.Field("caBundle"), oidc.CABundle, maxFileBytes)
	validateArgValue(r.Field("usernameClaim"), oidc.UsernameClaim)
	validateArgValue(r.Field("groupsClaim"), oidc.GroupsClaim)
	validatePrefix(r.Field("usernamePrefix"), oidc.UsernamePrefix)
	validatePrefix(r.Field("groupsPrefix"), oidc.GroupsPrefix)
	if oidc.GroupsPrefix == v1.NoPrefix {
		r.Field("groupsPrefix").Warn("whoever can name a group system:masters at the issuer has full rights in the cluster", "leave it out, unless you trust the issuer that far")
	}
	validateEach(r.Field("extraScopes"), oidc.ExtraScopes, maxScopes, "scopes", func(at finding.Report, name string) {
		if !scope.MatchString(name) {
			at.Error(finding.Quote(name)+" is not a scope", "give one to an entry, such as email")
		}
	})
}

// validateIssuer has the API server's rules. With a URL that breaks them, that would not start.
func validateIssuer(r finding.Report, text string) {
	const discovery = "/.well-known/openid-configuration"
	switch issuer, err := url.Parse(text); {
	case err != nil || issuer.User != nil || strings.ContainsAny(text, "?# ") || issuer.Host == "" && strings.Contains(text, "@"):
		r.Error("this is not the URL of an issuer", "write https://HOST or https://HOST/PATH, without a user, a query or a fragment")
	case issuer.Scheme == "http":
		r.Error("the API server takes an issuer only over HTTPS", "serve it with TLS, and write "+finding.Quote("https"+text[len("http"):]))
	case issuer.Scheme != "https" || issuer.Hostname() == "":
		r.Error(finding.Quote(text)+" is not an HTTPS URL", "write one such as https://login.example.org")
	case strings.HasSuffix(text, discovery):
		r.Error("this is the issuer's discovery document", "write "+finding.Quote(strings.TrimSuffix(text, discovery)))
	}
}

func validatePrefix(r finding.Report, prefix string) {
	if validateArgValue(r, prefix) && strings.HasPrefix(prefix, "system:") {
		r.Error("names that start with system: are Kubernetes' own", "choose another prefix")
	}
}

func requireIssuer(r finding.Report, oidc *v1.OIDC) {
	if oidc != nil && oidc.IssuerURL == "" {
		r.Field("issuerURL").Error("an issuer is required", "give its URL, such as https://login.example.org")
	}
	if oidc != nil && oidc.ClientID == "" {
		r.Field("clientID").Error("a client ID is required", "give the one that the issuer has for this cluster")
	}
}
