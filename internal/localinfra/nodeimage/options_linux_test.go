package nodeimage

import (
	"encoding/hex"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDefaultsAreTheOfficialServers(t *testing.T) {
	s, problems := BuildOptions{Version: "v1.30"}.parse()

	require.Empty(t, problems)
	require.Equal(t, wanted("1.30"), s.version)
	require.Equal(t, "registry.k8s.io", s.registry)
	official := officialSource{server: s.releaseURL, version: "1.30.2"}
	require.Equal(t, "https://dl.k8s.io"+binaryPath("1.30.2", "kubeadm.sha256"), official.fileURL("kubeadm.sha256").String())
}

func TestBadOptions(t *testing.T) {
	tests := []struct {
		options BuildOptions
		mention string
	}{
		{BuildOptions{}, "no Kubernetes version"},
		{BuildOptions{Version: "latest"}, `"latest" is not a Kubernetes release`},
		{BuildOptions{Version: "1"}, "not a Kubernetes release"},
		{BuildOptions{Version: "1.034"}, "not a Kubernetes release"},
		{BuildOptions{Version: "1.34.3/../x"}, "not a Kubernetes release"},
		{BuildOptions{Version: "1.35.0-rc.1"}, "not a Kubernetes release"},
		{BuildOptions{Version: "1.3"}, "drop-in settings"},
		{BuildOptions{Version: "1.38.0"}, "containerd 2"},
		{BuildOptions{From: "bin", Registry: "mirror.example.org"}, "no effect with --from"},
		{BuildOptions{Version: "1.34", ReleaseURL: "mirror.example.org/release"}, "--release-url"},
		{BuildOptions{Version: "1.34", Registry: "https://mirror.example.org"}, "--registry"},
		{BuildOptions{Version: "1.34", Registry: "mirror"}, "--registry"}, // or it would mean Docker Hub
		{BuildOptions{Version: "1.34", DebianMirror: "file:///srv/debian"}, "--debian-mirror"},
		{BuildOptions{Version: "1.34", DebianMirror: "http://mirror.example.org/\ndeb [trusted=yes]"}, "--debian-mirror"},
		{BuildOptions{Version: "1.34", DebianMirror: "http://mirror.example.org/?a sid"}, "--debian-mirror"},
	}
	for _, tt := range tests {
		_, problems := tt.options.parse()
		require.Len(t, problems, 1, "%+v", tt.options)
		requireRefused(t, refuse(problems...), tt.mention)
	}
}

func TestBuildNamesEveryProblemAndMakesNothing(t *testing.T) {
	site := filepath.Join(t.TempDir(), "site")
	t.Setenv("PATH", t.TempDir())

	_, err := Open(site).Build(t.Context(), BuildOptions{Version: "soon", From: t.TempDir()})

	requireRefused(t, err, `"soon"`, "apt-get install mmdebstrap", "lacks kubeadm, kubelet")
	require.NoDirExists(t, site)
}

func TestKeyringMustHoldAKeyOfTheArchive(t *testing.T) {
	keyring := filepath.Join(t.TempDir(), "keyring.gpg")
	requireRefused(t, refuse(keyringProblems(keyring)...), "apt-get install debian-archive-keyring")

	require.NoError(t, writeFile(keyring, []byte("older keys")))
	requireRefused(t, refuse(keyringProblems(keyring)...), "too old")

	for _, key := range archiveKeys {
		raw, err := hex.DecodeString(key)
		require.NoError(t, err)
		require.NoError(t, writeFile(keyring, append([]byte("older keys"), raw...)))
		require.Empty(t, keyringProblems(keyring))
	}
}
