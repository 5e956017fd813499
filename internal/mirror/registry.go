package mirror

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	imagev1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/egress"
)

// ErrMissing is an item that a registry does not have.
var ErrMissing = errors.New("the registry does not have it")

// Access says how registries are called.
type Access struct {
	// Logins uses those in Docker's config.json, and its credential helpers.
	Logins bool
	// Insecure has the hosts that may do without TLS, or have any certificate.
	Insecure []string
	// Waits are those before each new attempt at a request that has failed.
	Waits []time.Duration
}

// Registry is a mirror or, without one, every item's origin.
type Registry struct {
	way     egress.Settings
	access  Access
	options []remote.Option
	puller  *remote.Puller
	pusher  *remote.Pusher
}

// Open calls nobody yet.
func Open(way egress.Settings, access Access) *Registry {
	road := lazy(sync.OnceValue(func() http.RoundTripper { return NewTransport(way, access.Insecure) }))
	r := &Registry{way: way, access: access, options: []remote.Option{
		// The copy counts its own jobs and attempts.
		remote.WithTransport(road), remote.WithJobs(math.MaxInt16), remote.WithRetryBackoff(remote.Backoff{Steps: 1}),
	}}
	if access.Logins {
		r.options = append(r.options, remote.WithAuthFromKeychain(&keychain{}))
	}
	// Only an option can be wrong.
	r.puller, _ = remote.NewPuller(r.options...)
	r.pusher, _ = remote.NewPusher(r.options...)
	return r
}

// String returns the mirror's HOST/PREFIX, or nothing for no mirror.
func (r *Registry) String() string {
	if r == nil {
		return ""
	}
	return r.way.Mirror
}

// OfSite returns a Site's mirror as its machines see it, or nil if it has none.
func OfSite(site v1.SiteSpec) *Registry {
	if site.Registry == nil {
		return nil
	}
	return Open(egress.OfSite(site), Access{})
}

// keychain runs a credential helper once for a registry, and not for each of its repositories.
type keychain struct{ byRegistry sync.Map }

func (k *keychain) Resolve(target authn.Resource) (authn.Authenticator, error) {
	resolve, _ := k.byRegistry.LoadOrStore(target.RegistryStr(), sync.OnceValues(func() (authn.Authenticator, error) {
		return authn.DefaultKeychain.Resolve(target)
	}))
	return resolve.(func() (authn.Authenticator, error))()
}

// Image returns where an item is, and its image for a platform.
func (r *Registry) Image(ctx context.Context, item Item, platform imagev1.Platform) (name.Reference, imagev1.Image, error) {
	reference, err := r.parse(item.In(r.way))
	if err != nil {
		return nil, nil, err
	}
	image, err := remote.Image(reference, append(slices.Clip(r.options), remote.WithContext(ctx), remote.WithPlatform(platform))...)
	return reference, image, explain(reference, err)
}

func (r *Registry) parse(reference string) (name.Reference, error) {
	host, _, _ := strings.Cut(reference, "/")
	if mirror, _, _ := strings.Cut(r.way.Mirror, "/"); slices.Contains(r.access.Insecure, host) || r.way.PlainHTTP && host == mirror {
		return name.ParseReference(reference, name.Insecure)
	}
	return name.ParseReference(reference)
}

// at returns the item's reference, or that of a digest in its repository.
func (r *Registry) at(item Item, digest imagev1.Hash) (name.Reference, error) {
	if digest.Hex == "" {
		return r.parse(item.In(r.way))
	}
	return r.parse(join(repositoryOf(item.In(r.way)), "", digest.String()))
}

func (r *Registry) digest(ctx context.Context, item Item) (digest imagev1.Hash, _ error) {
	reference, err := r.at(item, digest)
	if err != nil {
		return digest, err
	}
	err = r.again(ctx, func() error {
		found, err := r.puller.Head(ctx, reference)
		if err == nil {
			digest = found.Digest
		}
		return err
	})
	return digest, explain(reference, err)
}

// Has reports whether the registry has an item.
func (r *Registry) Has(ctx context.Context, item Item) (bool, error) {
	_, err := r.digest(ctx, item)
	if errors.Is(err, ErrMissing) {
		return false, nil
	}
	return err == nil, err
}

func (r *Registry) read(ctx context.Context, item Item, digest imagev1.Hash) (found manifest, _ error) {
	reference, err := r.at(item, digest)
	if err != nil {
		return found, err
	}
	err = r.again(ctx, func() error {
		got, err := r.puller.Get(ctx, reference)
		if err == nil {
			found = newManifest(got.MediaType, got.Manifest)
		}
		return err
	})
	if found.Size > maxManifest {
		return manifest{}, fmt.Errorf("its manifest is over %d MiB", maxManifest>>20)
	}
	return found, explain(reference, err)
}

// open makes one attempt, since only its caller can begin again.
func (r *Registry) open(ctx context.Context, item Item, blob imagev1.Descriptor) (io.ReadCloser, error) {
	reference, err := r.at(item, blob.Digest)
	if err != nil {
		return nil, err
	}
	layer, err := r.puller.Layer(ctx, reference.(name.Digest))
	if err != nil {
		return nil, explain(reference, err)
	}
	content, err := layer.Compressed()
	return content, explain(reference, err)
}

// again repeats what fails, unless waiting cannot help.
func (r *Registry) again(ctx context.Context, attempt func() error) error {
	err := attempt()
	for _, wait := range r.access.Waits {
		if err == nil || isFinal(err) {
			break
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
			err = attempt()
		}
	}
	return err
}

func isFinal(err error) bool {
	if answer, ok := errors.AsType[*transport.Error](err); ok {
		return answer.StatusCode < http.StatusInternalServerError && answer.StatusCode != http.StatusRequestTimeout && answer.StatusCode != http.StatusTooManyRequests
	}
	return errors.Is(err, ErrDamaged) || errors.Is(err, errLeftOut) || errors.Is(err, http.ErrSchemeMismatch) ||
		errors.As(err, new(*tls.CertificateVerificationError)) || errors.As(err, new(*fs.PathError))
}

// explainedError has its cure, and its cause for those who ask.
type explainedError struct {
	text   string
	causes []error
}

func (e explainedError) Error() string   { return e.text }
func (e explainedError) Unwrap() []error { return e.causes }

func explain(reference name.Reference, err error) error {
	if err == nil || errors.As(err, new(explainedError)) {
		return err
	}
	host, status := reference.Context().RegistryStr(), 0
	if answer, ok := errors.AsType[*transport.Error](err); ok {
		status = answer.StatusCode
	}
	say := func(text string, also ...error) error { return explainedError{host + text, append(also, err)} }
	switch certificate, untrusted := errors.AsType[*tls.CertificateVerificationError](err); {
	case status == http.StatusNotFound:
		return say(" does not have "+reference.Context().RepositoryStr()+" at "+reference.Identifier(), ErrMissing)
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return say(` refuses ` + reference.Context().RepositoryStr() + `; check the name, and "docker login ` + host + `"`)
	case untrusted:
		return say(" is not trusted: " + certificate.Err.Error() + "; give its authority in the Site's caBundle, or with --ca-file")
	case errors.Is(err, http.ErrSchemeMismatch):
		return say(" answers without TLS; allow that with the Site's plainHTTP, or with --insecure " + host)
	}
	if upload, ok := errors.AsType[*url.Error](err); ok && (errors.Is(err, ErrDamaged) || errors.Is(err, errLeftOut)) {
		// The fault is the source's, and an upload's address has hundreds of characters.
		return explainedError{upload.Err.Error(), []error{err}}
	}
	// At a private address the client has also tried plain HTTP, and been stopped.
	text, _, _ := strings.Cut(err.Error(), `; Get "http://`)
	return say(": " + text)
}
