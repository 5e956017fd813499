package harness

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/plane"
)

// StartRegistry runs an empty docker-registry on loopback, without TLS, and returns its HOST:PORT.
func StartRegistry(t testing.TB) string {
	t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("SLIPWAY_TEST_REGISTRY"), "docker-registry"))
	Need(t, err == nil, "this needs Debian's package docker-registry, or its program in SLIPWAY_TEST_REGISTRY")
	ports, err := plane.FreePorts(t.Context(), 1)
	require.NoError(t, err)
	dir, address := t.TempDir(), fmt.Sprintf("127.0.0.1:%d", ports[0])
	settings := filepath.Join(dir, "config.yml")
	require.NoError(t, os.WriteFile(settings, fmt.Appendf(nil,
		"{version: 0.1, log: {level: error, accesslog: {disabled: true}}, storage: {filesystem: {rootdirectory: %q}}, http: {addr: %q, relativeurls: true}}", dir, address), 0o600))
	cmd := exec.CommandContext(t.Context(), program, "serve", settings)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	Eventually(t, func(c *assert.CollectT) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+address+"/v2/", nil)
		require.NoError(c, err)
		response, err := http.DefaultClient.Do(request)
		require.NoError(c, err)
		assert.NoError(c, response.Body.Close())
	})
	return address
}
