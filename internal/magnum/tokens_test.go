package magnum

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/site/openstack"
)

var errDown = errors.New("it is down")

func TestATokenIsTrustedForAMinuteAndNeverPastItsEnd(t *testing.T) {
	for life, trusted := range map[time.Duration]time.Duration{time.Hour: trustFor, 10 * time.Second: 10 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			var failure error
			tokens := newTokenCache(func(context.Context, string) (*openstack.Caller, error) {
				if failure != nil {
					return nil, failure
				}
				return &openstack.Caller{Expires: time.Now().Add(life)}, nil
			})
			identify := func() error {
				_, err := tokens.identify(t.Context(), "token")
				return err
			}
			require.NoError(t, identify())
			failure = errDown
			time.Sleep(trusted - time.Millisecond)
			require.NoError(t, identify())
			time.Sleep(2 * time.Millisecond)
			require.ErrorIs(t, identify(), errDown)
			failure = openstack.ErrRejected
			require.ErrorIs(t, identify(), openstack.ErrRejected)
			failure = nil
			require.NoError(t, identify(), "no failure is remembered")
		})
	}
}

func TestManyTokensFillNeitherKeystoneNorTheCache(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var open atomic.Int32
		tokens := newTokenCache(func(context.Context, string) (*openstack.Caller, error) {
			assert.LessOrEqual(t, int(open.Add(1)), maxAsking)
			defer open.Add(-1)
			time.Sleep(time.Millisecond)
			return &openstack.Caller{Expires: time.Now().Add(time.Hour)}, nil
		})
		var callers sync.WaitGroup
		for i := range maxTokens + 10 {
			callers.Go(func() {
				_, err := tokens.identify(t.Context(), fmt.Sprint(i))
				assert.NoError(t, err)
			})
		}
		callers.Wait()
		assert.Len(t, tokens.known.Keys(), maxTokens)
	})
}
