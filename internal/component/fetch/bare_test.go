package fetch_test

import (
	"encoding/pem"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/component/fetch"
	"github.com/slipway-k8s/slipway/internal/egress"
	"github.com/slipway-k8s/slipway/test/releases"
)

func TestAnImageComesFromTheMirrorOnlyAsTheSiteAllows(t *testing.T) {
	images := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	plain, private := httptest.NewServer(images), httptest.NewTLSServer(images)
	defer plain.Close()
	defer private.Close()
	program := filepath.Join(t.TempDir(), "program")
	require.NoError(t, os.WriteFile(program, []byte("content"), 0o600))
	reference, err := name.ParseReference(plain.Listener.Addr().String() + "/cache/upstream.invalid/tool:v1")
	require.NoError(t, err)
	require.NoError(t, remote.Write(reference, releases.Pack(t, program, "/tool")))

	get := func(server *httptest.Server, way egress.Settings) error {
		dir := filepath.Join(t.TempDir(), "image")
		way.Mirror = server.Listener.Addr().String() + "/cache"
		release, err := fetch.Release(t.Context(), fetch.Folders{Image: func(string) string { return dir }},
			component.Request{Image: &component.Image{Ref: "upstream.invalid/tool:v1", Program: "/tool", Egress: way}})
		if err == nil {
			require.Contains(t, release.Managers()[0].Image, "/cache/upstream.invalid/tool@sha256:")
			require.FileExists(t, filepath.Join(dir, "tool"))
		}
		return err
	}
	require.NoError(t, get(plain, egress.Settings{PlainHTTP: true}))
	require.ErrorContains(t, get(plain, egress.Settings{}), "allow that with the Site's plainHTTP")
	require.NoError(t, get(private, egress.Settings{CABundle: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: private.Certificate().Raw}))}))
	require.ErrorContains(t, get(private, egress.Settings{}), "certificate")
}
