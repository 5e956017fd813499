package site

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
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

// CheckScope refuses credentials for another scope than a cluster's copy has, since its machines cannot follow.
func (c Credentials) CheckScope(copied Credentials) error {
	was, is := string(copied[ScopeKey]), string(c[ScopeKey])
	if was == "" || was == is {
		return nil
	}
	return Problem{
		What: fmt.Sprintf("the credentials are for %s, and the cluster is in %s", cmp.Or(finding.Printable(is), "no known place"), finding.Printable(was)),
		Cure: "give it credentials for where it is; until then it keeps those that it has",
	}
}

// Certificates keeps only the certificates of a PEM file, since a server's may also hold its key.
func Certificates(file []byte) (certificates []byte) {
	for block, rest := pem.Decode(file); block != nil; block, rest = pem.Decode(rest) {
		if _, err := x509.ParseCertificate(block.Bytes); err == nil {
			certificates = append(certificates, pem.EncodeToMemory(block)...)
		}
	}
	return certificates
}

// SecretReader returns the data of a Secret in one namespace, or ErrNoSecret.
type SecretReader func(ctx context.Context, name string) (Credentials, error)

var (
	// ErrNoSecret says that a Secret does not exist.
	ErrNoSecret = errors.New("no such Secret")
	// ErrNoCredentials is what a Provider that takes none says of any Secret.
	ErrNoCredentials = errors.New("this kind of site takes no credentials")
	// ErrClustersSecret says that a Secret was made for one cluster, and is not for another to use.
	ErrClustersSecret = errors.New("it was made for a cluster")
)

// Login returns the way to a Site's credentials, in v1.CredentialsNamespace. What is wrong with the Secret comes as a Problem.
func (p Providers) Login(at *v1.Site, read SecretReader) Login {
	cure := fmt.Sprintf("run: slipway site login %s (with -f FILE if the Site is not applied yet)", at.Name)
	return p.login(at, v1.CredentialsNamespace, at.Spec.Credentials, read, cure)
}

// OwnLogin is Login for the Secret that a cluster names in its own namespace.
func (p Providers) OwnLogin(at *v1.Site, namespace, name string, read SecretReader) Login {
	return p.login(at, namespace, name, read, fmt.Sprintf("run: slipway site login %s --secret-name %s -n %s", at.Name, name, namespace))
}

// WorkloadLogin is Login for the Secret that a cluster's add-ons are given, be it the Site's or the cluster's own.
func (p Providers) WorkloadLogin(at *v1.Site, namespace, name string, read SecretReader) Login {
	cure := fmt.Sprintf("run: slipway site login %s --workloads", at.Name)
	if name == "" {
		return func(context.Context) (Credentials, error) {
			return nil, Problem{"Site " + at.Name + " has no workloadCredentials", "name a Secret there, and " + cure}
		}
	}
	if namespace != v1.CredentialsNamespace {
		cure += fmt.Sprintf(" --secret-name %s -n %s", name, namespace)
	}
	return p.login(at, namespace, name, read, cure)
}

func (p Providers) login(at *v1.Site, namespace, name string, read SecretReader, cure string) Login {
	return func(ctx context.Context) (Credentials, error) {
		provider, settings := p.For(&at.Spec)
		if provider == nil || settings.Credentials == "" {
			return nil, Problem{"Site " + at.Name + " has no credentials that this Slipway can use", "correct the Site"}
		}
		full := namespace + "/" + name
		secret, err := read(ctx, name)
		switch {
		case errors.Is(err, ErrNoSecret):
			return nil, Problem{"there is no Secret " + full, cure}
		case errors.Is(err, ErrClustersSecret):
			return nil, Problem{fmt.Sprintf("Secret %s cannot be used: %v", full, err), `name one that "slipway site login --secret-name" has made`}
		case err != nil:
			return nil, fmt.Errorf("reading Secret %s: %w", full, err)
		}
		credentials, err := provider.Credentials(settings, secret)
		if err != nil {
			return nil, Problem{fmt.Sprintf("Secret %s cannot be used: %v", full, err), cure}
		}
		return credentials, nil
	}
}
