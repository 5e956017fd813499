package metrics_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/slipway-k8s/slipway/test/harness"
)

func TestTheAlertRules(t *testing.T) {
	cases := filepath.Join(harness.Root(), "packaging", "prometheus", "slipway.rules_test.yaml")
	harness.MustExec(t, exec.CommandContext(t.Context(), harness.Prometheus(t, "promtool"), "test", "rules", cases))
}
