package mirror_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	imagev1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/egress"
	"github.com/slipway-k8s/slipway/internal/mirror"
)

func TestAPushKeepsDigestsAndARepeatOnlyAsks(t *testing.T) {
	from, items := stock(t)
	to := newServer(t)
	_, err := to.open().Push(t.Context(), from.open(), items, mirror.Options{})
	require.NoError(t, err)
	assert.Equal(t, 1, from.count("GET", digestOf(t, layer(t, 1))), "a layer that two have is fetched once")
	requireCopied(t, from, to, items)
	assert.Equal(t, from.whole(items[3]), to.whole(mirror.Item{Name: "a.example/pinned:1"}), "a registry collects what has no tag")

	from.fail(nil)
	to.fail(nil)
	outcomes, err := to.open().Push(t.Context(), from.open(), items, mirror.Options{})
	require.NoError(t, err)
	assert.Zero(t, from.count("GET", "/m/")+to.count("P", "/"))
	for _, outcome := range outcomes {
		assert.True(t, outcome.Present, outcome.Name)
	}

	moved := from.put(items[0].Name, image(t, "amd64", 1, 9))
	_, err = to.open().Push(t.Context(), from.open(), items, mirror.Options{})
	require.NoError(t, err)
	requireCopied(t, from, to, []mirror.Item{moved})
}

func TestTwoDigestsOfOneTagBothArrive(t *testing.T) {
	from, to, old := newServer(t), newServer(t), image(t, "amd64", 1)
	items := mirror.Merge([]mirror.Item{from.put("a.example/x:1@"+digestOf(t, old), old), from.put("a.example/x:1", image(t, "amd64", 2))})
	_, err := to.open().Push(t.Context(), from.open(), items, mirror.Options{})
	require.NoError(t, err)
	requireCopied(t, from, to, items)
}

func TestAPlatformNarrowsAllButWhatIsNamedByDigest(t *testing.T) {
	from, items := stock(t)
	to, only := newServer(t), mirror.Options{Platforms: []imagev1.Platform{{OS: "linux", Architecture: "arm64"}}}
	for _, present := range []bool{false, true} {
		outcomes, err := to.open().Push(t.Context(), from.open(), items[2:4], only)
		require.NoError(t, err)
		assert.Equal(t, present, outcomes[0].Present)
	}
	assert.Equal(t, []int{0, 1}, []int{from.count("GET", digestOf(t, layer(t, 10))), from.count("GET", digestOf(t, layer(t, 11)))})
	assert.NotEmpty(t, to.whole(items[2]))
	requireCopied(t, from, to, items[3:4])

	only.Platforms[0].Architecture = "s390x"
	_, err := to.open().Push(t.Context(), from.open(), items[2:3], only)
	require.ErrorContains(t, err, "none of the platforms")
}

func TestAFailureOnEitherSideLeavesNoTagAndTheNextRunGoesOn(t *testing.T) {
	for _, side := range []string{"origin", "mirror"} {
		from, items := stock(t)
		to := newServer(t)
		failing := map[string]*server{"origin": from, "mirror": to}[side]
		failing.fail(cut(digestOf(t, layer(t, 11)), 99))
		outcomes, err := to.open().Push(t.Context(), from.open(), items, mirror.Options{})
		require.ErrorContains(t, err, items[2].Name, side)
		assert.NotEmpty(t, outcomes[2].Error)
		assert.Empty(t, to.whole(items[2]))
		requireCopied(t, from, to, items[:2])

		from.fail(nil)
		failing.fail(cut(digestOf(t, layer(t, 11)), 2))
		_, err = to.open().Push(t.Context(), from.open(), items, mirror.Options{})
		require.NoError(t, err, "two failures are tried again")
		assert.Zero(t, from.count("GET", digestOf(t, layer(t, 10))), "what had arrived is not fetched again")
		requireCopied(t, from, to, items)
	}
}

func TestEachRefusalSaysItsCure(t *testing.T) {
	s, items := stock(t)
	plain := httptest.NewServer(s.Config.Handler)
	defer plain.Close()
	plainHost := plain.Listener.Addr().String()
	for _, c := range []struct {
		way      egress.Settings
		insecure string
		want     string
	}{
		{egress.Settings{Mirror: s.host() + "/m"}, "", "with --ca-file"},
		{egress.Settings{Mirror: s.host() + "/m"}, "other.example", "with --ca-file"},
		{egress.Settings{Mirror: s.host() + "/m"}, s.host(), ""},
		{egress.Settings{Mirror: s.host() + "/m", PlainHTTP: true}, "", "with --ca-file"},
		{egress.Settings{Mirror: plainHost + "/m"}, "", "with --insecure " + plainHost},
		{egress.Settings{Mirror: plainHost + "/m"}, plainHost, ""},
		{egress.Settings{Mirror: plainHost + "/m", PlainHTTP: true}, "", ""},
	} {
		has, err := mirror.Open(c.way, mirror.Access{Insecure: []string{c.insecure}}).Has(t.Context(), items[0])
		if assert.Equal(t, c.want == "", has, "%+v: %v", c, err); c.want != "" {
			assert.ErrorContains(t, err, c.want)
		}
	}
}

func TestACredentialHelperIsRunOnceForARegistry(t *testing.T) {
	from, items := stock(t)
	to, dir := newServer(t), t.TempDir()
	to.fail(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Authorization") == "Basic "+base64.StdEncoding.EncodeToString([]byte("ada:sesame")) {
			return false
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
		return true
	})
	helper := filepath.Join(dir, "docker-credential-test")
	require.NoError(t, os.WriteFile(helper, []byte("#!/bin/sh\necho run >>\"$0.runs\"\necho '{\"Username\": \"ada\", \"Secret\": \"sesame\"}'\n"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "config.json"), fmt.Appendf(nil, `{"credHelpers": {%q: "test"}}`, to.host()), 0o600))
	t.Setenv("DOCKER_CONFIG", dir)
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))

	_, err := to.open().Push(t.Context(), from.open(), items, mirror.Options{})
	require.ErrorContains(t, err, "docker login "+to.host())
	_, err = mirror.Open(to.way(), mirror.Access{Logins: true}).Push(t.Context(), from.open(), items, mirror.Options{})
	require.NoError(t, err)
	runs, err := os.ReadFile(helper + ".runs")
	require.NoError(t, err)
	assert.Equal(t, "run\n", string(runs))
}

func TestAnArtifactComesBackAsItsFiles(t *testing.T) {
	to, item := newServer(t), mirror.ReleaseItem("infrastructure-proxmox", "v0.9.1", "proxmox")
	_, err := to.open().Files(t.Context(), item)
	require.ErrorIs(t, err, mirror.ErrMissing)
	files := []mirror.File{{Name: "components.yaml", Data: []byte("a: b")}, {Name: "metadata.yaml", Data: []byte("c: d")}}
	for _, present := range []bool{false, true} {
		item.Content = mirror.NewFiles(files...)
		outcomes, err := to.open().Push(t.Context(), nil, []mirror.Item{item}, mirror.Options{})
		require.NoError(t, err)
		assert.Equal(t, present, outcomes[0].Present)
	}
	got, err := to.open().Files(t.Context(), item)
	require.NoError(t, err)
	assert.Equal(t, files, got)
}

func TestNamesInEachLayout(t *testing.T) {
	flat := egress.Settings{Mirror: "m.example/p", Flat: true}
	var items []mirror.Item
	for _, line := range []string{
		"nginx docker.io/library/nginx:latest nginx:latest",
		"registry.k8s.io/coredns/coredns:v1 registry.k8s.io/coredns/coredns:v1 coredns:v1",
		"quay.io/calico/node:v3 quay.io/calico/node:v3 calico/node:v3",
		"quay.io/cilium/operator:v1 quay.io/cilium/operator:v1 cilium-operator:v1",
		"registry.k8s.io/sig-storage/livenessprobe:v2 registry.k8s.io/sig-storage/livenessprobe:v2 csi-livenessprobe:v2",
		"a.example:5000/b/c:1 a.example-5000/b/c:1 c:1",
	} {
		names := strings.Fields(line)
		item, err := mirror.NewItem(mirror.Image, names[0], "")
		require.NoError(t, err)
		assert.Equal(t, []string{"m.example/p/" + names[1], "m.example/p/" + names[2]}, []string{item.In(egress.Settings{Mirror: flat.Mirror}), item.In(flat)})
		items = append(items, item)
	}
	chart, err := mirror.ChartItem("https://Charts.example/stable/", "c", "1+build", "")
	require.NoError(t, err)
	assert.Equal(t, "m.example/p/charts.example/stable/c:1_build", chart.In(flat))
	require.NoError(t, mirror.Clash(append(items, chart), flat))
	require.ErrorContains(t, mirror.Clash(append(items, mirror.Item{Kind: mirror.Image, Name: "b.example/c:1"}), flat), "would both be m.example/p/c:1")

	for _, wrong := range []string{"", "a b", "A.example/B", "a.example/../b", "a.example/b@sha256:short", "a.example/b:t?g"} {
		_, err := mirror.NewItem(mirror.Image, wrong, "")
		assert.Error(t, err, wrong)
	}
}
