package cli_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/cli"
)

func TestOffLinuxCommandsSayWhatTheyNeed(t *testing.T) {
	home := t.TempDir()
	for line, saying := range map[string]string{
		"up --simulate": `"slipway up" needs Linux`,
		"down":          `"slipway down" needs Linux`,
		"status":        `"slipway status" needs Linux`,
		"move --back":   `"slipway move" needs Linux`,
		"get":           "name a manager with --kubeconfig",
	} {
		var output bytes.Buffer
		code := cli.Run(t.Context(), strings.Fields(line), cli.Env{
			OS: "darwin", Stdout: &output, Stderr: &output, Getenv: func(name string) string { return map[string]string{"HOME": home}[name] },
		})
		assert.Equal(t, 2, code, line)
		assert.Contains(t, output.String(), saying)
	}
	entries, err := os.ReadDir(home)
	require.NoError(t, err)
	assert.Empty(t, entries)
}
