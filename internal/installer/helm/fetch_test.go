package helm

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/registry"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/installer"
)

func TestBothKindsOfRepositoryTakeALoginAndAPrivateAuthority(t *testing.T) {
	t.Parallel()
	s, archive := newServer(t, true, "ann:open-sesame"), smallChart(t)
	s.publish("/charts", archive)
	s.push(t, "charts/shop:1.0.0", registry.ChartLayerMediaType, archive)
	for _, scheme := range []string{"https", "oci"} {
		t.Run(scheme, func(t *testing.T) {
			job := s.job(scheme + "://" + s.host() + "/charts")
			job.Username, job.Password = "ann", "open-sesame"
			require.Equal(t, archive, mustPass(t, job).Fetched)

			job.Password = "open-barley"
			require.Equal(t, &installer.Failure{
				Field: "repository", What: "cannot fetch from " + job.Addon.Chart.Repository + ": it answers 401 Unauthorized", Cure: "check the name, and the login if it needs one",
			}, mustFail(t, job))

			job.Addon.Pods.CABundle = ""
			require.Equal(t, "add its certificate authority to the Site's caBundle", mustFail(t, job).Cure)
		})
	}
}

func TestARegistryMayHandOutTokens(t *testing.T) {
	t.Parallel()
	s, archive := newServer(t, true, ""), smallChart(t)
	s.push(t, "shop:1.0.0_build7", registry.ChartLayerMediaType, archive)
	s.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		_, _ = io.WriteString(w, `{"token": "for-`+password+`"}`)
	})
	s.HandleFunc("GET /v2/", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer for-sesame" {
			s.registry.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", `Bearer realm="`+s.URL+`/token",service="charts"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	job := s.job("oci://" + s.host())
	job.Username, job.Password, job.Addon.Chart.Version = "ann", "sesame", "1.0.0+build7"
	require.Equal(t, archive, mustPass(t, job).Fetched)
}

func TestOnlyPinnedChartsComeFromTheMirror(t *testing.T) {
	t.Parallel()
	for _, withTLS := range []bool{true, false} {
		origin, mirror, archive := newServer(t, true, ""), newServer(t, withTLS, ""), smallChart(t)
		origin.publish("/charts", pack(t, files{}))
		mirror.push(t, "copies/"+strings.ReplaceAll(origin.host(), ":", "-")+"/charts/shop:1.0.0", registry.ChartLayerMediaType, archive)
		job := origin.job(origin.URL + "/charts/")
		job.Addon.Pods.Mirror, job.Addon.Pods.PlainHTTP = mirror.host()+"/copies", !withTLS
		require.NotEqual(t, archive, mustPass(t, job).Fetched)

		before := origin.connections.Load()
		job.Addon.Pinned, job.Reach = true, installer.Reach{Trusted: true}
		require.Equal(t, archive, mustPass(t, job).Fetched)
		require.Equal(t, before, origin.connections.Load())

		if job.Addon.Pods.PlainHTTP = false; !withTLS {
			require.Contains(t, mustFail(t, job).Cure, "plainHTTP: true")
		}
	}
}

func TestAnIndexMayPointIntoARegistry(t *testing.T) {
	t.Parallel()
	s, archive := newServer(t, true, "ann:open-sesame"), smallChart(t)
	s.push(t, "team/store:latest-shop", registry.ChartLayerMediaType, archive)
	s.index("", "oci://"+s.host()+"/team/store:latest-shop", "")
	job := s.job(s.URL)
	job.Username, job.Password = "ann", "open-sesame"
	require.Equal(t, archive, mustPass(t, job).Fetched)
}

func TestALoginGoesOnlyToTheRepositorysOwnServer(t *testing.T) {
	t.Parallel()
	s, other, archive := newServer(t, true, "ann:open-sesame"), newServer(t, true, ""), smallChart(t)
	other.file("/shop.tgz", archive)
	other.push(t, "shop:1.0.0", registry.ChartLayerMediaType, archive)
	s.index("/listed", other.URL+"/shop.tgz", "")
	s.index("/pushed", "oci://"+other.host()+"/shop", "")
	s.index("/moved", "shop.tgz", "")
	s.Handle("/moved/shop.tgz", http.RedirectHandler(other.URL+"/shop.tgz", http.StatusFound))
	for _, folder := range []string{"/listed", "/pushed", "/moved"} {
		job := s.job(s.URL + folder)
		job.Username, job.Password, job.Reach.Allowed = "ann", "open-sesame", []string{s.URL, other.URL}
		require.Equal(t, archive, mustPass(t, job).Fetched)
		require.Zero(t, other.logins.Load(), folder)
	}
}

func TestAMistakeInTheSourceNamesItsField(t *testing.T) {
	t.Parallel()
	s, archive := newServer(t, true, ""), smallChart(t)
	s.publish("/good", archive)
	s.file("/page/index.yaml", []byte("<html>"))
	s.index("/tampered", "../good/all/shop.tgz", checksum(nil))
	s.publish("/junk", []byte("junk"))
	s.publish("/large", make([]byte, maxArchive+1))
	s.publish("/bomb", pack(t, files{"zeros": string(make([]byte, 6<<20))}))
	s.publish("/climbing", pack(t, files{"../../etc/passwd": "x"}))
	s.publish("/library", pack(t, files{"Chart.yaml": chartHead + "type: library\n"}))
	s.publish("/partial", pack(t, files{"Chart.yaml": chartHead + "dependencies: [{name: till, version: 1.0.0, repository: 'file:///etc'}]\n"}))
	s.publish("/newer", pack(t, files{"Chart.yaml": chartHead + "kubeVersion: '>=1.35.0-0'\n"}))
	s.Handle("/loop/", http.RedirectHandler("/loop/index.yaml", http.StatusFound))
	s.push(t, "good/shop:1.0.0", registry.ChartLayerMediaType, archive)
	s.push(t, "image/shop:1.0.0", types.OCILayer, archive)
	s.push(t, "large/shop:1.0.0", registry.ChartLayerMediaType, make([]byte, maxArchive+1))
	for _, c := range []struct{ source, chart, version, field, want string }{
		{"https:/good", "shoe", "1.0.0", "chart", `has no chart "shoe"; write "shop"`},
		{"https:/good", "shop", "1.1.0", "version", "choose from 1.10, 1.0.0"},
		{"https:/absent", "shop", "1.0.0", "repository", "404 Not Found; check the URL"},
		{"https:/page", "shop", "1.0.0", "repository", "not that of a Helm repository"},
		{"https:/tampered", "shop", "1.0.0", "repository", "does not have the checksum"},
		{"https:/junk", "shop", "1.0.0", "repository", "not a chart that Helm can read"},
		{"https:/large", "shop", "1.0.0", "repository", "over 8 MiB"},
		{"https:/bomb", "shop", "1.0.0", "repository", "larger than the maximum"},
		{"https:/climbing", "shop", "1.0.0", "repository", "parent directory"},
		{"https:/library", "shop", "1.0.0", "chart", "library chart"},
		{"https:/partial", "shop", "1.0.0", "chart", "without its subchart till"},
		{"https:/newer", "shop", "v1.0.0", "version", "needs Kubernetes >=1.35.0-0, and the cluster has 1.34.3"},
		{"https:/loop", "shop", "1.0.0", "repository", "redirects without end"},
		{"oci:/good", "shop", "1.1.0", "version", "check that it has shop 1.1.0"},
		{"oci:/good", "Shop", "1.0.0", "repository", "lower case"},
		{"oci:/image", "../good/shop", "1.0.0", "repository", "no registry can hold"},
		{"oci:/image", "shop", "1.0.0", "repository", "is not a chart"},
		{"oci:/large", "shop", "1.0.0", "repository", "over 8 MiB"},
	} {
		job := s.job(strings.Replace(c.source, ":", "://"+s.host(), 1))
		job.Addon.Chart.Name, job.Addon.Chart.Version = c.chart, c.version
		failure := mustFail(t, job)
		require.Contains(t, failure.Error(), c.want)
		require.Equal(t, c.field, failure.Field, c.want)
		require.Empty(t, failure.Kind, c.want)
	}
}

func TestWhatAServerSaysIsNotRepeated(t *testing.T) {
	t.Parallel()
	for name, answer := range map[string]http.HandlerFunc{
		"an error": func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "inside-only", http.StatusNotImplemented) },
		"a challenge": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("WWW-Authenticate", `Bearer note="inside-only"`)
			w.WriteHeader(http.StatusUnauthorized)
		},
		"another protocol": func(w http.ResponseWriter, _ *http.Request) {
			if connection, _, err := http.NewResponseController(w).Hijack(); err == nil {
				_, _ = io.WriteString(connection, "inside-only\r\n")
				_ = connection.Close()
			}
		},
	} {
		s := newServer(t, true, "")
		s.Handle("/index.yaml", answer)
		s.Handle("GET /v2/", answer)
		for _, repository := range []string{s.URL, "oci://" + s.host()} {
			failure := mustFail(t, s.job(repository))
			require.Contains(t, failure.What, "cannot fetch from "+repository, name)
			require.NotContains(t, failure.Error(), "inside-only", name)
		}
	}
}

func TestARepositoryThatIsDownIsWorthWaitingFor(t *testing.T) {
	t.Parallel()
	s := newServer(t, false, "")
	s.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	require.Equal(t, installer.Unreachable, mustFail(t, s.job(s.URL)).Kind)
}

func TestAManifestAtAURLHasToHaveItsChecksum(t *testing.T) {
	t.Parallel()
	s, text := newServer(t, true, ""), []byte(configMap("main", "one"))
	s.file("/all.yaml", text)
	job := s.job(s.URL)
	job.Addon.Chart, job.Addon.Manifest = nil, &v1.Manifest{URL: s.URL + "/all.yaml", SHA256: checksum(text)}
	require.Equal(t, "main", rendered(t, job)[0].GetName())

	job.Addon.Manifest.SHA256 = checksum(bytes.ToUpper(text))
	result := Do(t.Context(), job)
	require.Equal(t, "sha256", result.Failure.Field)
	require.Empty(t, result.Fetched)
}
