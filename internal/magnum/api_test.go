package magnum

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/magnum/wire"
	"github.com/slipway-k8s/slipway/internal/site"
)

// apiBehind has no objects, so a request that reaches its handler panics.
func apiBehind(t *testing.T, keystoneURL string) *api {
	t.Helper()
	login := site.Credentials{"clouds.yaml": fmt.Appendf(nil, "clouds: {a: {auth: {auth_url: %q, application_credential_id: a, application_credential_secret: b}}}", keystoneURL+"/v3")}
	a, err := newAPI(store{}, "cloud", v1.Magnum{}, login)
	require.NoError(t, err)
	return a
}

func TestNoRouteIsServedWithoutKeystonesYes(t *testing.T) {
	const token = `{"token": {"user": {"id": "u"}, "project": {"id": %q}, "roles": [{"name": %q}], "expires_at": "%d-01-01T00:00:00Z"}}`
	for name, test := range map[string]struct {
		status int
		says   string
		want   int
	}{
		"an unknown token":    {404, "{}", 401},
		"an expired one":      {200, fmt.Sprintf(token, "p", "admin", 2001), 401},
		"an empty answer":     {200, "{}", 401},
		"no project":          {200, fmt.Sprintf(token, "", "admin", 2999), 403},
		"no role of ours":     {200, fmt.Sprintf(token, "p", "swiftoperator", 2999), 403},
		"an outage":           {500, fmt.Sprintf(token, "p", "admin", 2999), 503},
		"a proxy's fine page": {200, "<html>", 503},
	} {
		t.Run(name, func(t *testing.T) {
			keystone := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.WriteHeader(test.status)
				_, _ = io.WriteString(w, test.says)
			}))
			defer keystone.Close()
			a := apiBehind(t, keystone.URL)
			for _, route := range routes {
				method, path, _ := strings.Cut(regexp.MustCompile(`{\w+}`).ReplaceAllString(route.pattern, "x"), " ")
				if !strings.HasPrefix(path, "/v1/") {
					continue
				}
				for given, want := range map[string]int{"token": test.want, "": 401} {
					request, answer := httptest.NewRequestWithContext(t.Context(), method, path, nil), httptest.NewRecorder()
					request.Header.Set("X-Auth-Token", given)
					request.Header.Set(wire.VersionHeader, "container-infra latest")
					a.ServeHTTP(answer, request)
					assert.Equal(t, want, answer.Code, "%s: %s", route.pattern, answer.Body)
				}
			}
		})
	}
}

// onePipe is a listener with a single connection, whose deadlines follow synctest's clock.
type onePipe chan net.Conn

func (p onePipe) Accept() (net.Conn, error) {
	if connection, open := <-p; open {
		return connection, nil
	}
	return nil, net.ErrClosed
}

func (onePipe) Close() error   { return nil }
func (onePipe) Addr() net.Addr { return &net.TCPAddr{} }

func TestAClientThatStopsSendingIsDropped(t *testing.T) {
	start := "POST " + signInPath("p") + " HTTP/1.1\r\nHost: a\r\n"
	for sent, want := range map[string]struct {
		after time.Duration
		says  string
	}{
		start:                                {headerTimeout, "^$"},
		start + "Content-Length: 9\r\n\r\n{": {readTimeout, "408"},
		start + "Content-Length: 1048577\r\n\r\n": {0, "413"},
	} {
		synctest.Test(t, func(t *testing.T) {
			near, far := net.Pipe()
			listener, server := make(onePipe, 1), newHTTPServer(apiBehind(t, "http://127.0.0.1:1").ServeHTTP)
			listener <- far
			close(listener)
			require.ErrorIs(t, server.Serve(listener), net.ErrClosed)
			started := time.Now()
			_, err := io.WriteString(near, sent)
			require.NoError(t, err)
			answer := bufio.NewReader(near)
			line, _ := answer.ReadString('\n')
			assert.Regexp(t, want.says, line)
			assert.Equal(t, want.after, time.Since(started))
			_, err = io.Copy(io.Discard, answer)
			require.NoError(t, err)
		})
	}
}
