package magnum

import (
	"context"
	"crypto/sha256"
	"regexp"
	"time"

	"golang.org/x/sync/singleflight"
	utilcache "k8s.io/apimachinery/pkg/util/cache"

	"github.com/slipway-k8s/slipway/internal/site/openstack"
)

const (
	// trustFor is how long a token that is revoked may still pass.
	trustFor  = time.Minute
	maxTokens = 4096
	// maxAsking spares Keystone a flood of made-up tokens.
	maxAsking = 32
	askingFor = 20 * time.Second
)

var tokenPattern = regexp.MustCompile(`^[!-~]+$`)

// tokenCache remembers Keystone's yes, and never its no or its silence.
type tokenCache struct {
	ask    func(context.Context, string) (*openstack.Caller, error)
	known  *utilcache.LRUExpireCache
	asking singleflight.Group
	turns  chan struct{}
}

func newTokenCache(ask func(context.Context, string) (*openstack.Caller, error)) *tokenCache {
	return &tokenCache{ask: ask, known: utilcache.NewLRUExpireCache(maxTokens), turns: make(chan struct{}, maxAsking)}
}

func (t *tokenCache) identify(ctx context.Context, token string) (*openstack.Caller, error) {
	key := sha256.Sum256([]byte(token))
	if caller, ok := t.known.Get(key); ok {
		return caller.(*openstack.Caller), nil
	}
	if len(token) > maxHeaderBytes || !tokenPattern.MatchString(token) {
		return nil, openstack.ErrRejected
	}
	answer, err, _ := t.asking.Do(token, func() (any, error) {
		ctx, cancel := context.WithTimeout(ctx, askingFor)
		defer cancel()
		select {
		case t.turns <- struct{}{}:
			defer func() { <-t.turns }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		caller, err := t.ask(ctx, token)
		if err == nil {
			t.known.Add(key, caller, min(trustFor, time.Until(caller.Expires)))
		}
		return caller, err
	})
	caller, _ := answer.(*openstack.Caller)
	return caller, err
}
