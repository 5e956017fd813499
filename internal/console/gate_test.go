package console

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/slipway-k8s/slipway/internal/operate"
)

const ownHost = "127.0.0.1:8800"

// visit is a request that the gate lets through, until a test changes it.
type visit struct {
	method, path string
	header       http.Header
	host         string
	form         url.Values
}

func newConsole(t *testing.T) *Console {
	t.Helper()
	c, err := New(netip.MustParseAddrPort(ownHost), Options{Manager: &operate.Manager{Config: &rest.Config{}}, User: "someone"})
	require.NoError(t, err)
	return c
}

func (v visit) send(t *testing.T, c *Console) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(t.Context(), v.method, v.path, strings.NewReader(v.form.Encode()))
	request.Host, request.Header = v.host, v.header
	response := httptest.NewRecorder()
	c.handler().ServeHTTP(response, request)
	return response
}

func TestTheGate(t *testing.T) {
	// There is no such page, so a request that passes needs no manager.
	const passed = http.StatusNotFound
	c := newConsole(t)
	cookie := sessionCookie + "=" + c.gate.session
	for name, test := range map[string]struct {
		change func(*visit)
		want   int
	}{
		"a form of its own": {func(*visit) {}, passed},
		"by the name localhost": {func(v *visit) {
			v.host = "localhost:8800"
			v.header.Set("Origin", "http://localhost:8800")
		}, passed},
		"a cookie that another port added": {func(v *visit) { v.header.Set("Cookie", sessionCookie+"=other; "+cookie) }, passed},
		"another name for loopback":        {func(v *visit) { v.host = "example.org:8800" }, http.StatusMisdirectedRequest},
		"no cookie":                        {func(v *visit) { v.header.Del("Cookie") }, http.StatusForbidden},
		"a wrong cookie":                   {func(v *visit) { v.header.Set("Cookie", sessionCookie+"=other") }, http.StatusForbidden},
		"the cookie without the prefix":    {func(v *visit) { v.method, v.path = http.MethodGet, "/" }, http.StatusForbidden},
		"no origin":                        {func(v *visit) { v.header.Del("Origin") }, http.StatusForbidden},
		"the origin of another port":       {func(v *visit) { v.header.Set("Origin", "http://127.0.0.1:3000") }, http.StatusForbidden},
		"a read from another port": {func(v *visit) {
			v.method = http.MethodGet
			v.header.Set("Sec-Fetch-Site", "same-site")
		}, http.StatusForbidden},
		"no token":             {func(v *visit) { v.form.Del(tokenField) }, http.StatusForbidden},
		"the token in the URL": {func(v *visit) { v.path, v.form = v.path+"?"+v.form.Encode(), nil }, http.StatusForbidden},
		"another method":       {func(v *visit) { v.method = http.MethodPut }, http.StatusForbidden},
		"a form without end":   {func(v *visit) { v.form.Set("document", strings.Repeat("x", maxBodySize)) }, http.StatusRequestEntityTooLarge},
	} {
		t.Run(name, func(t *testing.T) {
			v := visit{method: http.MethodPost, path: c.path("nothing"), host: ownHost, form: url.Values{tokenField: {c.gate.token}}, header: http.Header{
				"Cookie": {cookie}, "Origin": {"http://" + ownHost}, "Content-Type": {"application/x-www-form-urlencoded"},
			}}
			test.change(&v)
			response := v.send(t, c)
			require.Equal(t, test.want, response.Code)
			assert.Contains(t, response.Header().Get("Content-Security-Policy"), "default-src 'none'")
			if test.want != passed {
				for _, secret := range []string{c.gate.prefix, c.gate.session, c.gate.token, c.User} {
					assert.NotContains(t, fmt.Sprint(response.Header(), response.Body), secret)
				}
			}
		})
	}
}

func TestALinkWorksOnceAndNotForLong(t *testing.T) {
	g, now := newConsole(t).gate, time.Now()
	newLink := func() string {
		_, link, _ := strings.Cut(g.newLink(now), "link=")
		return link
	}
	assert.Nil(t, g.redeem("", now), "before there is any")
	earlier, link := newLink(), newLink()
	assert.Nil(t, g.redeem(earlier, now))
	assert.Nil(t, g.redeem(link, now.Add(LinkLifetime)))

	cookie := g.redeem(link, now)
	require.NotNil(t, cookie)
	assert.Equal(t, g.prefix+"/", cookie.Path, "which keeps it from other ports")
	assert.True(t, cookie.HttpOnly)
	assert.Nil(t, g.redeem(link, now))
}
