package refresh_test

import (
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/slipway-k8s/slipway/internal/refresh"
)

// busyAtFirst serves a Helm index after some refusals, and counts the requests.
func busyAtFirst(t *testing.T, refusals int32, code int, header map[string]string) (upstream string, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	return chartIn(serve(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) > refusals {
			files(map[string]string{"/index.yaml": helmIndex})(w, r)
			return
		}
		for key, value := range header {
			w.Header().Set(key, value)
		}
		w.WriteHeader(code)
	}).URL), requests
}

func TestRateLimits(t *testing.T) {
	t.Parallel()
	github := func(reset time.Duration) map[string]string {
		return map[string]string{"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": strconv.FormatInt(time.Now().Add(reset).Unix(), 10)}
	}
	for name, c := range map[string]struct {
		refusals, requests int32
		code               int
		header             map[string]string
		pause              time.Duration
		problem            string
	}{
		"a pause is kept":             {1, 2, 429, map[string]string{"Retry-After": "1"}, time.Second, ""},
		"with none given":             {1, 2, 503, nil, 250 * time.Millisecond, ""},
		"GitHub's is over":            {1, 2, 403, github(-time.Second), 0, ""},
		"GitHub's is too long":        {1, 1, 403, github(time.Hour), 0, "limits the rate of requests; try again in"},
		"a date that is too late":     {1, 1, 429, map[string]string{"Retry-After": time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)}, 0, "try again in"},
		"busy for good":               {99, 4, 429, map[string]string{"Retry-After": "0"}, 0, "429 Too Many Requests 4 times"},
		"a plain refusal is no limit": {1, 1, 403, nil, 0, "403 Forbidden"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			upstream, requests := busyAtFirst(t, c.refusals, c.code, c.header)
			start, told := time.Now(), false
			result := run(t, refresh.Options{Waiting: func(string, time.Duration) { told = true }}, upstream)[0]
			if c.problem == "" {
				requireFound(t, result, "v1.1.0")
			} else {
				requireNotChecked(t, result, c.problem)
			}
			assert.Equal(t, c.requests, requests.Load())
			assert.GreaterOrEqual(t, time.Since(start), c.pause)
			assert.True(t, c.pause > 0 || !told)
		})
	}
}

func TestAHostThatAskedForAPauseIsLeftAlone(t *testing.T) {
	upstream, requests := busyAtFirst(t, 99, http.StatusTooManyRequests, map[string]string{"Retry-After": "3600"})
	for _, result := range run(t, refresh.Options{}, upstream, upstream, upstream, upstream, upstream, upstream, upstream, upstream) {
		requireNotChecked(t, result, "limits the rate")
	}
	assert.LessOrEqual(t, requests.Load(), int32(4), "only those that were under way")
}

func TestAnHTTPProxyIsUsed(t *testing.T) {
	proxy := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "http://charts.example.test/index.yaml", r.RequestURI)
		files(map[string]string{"/index.yaml": helmIndex})(w, r)
	})
	requireFound(t, run(t, environment(map[string]string{"http_proxy": proxy.URL}), chartIn("http://charts.example.test"))[0], "v1.1.0")
}

func TestAnAnswerHasLimitsOfTimeAndSize(t *testing.T) {
	t.Parallel()
	stalling := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	requireNotChecked(t, run(t, refresh.Options{Timeout: 50 * time.Millisecond}, chartIn(stalling.URL))[0], "no full answer within 50ms")

	endless := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		chunk := []byte(strings.Repeat(" ", 1<<16))
		for err := error(nil); err == nil; {
			_, err = w.Write(chunk)
		}
	})
	requireNotChecked(t, run(t, refresh.Options{}, chartIn(endless.URL))[0], "more than 32 MiB")
}
