package proxmox

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/slipway-k8s/slipway/internal/site"
)

// The variables are those that the provider's own guide uses.
const (
	envURL    = "PROXMOX_URL"
	envToken  = "PROXMOX_TOKEN"
	envSecret = "PROXMOX_SECRET"
)

var (
	tokenIDPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([-\w.+@]+@[-\w.]+![-\w.]+)(?:=([^\s"']+))?`) })
	uuidPattern    = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`)
	})
)

// findToken picks a token out of any text that holds one: joined as in the HTTP
// header, or split, as in pveum's table, its JSON, or a file of variables.
func findToken(text string) (ids, secrets []string) {
	for _, found := range tokenIDPattern().FindAllStringSubmatch(text, -1) {
		if ids = append(ids, found[1]); found[2] != "" {
			secrets = append(secrets, found[2])
		}
	}
	if secrets == nil {
		secrets = uuidPattern().FindAllString(tokenIDPattern().ReplaceAllString(text, ""), -1)
	}
	return slices.Compact(ids), slices.Compact(secrets)
}

// tokenOf never repeats what it was given, any part of which may be the secret.
func tokenOf(request site.LoginRequest) (id, secret string, _ error) {
	text := string(request.Given)
	if request.Given == nil {
		text = request.Getenv(envToken)
	}
	ids, secrets := findToken(text)
	if fromEnv := strings.TrimSpace(request.Getenv(envSecret)); secrets == nil && request.Given == nil && fromEnv != "" {
		secrets = []string{fromEnv}
	}
	if ids == nil && request.Ask != nil {
		answer, err := request.Ask("Token ID (USER@REALM!NAME)")
		if err != nil {
			return "", "", err
		}
		var joined []string
		if ids, joined = findToken(answer); joined != nil {
			secrets = joined
		}
	}
	if ids != nil && secrets == nil && request.Ask != nil {
		answer, err := request.Ask("Token secret")
		if err != nil {
			return "", "", err
		}
		secrets = strings.Fields(answer)
	}
	const cure = `give --from the output of "pveum user token add" or USER@REALM!NAME=SECRET, or set ` + envToken + " and " + envSecret
	switch {
	case len(ids) > 1 || len(secrets) > 1:
		return "", "", site.Problem{What: "there is more than one token", Cure: "give only one"}
	case len(ids) == 0 || !isTokenID(ids[0]):
		return "", "", site.Problem{What: "there is no token ID of the form USER@REALM!NAME", Cure: cure}
	case len(secrets) == 0 || !isSecret(secrets[0]):
		return "", "", site.Problem{What: "the token's secret is missing", Cure: cure}
	}
	return ids[0], secrets[0], nil
}
