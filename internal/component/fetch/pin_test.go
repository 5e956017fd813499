package fetch

import (
	"io"
	"log"
	"net/http/httptest"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/mirror"
)

func TestAPodsImageIsPinnedWhereTheManagerCanAsk(t *testing.T) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	image := server.Listener.Addr().String() + "/manager:v1"
	resolve := func() (string, error) { return settings{}.resolve(t.Context(), image, component.Request{}) }
	_, err := resolve()
	require.ErrorIs(t, err, mirror.ErrMissing)

	platforms, err := random.Index(1, 1, 2)
	require.NoError(t, err)
	reference, err := name.ParseReference(image)
	require.NoError(t, err)
	require.NoError(t, remote.WriteIndex(reference, platforms))
	digest, err := platforms.Digest()
	require.NoError(t, err)
	pinned, err := resolve()
	require.NoError(t, err)
	assert.Equal(t, image+"@"+digest.String(), pinned)

	server.Close()
	pinned, err = resolve()
	require.NoError(t, err)
	assert.Equal(t, image, pinned)
}
