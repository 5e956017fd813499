package harness

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Prometheus returns the path of one of its programs, from where .ci/run puts them or from the PATH.
func Prometheus(t testing.TB, program string) string {
	t.Helper()
	cache, _ := os.UserCacheDir()
	path, err := exec.LookPath(filepath.Join(cache, "slipway", "prometheus", "usr", "bin", program))
	if err != nil {
		path, err = exec.LookPath(program)
	}
	Need(t, err == nil, "this test needs "+program+"; install Debian's package prometheus")
	return path
}
