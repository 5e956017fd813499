package cli_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/cli"
)

// siteFile has images of 1.3 and 1.30, so that mistaking one for the other shows.
const siteFile = `apiVersion: slipway.dev/v1
kind: Site
metadata: {name: local}
spec: {local: {}}
---
apiVersion: slipway.dev/v1
kind: NodeImage
metadata: {name: thirty}
spec: {site: local, ref: thirty, version: 1.30.2, os: debian}
---
apiVersion: slipway.dev/v1
kind: NodeImage
metadata: {name: three}
spec: {site: local, ref: three, version: 1.3.0, os: debian}
`

// clusterFile is what the tests edit. They rely on its line numbers.
const clusterFile = `apiVersion: slipway.dev/v1
kind: ManagedCluster
metadata:
  name: demo
spec:
  site: local
  version: "1.30"
  controlPlane:
    replicas: 3
  nodeGroups:
    - name: web
      replicas: 2
      size:
        memory: 8Gi
  network:
    pods: 10.32.0.0/16
`

// edit applies pairs of old and new text, each of which must be there to replace.
func edit(text string, pairs ...string) string {
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(text, pairs[i]) {
			panic("the fixture has no " + pairs[i])
		}
		text = strings.Replace(text, pairs[i], pairs[i+1], 1)
	}
	return text
}

// inFolder moves the test to a new folder that holds the files.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
	}
}

func withCluster(t *testing.T, cluster string) {
	t.Helper()
	inFolder(t, map[string]string{"site.yaml": siteFile, "cluster.yaml": cluster})
}

type outcome struct {
	code           int
	stdout, stderr string
}

func run(t *testing.T, args ...string) outcome {
	t.Helper()
	return runWithInput(t, "", args...)
}

// runWithInput runs a command that has no plane, and must store nothing.
func runWithInput(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()
	home := t.TempDir()
	env := map[string]string{"SLIPWAY_HOME": home, "HOME": home}
	var stdout, stderr bytes.Buffer
	code := cli.Run(t.Context(), append([]string{}, args...), cli.Env{
		Stdin: strings.NewReader(stdin), Stdout: &stdout, Stderr: &stderr, Getenv: func(key string) string { return env[key] },
	})
	stored, err := os.ReadDir(home)
	require.NoError(t, err)
	require.Empty(t, stored)
	return outcome{code, stdout.String(), stderr.String()}
}

func (o outcome) requireDone(t *testing.T) string {
	t.Helper()
	require.Equal(t, 0, o.code, o.stderr)
	return o.stdout
}

func (o outcome) requireRefused(t *testing.T, saying string) {
	t.Helper()
	require.Equal(t, 2, o.code, o.stderr)
	require.Empty(t, o.stdout)
	require.Contains(t, o.stderr, saying)
}

// refusalOf returns the findings for which validate refuses the current folder.
func refusalOf(t *testing.T, args ...string) []v1.Finding {
	t.Helper()
	result := run(t, append([]string{"validate", "-f", ".", "-o", "json"}, args...)...)
	require.Equal(t, 2, result.code, result.stdout+result.stderr)
	var verdict struct {
		Valid    bool         `json:"valid"`
		Findings []v1.Finding `json:"findings"`
	}
	require.NoError(t, json.Unmarshal([]byte(result.stdout), &verdict))
	require.False(t, verdict.Valid)
	for _, f := range verdict.Findings {
		require.NotEmpty(t, f.File, "%+v", f)
		require.Positive(t, f.Line, "%+v", f)
		require.NotEmpty(t, f.Cure, "%+v", f)
	}
	return verdict.Findings
}
