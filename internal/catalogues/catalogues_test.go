package catalogues_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/slipway-k8s/slipway/internal/catalogues"
	"github.com/slipway-k8s/slipway/internal/versions"
)

func found(name string, releases ...string) map[string]versions.Found {
	return map[string]versions.Found{name: {From: versions.Builtin().Upstream(name).String(), Read: "2027-01-01", Releases: releases}}
}

func load(t *testing.T, dir string) *versions.Catalogue {
	t.Helper()
	catalogue, err := catalogues.Load(dir)
	require.NoError(t, err)
	return catalogue
}

func TestAMissingFolderIsTheBuiltinCatalogue(t *testing.T) {
	assert.Same(t, versions.Builtin(), load(t, filepath.Join(t.TempDir(), "absent")))
}

func TestRefreshesAddUpEvenAtOnce(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	var group errgroup.Group
	var releases []string
	for patch := range 6 {
		release := fmt.Sprintf("v1.3.%d", patch)
		releases = append(releases, release)
		group.Go(func() error { return catalogues.Add(t.Context(), dir, found("kube-vip", release)) })
	}
	require.NoError(t, group.Wait())
	require.NoError(t, catalogues.Add(t.Context(), dir, found("kube-vip")))
	assert.Empty(t, load(t, dir).Unlisted("kube-vip", releases))
	assert.Equal(t, "v1.2.4", versions.Builtin().Newest("kube-vip"))
}

func TestTheUsersFileIsLeftAloneAndWins(t *testing.T) {
	const own = "format: 1\ncomponents: [{name: kube-vip, role: addon, releases: [{versions: [v0.9.0], source: user-reports}]}] # mine\n"
	dir := t.TempDir()
	path := filepath.Join(dir, catalogues.OverrideFile)
	require.NoError(t, os.WriteFile(path, []byte(own), 0o600))
	require.NoError(t, catalogues.Add(t.Context(), dir, found("kube-vip", "v1.3.0")))
	require.NoError(t, catalogues.Add(t.Context(), dir, found("cilium", "1.20.5")))

	assert.Equal(t, "v0.9.0", load(t, dir).Newest("kube-vip"))
	assert.Equal(t, "1.20.5", load(t, dir).Newest("cilium"))
	after, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, own, string(after))
}

func TestAFileFromAnotherSlipwayIsReadAsFarAsItApplies(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, catalogues.RefreshedFile), []byte(`format: 1
components:
  future: {from: tags of example.test/future, releases: [v1.0.0]}
  cilium: {from: another place, releases: [1.30.0]}
  kube-vip: {from: tags of ghcr.io/kube-vip/kube-vip, releases: [v1.3.0], signatures: []}
`), 0o600))
	catalogue := load(t, dir)
	assert.Equal(t, []string{"", "1.20.4", "v1.3.0"}, []string{catalogue.Newest("future"), catalogue.Newest("cilium"), catalogue.Newest("kube-vip")})
}

func TestADamagedRefreshedFileNamesItsCureAndTheCureWorks(t *testing.T) {
	for _, content := range []string{
		"", "format: 2", "{", "format: 1\n#" + strings.Repeat("x", versions.MaxFileSize),
		"format: 1\ncomponents: {kube-vip: {from: tags of ghcr.io/kube-vip/kube-vip, releases: [latest]}}",
	} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, catalogues.RefreshedFile), []byte(content), 0o600))
		_, err := catalogues.Load(dir)
		require.ErrorContains(t, err, `"slipway versions refresh" writes it anew`)
		_, err = catalogues.LoadToRefresh(dir)
		require.NoError(t, err)
		require.NoError(t, catalogues.Add(t.Context(), dir, found("kube-vip", "v1.3.0")))
		assert.Equal(t, "v1.3.0", load(t, dir).Newest("kube-vip"))
	}
}

func TestWhatCouldNotBeReadBackIsNotWritten(t *testing.T) {
	dir := t.TempDir()
	require.ErrorContains(t, catalogues.Add(t.Context(), dir, found("kube-vip", "latest")), "left as it is")
	assert.NoFileExists(t, filepath.Join(dir, catalogues.RefreshedFile))
}
