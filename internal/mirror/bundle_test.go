package mirror_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/mirror"
)

func save(t *testing.T, from *server, items []mirror.Item, earlier *mirror.Bundle) (*mirror.Bundle, []byte) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "bundle.tar")
	_, err := from.open().Save(t.Context(), name, items, earlier, mirror.Options{})
	require.NoError(t, err)
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	bundle, err := open(t, data)
	require.NoError(t, err)
	return bundle, data
}

func open(t *testing.T, data []byte) (*mirror.Bundle, error) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "carried.tar")
	require.NoError(t, os.WriteFile(name, data, 0o600))
	bundle, err := mirror.OpenBundle(name)
	if err == nil {
		t.Cleanup(func() { assert.NoError(t, bundle.Close()) })
	}
	return bundle, err
}

func load(t *testing.T, to *server, bundle *mirror.Bundle) error {
	t.Helper()
	_, err := to.open().Push(t.Context(), bundle, bundle.Items, mirror.Options{})
	return err
}

func TestABundleIsAnOCILayoutThatCarriesEverything(t *testing.T) {
	from, items := stock(t)
	bundle, data := save(t, from, items, nil)
	assert.Equal(t, 1, from.count("GET", digestOf(t, layer(t, 1))))
	to := newServer(t)
	require.NoError(t, load(t, to, bundle))
	requireCopied(t, from, to, items)

	dir, archive := t.TempDir(), tar.NewReader(bytes.NewReader(data))
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "blobs", "sha256"), 0o700))
	for header, err := archive.Next(); !errors.Is(err, io.EOF); header, err = archive.Next() {
		require.NoError(t, err)
		content, err := io.ReadAll(archive)
		require.NoError(t, errors.Join(err, os.WriteFile(filepath.Join(dir, header.Name), content, 0o600)))
	}
	unpacked, err := layout.ImageIndexFromPath(dir)
	require.NoError(t, err)
	require.NoError(t, validate.Index(unpacked))
}

func TestALaterBundleHoldsOnlyWhatChanged(t *testing.T) {
	from, items := stock(t)
	first, whole := save(t, from, items, nil)
	items = append(items, from.put("a.example/one:2", image(t, "amd64", 1, 4)))
	second, changed := save(t, from, items, first)
	items = append(items, from.put("a.example/other:1", image(t, "amd64", 2)))
	third, _ := save(t, from, items, second)
	assert.Less(t, len(changed), len(whole)/4)

	to := newServer(t)
	require.ErrorContains(t, load(t, to, second), "load that one first")
	assert.Empty(t, to.whole(items[len(items)-2]))
	for _, bundle := range []*mirror.Bundle{first, second, third} {
		require.NoError(t, load(t, to, bundle))
	}
	requireCopied(t, from, to, items)
}

func TestABundleThatIsCutAnywhereIsRefused(t *testing.T) {
	from := newServer(t)
	_, data := save(t, from, []mirror.Item{from.put("a.example/x:1", image(t, "amd64"))}, nil)
	// The last two blocks are blank, and the rest of the one before.
	for size := 0; size < len(data)-3*512; size += 128 {
		_, err := open(t, data[:size])
		require.Regexp(t, "is cut short|is not a bundle|has a damaged", err, size)
	}
}

func TestAWrongBitNeverReachesATag(t *testing.T) {
	from, items := stock(t)
	items = items[2:4]
	_, sound := save(t, from, items, nil)
	random, refused := rand.New(rand.NewPCG(1, 2)), 0
	for i := range 30 {
		// Most bytes are layers', so some are taken from among the manifests and the index.
		data, at := slices.Clone(sound), []int{random.IntN(len(sound)), random.IntN(5000), len(sound) - 1 - random.IntN(3500)}[i%3]
		data[at] ^= 1
		bundle, err := open(t, data)
		to := newServer(t)
		if err == nil {
			err = load(t, to, bundle)
		}
		for _, item := range items {
			if digest := to.whole(item); digest != "" || err == nil {
				require.Equal(t, from.whole(item), digest, "byte %d", at)
			}
		}
		if err != nil {
			refused++
		}
	}
	assert.Greater(t, refused, 15)
}

func TestASaveThatFailsLeavesNoBundleAndTheNextGoesOn(t *testing.T) {
	from, items := stock(t)
	name := filepath.Join(t.TempDir(), "bundle.tar")
	from.fail(cut(digestOf(t, layer(t, 11)), 99))
	_, err := from.open().Save(t.Context(), name, items, nil, mirror.Options{})
	require.Error(t, err)
	require.NoFileExists(t, name)

	from.fail(nil)
	_, err = from.open().Save(t.Context(), name, items, nil, mirror.Options{})
	require.NoError(t, err)
	assert.Equal(t, 1, from.count("GET", "/blobs/"))
	resumed, err := os.ReadFile(name)
	require.NoError(t, err)
	_, fresh := save(t, from, items, nil)
	assert.True(t, bytes.Equal(fresh, resumed))

	// What another list has left is all in the wrong places.
	require.NoError(t, os.Rename(name, name+mirror.PartialSuffix))
	_, err = from.open().Save(t.Context(), name, items[1:3], nil, mirror.Options{})
	require.NoError(t, err)
	resumed, err = os.ReadFile(name)
	require.NoError(t, err)
	_, fresh = save(t, from, items[1:3], nil)
	assert.True(t, bytes.Equal(fresh, resumed))
}

func TestAFullDiskIsNamed(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has /dev/full")
	}
	from, items := stock(t)
	name := filepath.Join(t.TempDir(), "bundle.tar")
	require.NoError(t, os.Symlink("/dev/full", name+mirror.PartialSuffix))
	_, err := from.open().Save(t.Context(), name, items, nil, mirror.Options{})
	require.ErrorContains(t, err, "the disk has no room")
	require.NoFileExists(t, name)
}
