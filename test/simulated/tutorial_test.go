package simulated

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/test/harness"
)

// TestTheTutorial runs its commands as they are written, and wants the output that it shows.
func TestTheTutorial(t *testing.T) {
	harness.Long(t)
	page, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "tutorial.md"))
	require.NoError(t, err)
	blocks := map[string][]string{}
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)\n```").FindAllStringSubmatch(string(page), -1) {
		blocks[block[1]] = append(blocks[block[1]], block[2])
	}
	shell := exec.CommandContext(t.Context(), "bash", "-ec", "trap 'slipway down' EXIT\n"+strings.Join(blocks["sh"], "\n"))
	shell.Dir = t.TempDir()
	shell.Env = []string{"HOME=" + shell.Dir, "PATH=" + filepath.Dir(harness.Binary(t)) + ":" + os.Getenv("PATH")}
	output, err := shell.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.NotEmpty(t, blocks["text"])
	for _, shown := range blocks["text"] {
		require.Contains(t, string(output), shown)
	}
}
