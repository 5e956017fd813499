package site

import (
	"context"
	"errors"
	"fmt"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// Credentials is the data of a Secret.
type Credentials map[string][]byte

// ScopeKey is the key under which a cluster's copy of its credentials says what they
// reach, such as a project and region. The value is no secret.
const ScopeKey = "scope"

// Login returns a Site's credentials. A connection that needs none never calls it.
type Login func(ctx context.Context) (Credentials, error)

// Login returns the way to credentials that are at hand.
func (c Credentials) Login() Login {
	return func(context.Context) (Credentials, error) { return c, nil }
}

// SecretReader returns the data of a Secret in v1.CredentialsNamespace, or ErrNoSecret.
type SecretReader func(ctx context.Context, name string) (Credentials, error)

// ErrNoSecret says that a Site's Secret does not exist.
var ErrNoSecret = errors.New("no such Secret")

// Login returns the way to a Site's credentials. What is wrong with the Secret comes as a Problem.
func (p Providers) Login(at *v1.Site, read SecretReader) Login {
	return func(ctx context.Context) (Credentials, error) {
		provider, settings := p.For(&at.Spec)
		if provider == nil || settings.Credentials == "" {
			return nil, Problem{"Site " + at.Name + " has no credentials that this Slipway can use", "correct the Site"}
		}
		name := v1.CredentialsNamespace + "/" + settings.Credentials
		cure := fmt.Sprintf("run: slipway site login %s (with -f FILE if the Site is not applied yet)", at.Name)
		secret, err := read(ctx, settings.Credentials)
		if errors.Is(err, ErrNoSecret) {
			return nil, Problem{"there is no Secret " + name, cure}
		} else if err != nil {
			return nil, fmt.Errorf("reading Secret %s: %w", name, err)
		}
		credentials, err := provider.Credentials(settings, secret)
		if err != nil {
			return nil, Problem{fmt.Sprintf("Secret %s cannot be used: %v", name, err), cure}
		}
		return credentials, nil
	}
}
