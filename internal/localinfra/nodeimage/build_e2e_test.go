//go:build e2e && linux

package nodeimage

import (
	"bytes"
	"context"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/localinfra/exactmode"
)

const (
	sharedSite    = "/var/lib/slipway-local"
	childSiteName = "NODEIMAGE_TEST_CHILD_SITE"
)

func skipOrFail(t *testing.T, howTo string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(howTo)
	}
	t.Skip(howTo)
}

func realBinaries(t *testing.T, version string) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	require.NoError(t, err)
	dir := filepath.Join(cache, "slipway", "node-binaries", version)
	if !exists(filepath.Join(dir, ".complete")) {
		skipOrFail(t, "needs real binaries: run `hack/node-binaries.sh "+version+" "+dir+"`")
	}
	return dir
}

// emptySite is under /var/tmp because /tmp is often a small tmpfs.
func emptySite(t *testing.T) *Store {
	t.Helper()
	if problems := Open("/var/tmp/absent").hostProblems(); problems != nil {
		skipOrFail(t, refuse(problems...).Error())
	}
	site, err := os.MkdirTemp("/var/tmp", "slipway image test ")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(site)) })
	return Open(site)
}

// siteWithBase is an empty site but for Debian, which it borrows from the real one.
func siteWithBase(t *testing.T) *Store {
	t.Helper()
	s := emptySite(t)
	shared, _ := Open(sharedSite).newBuilder(BuildOptions{})
	end, err := shared.begin(t.Context())
	require.NoError(t, err)
	defer func() { require.NoError(t, end()) }()
	base, err := shared.base(t.Context())
	require.NoError(t, err)
	require.NoError(t, exactmode.MkdirAll(s.path("layers")))
	require.NoError(t, os.Symlink(base, s.path("layers", baseLayerName())))
	return s
}

func build(t *testing.T, s *Store, o BuildOptions) Image {
	t.Helper()
	image, err := s.Build(t.Context(), o)
	require.NoError(t, err)
	return image
}

// containersOf asks a real containerd what a new machine would find, and
// returns the digests by name. Every image must be unpacked.
func containersOf(t *testing.T, s *Store, ref string) map[string]string {
	t.Helper()
	image, err := s.Get(ref)
	require.NoError(t, err)
	data, err := os.MkdirTemp(filepath.Dir(s.dir), "machine-")
	require.NoError(t, err)
	require.NoError(t, image.SeedContainerStore(data))

	var table bytes.Buffer
	cmd := ctrCommand(t.Context(), image.Layers[len(image.Layers)-1], data, "images", "check")
	cmd.Stdout = &table
	require.NoError(t, runContained(t.Context(), cmd, noNetwork))

	digests := map[string]string{}
	for _, row := range strings.Split(strings.TrimSpace(table.String()), "\n")[1:] {
		columns := strings.Fields(row) // REF TYPE DIGEST ... UNPACKED
		require.Equal(t, "true", columns[len(columns)-1], row)
		digests[columns[0]] = columns[2]
	}
	return digests
}

func modificationTimes(t *testing.T, dir string) map[string]time.Time {
	t.Helper()
	times := map[string]time.Time{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		times[path] = stat(t, path).ModTime()
		return err
	}))
	return times
}

// processesUsing returns the command lines of processes that have a mount or an argument in the site.
func processesUsing(s *Store) string {
	fields := strings.Fields(filepath.Dir(s.dir))
	unique := []byte(fields[len(fields)-1] + "/images")
	var found []byte
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs { // a process that ends meanwhile reads as empty
		mounts, _ := os.ReadFile(dir + "/mountinfo")
		command, _ := os.ReadFile(dir + "/cmdline")
		if bytes.Contains(mounts, unique) || bytes.Contains(command, unique) {
			found = append(append(found, command...), '\n')
		}
	}
	return string(found)
}

func TestBuildFromFolder(t *testing.T) {
	s, newer, older := siteWithBase(t), realBinaries(t, "1.34.3"), realBinaries(t, "1.33.4")

	first := build(t, s, BuildOptions{Version: "1.34", From: newer})
	require.Equal(t, "debian-13-kube-v1.34.3", first.Ref)
	version, err := binaryVersion(t.Context(), "kubelet", filepath.Join(first.Layers[0], "usr/bin/kubelet"))
	require.NoError(t, err)
	require.Equal(t, first.Version, version)
	require.Len(t, containersOf(t, s, first.Ref), 8)
	inUse := modificationTimes(t, first.ContainerStore)

	t.Run("a repeat does no work", func(t *testing.T) {
		var steps []string
		again := build(t, s, BuildOptions{From: newer, Progress: func(line string) { steps = append(steps, line) }})
		require.Equal(t, first, again)
		require.Empty(t, steps)
	})

	t.Run("every image holds every release", func(t *testing.T) {
		second := build(t, s, BuildOptions{From: older})
		containers := containersOf(t, s, first.Ref)
		require.Contains(t, containers, "registry.k8s.io/kube-proxy:v1.33.4")
		require.Contains(t, containers, "registry.k8s.io/kube-proxy:v1.34.3")
		require.Contains(t, containers, TestImage)
		require.Equal(t, containers, containersOf(t, s, second.Ref))
	})

	t.Run("another binary gives another image and leaves the first alone", func(t *testing.T) {
		before := containersOf(t, s, first.Ref)
		patched := filepath.Join(filepath.Dir(s.dir), "patched")
		writeProgram(t, filepath.Join(patched, "pause"), []byte(readFile(t, newer, "pause")+"patch"))
		for _, name := range folderBinaries {
			if name != "pause" {
				require.NoError(t, os.Symlink(filepath.Join(newer, name), filepath.Join(patched, name)))
			}
		}

		other := build(t, s, BuildOptions{From: patched})

		require.Regexp(t, `^debian-13-kube-v1\.34\.3-[0-9a-f]{12}$`, other.Ref)
		require.NotEqual(t, before[pauseImage], containersOf(t, s, other.Ref)[pauseImage])
		require.Equal(t, before, containersOf(t, s, first.Ref))
	})

	require.Equal(t, inUse, modificationTimes(t, first.ContainerStore), "later builds must not touch a store")
}

// The servers are stand-ins, but the binaries, images and containerd are real.
func TestBuildFromServers(t *testing.T) {
	origin, s, binaries := siteWithBase(t), siteWithBase(t), realBinaries(t, "1.34.3")
	folder, problems := openFolder(t.Context(), binaries, "")
	require.Empty(t, problems)
	assembled, err := folder.fetch(t.Context(), lockedBuilder(t, origin))
	require.NoError(t, err)

	u := newUpstream(t)
	u.serve("/release/stable-1.34.txt", []byte("v1.34.3"))
	for _, name := range nodeBinaries {
		u.serveBinary(name, []byte(readFile(t, binaries, name)))
	}
	want := map[string]string{}
	for name, manifest := range assembled.Containers {
		image := asPublished(t, readBack(t, origin, manifest))
		u.push(t, name, image)
		digest, err := image.Digest()
		require.NoError(t, err)
		want[name] = digest.String()
	}

	image := build(t, s, u.options("1.34"))

	require.Equal(t, "1.34.3", image.Version)
	require.Subset(t, containersOf(t, s, image.Ref), want)
	u.takeRequests()
	require.Equal(t, image, build(t, s, u.options("1.34.3")))
	require.Empty(t, u.takeRequests())
}

// asPublished repacks image as the official ones are: Docker's media types, and gzip.
func asPublished(t *testing.T, image v1.Image) v1.Image {
	t.Helper()
	layers, err := image.Layers()
	require.NoError(t, err)
	for i, layer := range layers {
		layers[i], err = tarball.LayerFromOpener(layer.Uncompressed, tarball.WithCompressedCaching)
		require.NoError(t, err)
	}
	config, err := image.ConfigFile()
	require.NoError(t, err)
	config.RootFS.DiffIDs = nil
	published, err := mutate.ConfigFile(empty.Image, config)
	require.NoError(t, err)
	published, err = mutate.AppendLayers(published, layers...)
	require.NoError(t, err)
	return published
}

func TestCancelledInstallationLeavesNothing(t *testing.T) {
	s, binaries, u := emptySite(t), realBinaries(t, "1.34.3"), newUpstream(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	during := sync.OnceValue(func() string { return processesUsing(s) })
	u.handle("/debian/dists/trixie/InRelease", func(_ http.ResponseWriter, r *http.Request) {
		during()
		cancel()
		<-r.Context().Done()
	})

	_, err := s.Build(ctx, BuildOptions{From: binaries, DebianMirror: u.options("").DebianMirror})

	require.ErrorIs(t, err, context.Canceled)
	require.Contains(t, during(), "mmdebstrap")
	require.Empty(t, processesUsing(s))
	require.Empty(t, entryNames(t, s.path("layers")))
	require.NoDirExists(t, s.path("staging"))
}

func TestKilledBuildIsFinishedByTheNext(t *testing.T) {
	options := BuildOptions{From: realBinaries(t, "1.34.3")}
	if site := os.Getenv(childSiteName); site != "" {
		build(t, Open(site), options)
		return
	}
	s := siteWithBase(t)
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), childSiteName+"="+filepath.Dir(s.dir))
	require.NoError(t, child.Start())
	importing := func() bool { return strings.Contains(processesUsing(s), "k8s.io\x00images\x00import") }
	require.Eventually(t, importing, 3*time.Minute, 20*time.Millisecond)

	require.NoError(t, child.Process.Kill())
	require.ErrorContains(t, child.Wait(), "killed")

	require.Eventually(t, func() bool { return processesUsing(s) == "" }, time.Minute, 20*time.Millisecond)
	images, err := s.List()
	require.NoError(t, err)
	require.Empty(t, images)
	require.Empty(t, entryNames(t, s.path("stores")))

	require.Len(t, containersOf(t, s, build(t, s, options).Ref), 8)
	require.NoDirExists(t, s.path("staging"))
}
