package console

import (
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"
)

// LinkLifetime is how long a link waits to be used.
const LinkLifetime = 10 * time.Minute

const (
	sessionCookie = "slipway-console"
	tokenField    = "token"
	maxBodySize   = 4 << 20
	newLinkCure   = "Press Enter where slipway console runs, or start it again, and open the link that it prints."
)

var (
	errOtherHost = &problem{Status: http.StatusMisdirectedRequest, Title: "This is not the console's address", Cure: "Use the host and port that slipway console printed."}
	errSpentLink = &problem{Status: http.StatusForbidden, Title: "This link has been used, or has expired", Cure: newLinkCure}
	errNoSession = &problem{Status: http.StatusForbidden, Title: "This browser has not been let in", Cure: newLinkCure}
	errForeign   = &problem{Status: http.StatusForbidden, Title: "This request did not come from the console", Cure: "Nothing was changed. Go back to the console's own page."}
	errTooLarge  = &problem{Status: http.StatusRequestEntityTooLarge, Title: "The form is too large, or damaged", Cure: "Put the cluster in a file, and use slipway apply."}
)

// gate keeps out the host's other users, and the other pages in the user's browser.
//
// A browser sends a cookie to every port of a host, and takes all those ports for one site. So
// the pages are under a secret prefix, which is the cookie's path: another server on loopback is
// not sent the cookie. And SameSite is not relied on: a form needs the origin and a token too.
type gate struct {
	address                netip.AddrPort
	prefix, session, token string

	mutex   sync.Mutex
	link    string
	expires time.Time
}

func newGate(address netip.AddrPort) *gate {
	return &gate{address: address, prefix: "/" + strings.ToLower(rand.Text()), session: rand.Text(), token: rand.Text()}
}

func (g *gate) newLink(now time.Time) string {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.link, g.expires = rand.Text(), now.Add(LinkLifetime)
	return "http://" + g.address.String() + "/enter?link=" + g.link
}

// redeem spends a link, and returns the session's cookie or nil.
func (g *gate) redeem(link string, now time.Time) *http.Cookie {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if !isSecret(link, g.link) || !now.Before(g.expires) {
		return nil
	}
	g.expires = time.Time{}
	return &http.Cookie{Name: sessionCookie, Value: g.session, Path: g.prefix + "/", HttpOnly: true, SameSite: http.SameSiteStrictMode}
}

// checkHost refuses a name that someone has pointed at loopback.
func (g *gate) checkHost(r *http.Request) *problem {
	if r.Host != g.address.String() && r.Host != fmt.Sprintf("localhost:%d", g.address.Port()) {
		return errOtherHost
	}
	return nil
}

func (g *gate) checkSession(r *http.Request) *problem {
	// A server on another port can add a cookie of the same name, which must not hide ours.
	hasCookie := slices.ContainsFunc(r.CookiesNamed(sessionCookie), func(cookie *http.Cookie) bool { return isSecret(cookie.Value, g.session) })
	if !hasCookie || !strings.HasPrefix(r.URL.Path, g.prefix+"/") {
		return errNoSession
	}
	if from := r.Header.Get("Sec-Fetch-Site"); from == "same-site" || from == "cross-site" {
		return errForeign
	}
	switch {
	case r.Method == http.MethodGet, r.Method == http.MethodHead:
	case r.Method != http.MethodPost, r.Header.Get("Origin") != "http://"+r.Host:
		return errForeign
	case r.ParseForm() != nil:
		return errTooLarge
	case !isSecret(r.PostForm.Get(tokenField), g.token):
		return errForeign
	}
	return nil
}

func isSecret(given, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}

func withPolicy(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "+
			"form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		// With no-referrer, a browser would also withhold the Origin of a form.
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}
