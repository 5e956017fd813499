// Package refresh asks upstream for the releases that a catalogue lacks.
package refresh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"golang.org/x/sync/errgroup"

	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/versions"
)

const (
	// DefaultTimeout is the time that each component gets, waits included.
	DefaultTimeout = 2 * time.Minute

	parallel         = 4
	maxProblemLength = 300
)

// Options are a refresh's surroundings.
type Options struct {
	// Getenv gives GOPROXY and the HTTP proxy's variables.
	Getenv func(string) string
	// DefaultGoProxy stands for a GOPROXY that is not set.
	DefaultGoProxy string
	// Keychain has the registries' credentials. With none, requests are anonymous.
	Keychain authn.Keychain
	// Timeout is DefaultTimeout if zero.
	Timeout time.Duration
	// Waiting, if set, is told of each pause that a server asks for.
	Waiting func(host string, pause time.Duration)
}

// Result is what was learnt of one component.
type Result struct {
	Name string `json:"name"`
	From string `json:"from"`
	// Checked is set if the list of releases was read.
	Checked bool `json:"checked"`
	// Releases are the new ones, oldest first.
	Releases []string `json:"newReleases,omitempty"`
	// Contracts are those of the minors that had none.
	Contracts map[string]string `json:"newContracts,omitempty"`
	// NotChecked says what could not be read, and why.
	NotChecked string `json:"notChecked,omitempty"`
}

type refresher struct {
	Options
	catalogue *versions.Catalogue
	client    *http.Client
}

// Run looks up components that have an upstream. One that fails does not stop the rest.
func Run(ctx context.Context, catalogue *versions.Catalogue, components []string, options Options) []Result {
	transport := newTransport(options)
	defer transport.base.CloseIdleConnections()
	r := refresher{Options: options, catalogue: catalogue, client: &http.Client{Transport: transport}}
	r.Timeout = cmp.Or(r.Timeout, DefaultTimeout)

	results := make([]Result, len(components))
	var group errgroup.Group
	group.SetLimit(parallel)
	for i, name := range components {
		group.Go(func() error {
			results[i] = r.component(ctx, name)
			return nil
		})
	}
	_ = group.Wait()
	return results
}

func (r refresher) component(ctx context.Context, name string) Result {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	upstream := r.catalogue.Upstream(name)
	result := Result{Name: name, From: upstream.String()}
	tags, err := r.tags(ctx, upstream)
	if err == nil && !slices.ContainsFunc(tags, func(tag string) bool { return r.catalogue.IsReleaseTag(name, tag) }) {
		// An error page or a wrong address must not pass for "nothing new".
		err = errors.New("it lists no release like those in the catalogue")
	}
	if err != nil {
		result.NotChecked = r.problem(err)
		return result
	}
	result.Checked, result.Releases = true, r.catalogue.Unlisted(name, tags)
	if lacking := r.catalogue.WithoutContract(name, result.Releases); len(lacking) > 0 && upstream.Metadata != "" {
		if result.Contracts, err = r.contracts(ctx, upstream.Metadata, lacking); err != nil {
			result.NotChecked = "metadata.yaml: " + r.problem(err)
		}
	}
	return result
}

func (r refresher) tags(ctx context.Context, upstream versions.Upstream) ([]string, error) {
	switch {
	case upstream.GoModule != "":
		return r.moduleVersions(ctx, upstream.GoModule)
	case upstream.Image != "":
		return r.imageTags(ctx, upstream.Image)
	}
	return r.chartVersions(ctx, upstream.HelmRepository, upstream.Chart)
}

// problem is short and printable, since it may quote a server. It leaves out the URL, which may hold a password.
func (r refresher) problem(err error) string {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Sprintf("no full answer within %s", r.Timeout)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	text := []rune(finding.Printable(err.Error()))
	if len(text) > maxProblemLength {
		return string(text[:maxProblemLength]) + "..."
	}
	return string(text)
}
