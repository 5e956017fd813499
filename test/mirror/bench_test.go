//go:build bench

package mirror

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	imagev1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/test/harness"
)

const (
	imageCount = 40
	latency    = 30 * time.Millisecond
	rounds     = 3
)

// far puts a registry behind TLS and a delay, and returns its HOST:PORT there.
func far(b *testing.B, registry string) string {
	b.Helper()
	behind := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: registry})
	behind.Transport = &http.Transport{MaxIdleConnsPerHost: 100}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(latency)
		behind.ServeHTTP(w, r)
	}))
	b.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func push(b *testing.B, reference string, layers ...imagev1.Layer) {
	b.Helper()
	image, err := mutate.ConfigFile(empty.Image, &imagev1.ConfigFile{OS: "linux", Architecture: "amd64", RootFS: imagev1.RootFS{Type: "layers"}})
	require.NoError(b, err)
	image, err = mutate.AppendLayers(image, layers...)
	require.NoError(b, err)
	tag, err := name.NewTag(reference)
	require.NoError(b, err)
	require.NoError(b, remote.Write(tag, image))
}

func layer(b *testing.B, size int64) imagev1.Layer {
	b.Helper()
	made, err := random.Layer(size, types.DockerLayer)
	require.NoError(b, err)
	return made
}

func timed(b *testing.B, cmd *exec.Cmd) float64 {
	b.Helper()
	began := time.Now()
	harness.MustExec(b, cmd)
	return time.Since(began).Seconds()
}

func median(samples []float64) float64 { return slices.Sorted(slices.Values(samples))[len(samples)/2] }

func BenchmarkBesideSkopeo(b *testing.B) {
	_, err := exec.LookPath("skopeo")
	harness.Need(b, err == nil, "this needs Debian's package skopeo")
	registry, p := harness.StartRegistry(b), harness.NewPlane(b, harness.Binary(b))
	origin, bases := far(b, registry), []imagev1.Layer{layer(b, 2<<20), layer(b, 2<<20), layer(b, 2<<20), layer(b, 2<<20)}
	var also, listed []string
	for i := range imageCount {
		repository := fmt.Sprintf("team/image-%d", i)
		push(b, registry+"/"+repository+":v1", bases[i%len(bases)], layer(b, 4<<20), layer(b, 64<<10))
		also, listed = append(also, "--also", origin+"/"+repository+":v1"), append(listed, repository+": [v1]")
	}
	list := filepath.Join(p.Dir, p.Write(b, "list.yaml", fmt.Sprintf("%q: {tls-verify: false, images: {%s}}", origin, strings.Join(listed, ", "))))
	copies := map[string]func(to string) *exec.Cmd{
		"slipway": func(to string) *exec.Cmd {
			return p.Command(append([]string{"mirror", "push", "--mirror", to, "--insecure", to, "--insecure", origin}, also...)...)
		},
		"skopeo": func(to string) *exec.Cmd {
			return exec.CommandContext(b.Context(), "skopeo", "--insecure-policy", "sync", "--all", "--src", "yaml", "--dest", "docker", "--dest-tls-verify=false", list, to+"/copies")
		},
	}
	seconds := map[string][]float64{}
	for range rounds {
		for _, tool := range []string{"slipway", "skopeo"} {
			to := far(b, harness.StartRegistry(b))
			for _, run := range []string{"first", "repeat"} {
				seconds[tool+run] = append(seconds[tool+run], timed(b, copies[tool](to)))
			}
		}
	}
	for run, target := range map[string]float64{"first": 2, "repeat": 3} {
		ours, theirs := median(seconds["slipway"+run]), median(seconds["skopeo"+run])
		if b.Logf("%s copy: %.2f s beside skopeo's %.2f s, %.1f times as fast", run, ours, theirs, theirs/ours); theirs/ours < target {
			b.Errorf("the target for the %s copy is %.0f times", run, target)
		}
	}
}

// peak runs a command, and returns the most memory that it held, in MB.
func peak(b *testing.B, cmd *exec.Cmd) int64 {
	b.Helper()
	harness.MustExec(b, cmd)
	return cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss * 1024 / 1e6
}

func BenchmarkMemory(b *testing.B) {
	origin, p := harness.StartRegistry(b), harness.NewPlane(b, harness.Binary(b))
	// A child's peak starts at its parent's, so this process never holds a layer.
	idle := peak(b, p.Command("version"))
	for _, size := range []int64{100e6, 1000e6} {
		big, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) {
			return io.NopCloser(io.LimitReader(rand.NewChaCha8([32]byte{1}), size)), nil
		}, tarball.WithCompressionLevel(0))
		require.NoError(b, err)
		image, bundle := fmt.Sprintf("%s/big:%d", origin, size), filepath.Join(p.Dir, "bundle.tar")
		push(b, image, big)
		first, second := harness.StartRegistry(b), harness.StartRegistry(b)
		for _, args := range [][]string{
			{"push", "--also", image, "--mirror", first, "--insecure", first}, {"save", bundle, "--also", image}, {"load", bundle, "--mirror", second, "--insecure", second},
		} {
			above := peak(b, p.Command(slices.Concat([]string{"mirror"}, args, []string{"--insecure", origin})...)) - idle
			if b.Logf("%s of a %d MB layer: %d MB above the idle %d MB", args[0], size/1e6, above, idle); above >= 100 {
				b.Error("the target is under 100 MB")
			}
		}
		require.NoError(b, os.Remove(bundle))
	}
}
