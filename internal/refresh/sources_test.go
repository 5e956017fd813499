package refresh_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/refresh"
)

const thingModule = "{goModule: example.test/Thing}"

var moduleLists = map[string]string{"/example.test/!thing/@v/list": "v1.0.1\nv0.9.0\nv1.0.0\n", "/example.test/!thing/v2/@v/list": "v2.0.0\n"}

func TestGoProxiesAreAskedAsGoAsksThem(t *testing.T) {
	good, lacking, broken := serve(t, files(moduleLists)).URL, serve(t, status(http.StatusGone)).URL, serve(t, status(http.StatusInternalServerError)).URL
	for proxies, problem := range map[string]string{
		good:                        "",
		good + "/,direct":           "",
		lacking + "," + good:        "",
		broken + "|" + good:         "",
		broken + "," + good:         "500",
		lacking + ",direct," + good: "410",
		"direct":                    "GOPROXY names no proxy",
		"":                          "GOPROXY names no proxy",
		"off":                       "GOPROXY names no proxy",
	} {
		result := run(t, environment(map[string]string{"GOPROXY": proxies}), thingModule)[0]
		if problem == "" {
			requireFound(t, result, "v1.0.1", "v2.0.0")
		} else {
			requireNotChecked(t, result, problem)
		}
	}
	requireNotChecked(t, run(t, environment(map[string]string{"GOPROXY": good, "GOPRIVATE": "example.test"}), thingModule)[0], "GOPRIVATE")
}

func TestAProxysLoginIsUsedAndNeverShown(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user+password != "tokensecret" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		files(moduleLists)(w, r)
	})
	options := environment(map[string]string{"GOPROXY": strings.Replace(server.URL, "//", "//token:secret@", 1)})
	requireFound(t, run(t, options, thingModule)[0], "v1.0.1", "v2.0.0")

	server.Close()
	result := run(t, options, thingModule)[0]
	requireNotChecked(t, result, "refused")
	assert.NotRegexp(t, "token|secret", fmt.Sprint(result))
}

func TestContractsComeFromTheNewestPublishedMetadata(t *testing.T) {
	const series = "releaseSeries: [{major: 1, minor: 0, contract: v1beta2}, {major: 1, minor: 10, contract: v1beta2}]"
	for _, c := range []struct {
		list, metadata, problem string
		want                    map[string]string
	}{
		{"v1.10.0 v1.10.1", series, "", map[string]string{"1.10": "v1beta2"}},
		{"v1.0.1", series, "", nil},
		{"v1.10.0 v1.11.0", series, "metadata.yaml: it gives no contract for 1.11", map[string]string{"1.10": "v1beta2"}},
		{"v1.10.0", "releaseSeries: [{major: 1, minor: 10, contract: <b>}]", "no contract for 1.10", map[string]string{}},
		{"v1.10.1", series, "404", nil},
	} {
		server := serve(t, files(map[string]string{"/example.test/p/@v/list": c.list, "/v1.10.0/metadata.yaml": c.metadata}))
		result := run(t, environment(map[string]string{"GOPROXY": server.URL}), `{goModule: example.test/p, metadata: "`+server.URL+`/{version}/metadata.yaml"}`)[0]
		assert.Equal(t, strings.Fields(c.list), result.Releases)
		assert.Equal(t, c.want, result.Contracts, c.list)
		assert.Contains(t, result.NotChecked, c.problem)
		assert.Equal(t, c.problem == "", result.NotChecked == "", result.NotChecked)
	}
}

func TestTagsComeFromARealRegistry(t *testing.T) {
	image := serve(t, registry.New(registry.Logger(log.New(io.Discard, "", 0))).ServeHTTP).Listener.Addr().String() + "/team/thing"
	for _, tag := range []string{"v1.0.0", "v1.2.0", "latest", "v1.2.0-arm"} {
		reference, err := name.NewTag(image + ":" + tag)
		require.NoError(t, err)
		require.NoError(t, remote.Write(reference, empty.Image, remote.WithContext(t.Context())))
	}
	results := run(t, refresh.Options{}, "{image: "+image+"}", "{image: "+image+"-else}")
	requireFound(t, results[0], "v1.2.0")
	requireNotChecked(t, results[1], "NAME_UNKNOWN")
}

// pagedRegistry has a tag on each page, and is busy once on the second.
func pagedRegistry(t *testing.T, pages int) string {
	busy := true
	return "{image: " + serve(t, func(w http.ResponseWriter, r *http.Request) {
		page := len(r.URL.Query().Get("last"))
		if page == 1 && busy {
			busy = false
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		if page+1 < pages {
			w.Header().Set("Link", fmt.Sprintf(`</v2/thing/tags/list?last=%s>; rel="next"`, strings.Repeat("x", page+1)))
		}
		_, _ = fmt.Fprintf(w, `{"tags": ["v1.1.%d"]}`, page)
	}).Listener.Addr().String() + "/thing}"
}

func TestPagesAreFollowedButNotForEver(t *testing.T) {
	results := run(t, refresh.Options{}, pagedRegistry(t, 3), pagedRegistry(t, 1000))
	requireFound(t, results[0], "v1.1.0", "v1.1.1", "v1.1.2")
	requireNotChecked(t, results[1], "over 200 pages")
}

func TestOneBadSourceDoesNotStopTheRest(t *testing.T) {
	server := serve(t, files(map[string]string{
		"/good/index.yaml": helmIndex, "/page/index.yaml": "<html>\x1b[2J" + strings.Repeat("x", 1000), "/other/index.yaml": "entries: {}",
		"/empty/index.yaml": "entries: {thing: [{version: latest}]}",
	})).URL
	results := run(t, refresh.Options{}, chartIn(server+"/page"), chartIn(server+"/other"), chartIn(server+"/empty"), chartIn(server+"/absent"), chartIn(server+"/good/"))
	for i, problem := range []string{"not a Helm index", "no chart thing", "lists no release", "404 Not Found"} {
		requireNotChecked(t, results[i], problem)
		assert.Regexp(t, `^[[:print:]]{1,310}$`, results[i].NotChecked)
	}
	requireFound(t, results[4], "v1.1.0")
}
