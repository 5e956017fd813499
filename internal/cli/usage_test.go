package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMistakeInTheCommandLineIsRefused(t *testing.T) {
	inFolder(t, map[string]string{"site.yaml": siteFile, "empty.yaml": "# nothing\n", "none/README.md": ""})
	for line, saying := range map[string]string{
		"valdate":                      "validate",
		"validate":                     `"filename" not set`,
		"validate site.yaml":           `Run "slipway validate --help"`,
		"validate -f":                  "needs an argument",
		"validate --filename=":         "-f is empty",
		"validate -f site.yaml --nope": "unknown flag",
		"validate -f site.yaml -o xml": "use json or yaml",
		"validate -f absent.yaml":      "cannot read absent.yaml: no such file",
		"validate -f empty.yaml":       "no documents in empty.yaml",
		"validate -f none":             "no documents in none",
		"render -f site.yaml":          "no ManagedCluster to render",
		"apply":                        `"filename" not set`,
		"apply -f absent.yaml":         "cannot read absent.yaml",
		"image biuld":                  "unknown command",
		"init local extra":             "at most 1",
	} {
		t.Run(line, func(t *testing.T) { run(t, strings.Fields(line)...).requireRefused(t, saying) })
	}
}

func TestApplyOfAGoodFileWithNoPlaneFailsAndSaysHowToStartOne(t *testing.T) {
	withCluster(t, clusterFile)
	result := run(t, "apply", "-f", "cluster.yaml")
	require.Equal(t, 1, result.code)
	require.Contains(t, result.stderr, "slipway up --detach")
}

func TestHelpGoesToStandardOutput(t *testing.T) {
	require.Contains(t, run(t).requireDone(t), "Exit codes")
	require.Contains(t, run(t, "validate", "--help").requireDone(t), "--filename")
}

func TestCompletion(t *testing.T) {
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		require.Contains(t, run(t, "completion", shell).requireDone(t), "__complete", shell)
	}
	require.Regexp(t, "^local\n", run(t, "__complete", "init", "").requireDone(t))
	require.Regexp(t, "^json\nyaml\n", run(t, "__complete", "render", "-o", "").requireDone(t))
}
