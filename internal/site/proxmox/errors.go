package proxmox

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	pve "github.com/luthermonson/go-proxmox"

	"github.com/slipway-k8s/slipway/internal/site"
)

// The stages of getting in, as errors name them.
const (
	stageReach = "cannot reach"
	stageTrust = "cannot trust"
	stageLogIn = "cannot log in to"
)

// explain says at which stage a call failed, and what to do.
func (s session) explain(path string, err error) site.Problem {
	path, _, _ = strings.Cut(path, "?")
	stage := func(name, why, cure string) site.Problem {
		return site.Problem{What: fmt.Sprintf("%s %s: %s", name, s.server, why), Cure: cure}
	}
	const reachCure = "check the URL, and that Proxmox is up and no firewall is in the way"
	answer, answered := errors.AsType[*pve.APIError](err)
	transport, unsent := errors.AsType[*url.Error](err)
	untrusted, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return stage(stageReach, "no answer to "+path+" in time", reachCure)
	case isUntrusted && errors.As(err, new(x509.UnknownAuthorityError)):
		return stage(stageTrust, "an unknown authority signed its certificate",
			`give "slipway site login" that authority with --ca-file; Proxmox's own is /etc/pve/pve-root-ca.pem on any host`)
	case isUntrusted:
		return stage(stageTrust, untrusted.Err.Error(), "use a name that the certificate has, or renew the certificate")
	case unsent:
		return stage(stageReach, site.Steady(transport.Err), reachCure)
	case !answered:
		return notProxmox(path)
	case answer.StatusCode == http.StatusUnauthorized:
		return stage(stageLogIn, "it rejects the token "+s.tokenID,
			`check the secret, and that neither the token nor its user is expired or disabled; then run "slipway site login"`)
	case answer.StatusCode == http.StatusForbidden:
		return site.Problem{What: fmt.Sprintf("Proxmox refuses %s to %s: %s", path, s.tokenID, site.Said(answer.Message)), Cure: `grant what "slipway site check" names`}
	case answer.StatusCode < http.StatusInternalServerError && answer.StatusCode != http.StatusBadRequest:
		return notProxmox(path)
	}
	return site.Problem{What: fmt.Sprintf("Proxmox answers %s with %d %s", path, answer.StatusCode, site.Said(answer.Message)), Cure: "look at the host in Proxmox, and try again"}
}

func notProxmox(path string) site.Problem {
	return site.Problem{What: "the answer to " + path + " is not Proxmox's", Cure: urlCure}
}
