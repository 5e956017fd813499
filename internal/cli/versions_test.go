package cli_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/cli"
	"github.com/slipway-k8s/slipway/internal/versions"
)

func runVersions(t *testing.T, line string) outcome {
	t.Helper()
	return run(t, append([]string{"versions"}, strings.Fields(line)...)...)
}

// runVersionsIn runs a command that may store something in its home.
func runVersionsIn(t *testing.T, env map[string]string, line string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	code := cli.Run(t.Context(), append([]string{"versions"}, strings.Fields(line)...), cli.Env{
		Stdout: &stdout, Stderr: &stderr, Getenv: func(key string) string { return env[key] },
	})
	return outcome{code, stdout.String(), stderr.String()}
}

func TestSolvePrintsATableOrAStackThatChecks(t *testing.T) {
	const solve = "solve proxmox kubernetes@1.35 k3s@1.35 cluster-autoscaler cilium kube-vip"
	result := runVersions(t, solve)
	assert.Regexp(t, `^COMPONENT +PINNED +NEWEST +WHY\ncluster-api +v1.12.11 +v1.14.3 +proxmox v0.9.1 declares only cluster-api 1.11 and 1.12\n`, result.requireDone(t))
	assert.Contains(t, result.stderr, "warning: proxmox v0.9.1 has a known defect")
	assert.Contains(t, runVersions(t, solve+" -o markdown").requireDone(t),
		"| Component | Pinned | Newest | Why |\n| --- | --- | --- | --- |\n| cluster-api | v1.12.11 | v1.14.3 | proxmox")

	for _, format := range []string{"yaml", "json"} {
		text := runVersions(t, solve+" -o "+format).requireDone(t)
		var stack v1.Stack
		require.NoError(t, yaml.UnmarshalStrict([]byte(text), &stack))
		assert.Equal(t, v1.StackName, stack.Name)
		assert.Equal(t, "v1.35.9", stack.Spec.Components["kubernetes"].Version)
		assert.Contains(t, stack.Status.Components[0].Why, "proxmox v0.9.1 declares")
		assert.NotRegexp(t, "creationTimestamp|observedGeneration|null", text)
		assert.Contains(t, runWithInput(t, text, "versions", "check", "-f", "-").requireDone(t), "v1.35.8+k3s1")
	}
}

func TestAClashIsRefusedAndItsNearestRequestWorks(t *testing.T) {
	result := runVersions(t, "solve proxmox kubernetes@1.37 -o yaml")
	result.requireRefused(t, "\n  - proxmox needs cluster-api\n")
	assert.Contains(t, result.stderr, "--policy contract")
	_, nearest, _ := strings.Cut(result.stderr, "The nearest request that works: ")
	nearest, _, _ = strings.Cut(nearest, "\n")
	assert.Contains(t, runVersions(t, "solve "+nearest).requireDone(t), "v1.36.4")
	assert.Contains(t, runVersions(t, "solve proxmox kubernetes@1.37 --policy contract").requireDone(t), "1.11 and 1.12, not v1.14.3")
}

func TestCheckPointsAtTheLineOfAPin(t *testing.T) {
	inFolder(t, map[string]string{"stack.yaml": `apiVersion: slipway.dev/v1
kind: Stack
metadata: {name: default}
spec:
  components:
    cluster-api: {version: v1.14.2}
    libvirt: {version: v0.2.1}
`})
	runVersions(t, "check -f stack.yaml").requireRefused(t, "stack.yaml:7: error: spec.components.libvirt.version: libvirt v0.2.1 works only with")

	result := runVersions(t, "check -f stack.yaml -o json")
	var verdict struct {
		Valid      bool
		Findings   []v1.Finding
		Components []v1.Pin
	}
	require.NoError(t, json.Unmarshal([]byte(result.stdout), &verdict))
	assert.Equal(t, 2, result.code)
	assert.False(t, verdict.Valid)
	assert.NotEmpty(t, verdict.Findings)
	assert.Len(t, verdict.Components, 2)
}

func TestTheOpenStackUpgradeChecksAndHasAPathToToday(t *testing.T) {
	const then = "cluster-api@v1.8.4,openstack@v0.11.2"
	result := runVersions(t, "check "+then+" --from cluster-api@v1.6.0,openstack@v0.9.0")
	result.requireDone(t)
	assert.Contains(t, result.stderr, "warning: cluster-api 1.8 reached its end of life")

	assert.Contains(t, runVersions(t, "path --from "+then+" --to cluster-api --to openstack").requireDone(t),
		" 1. cluster-api v1.8.4 -> v1.10.10\n 2. install openstack-resource-controller v2.6.0, openstack v0.11.2 -> v0.12.7\n      together, because")
	var path struct{ Steps []versions.Step }
	require.NoError(t, json.Unmarshal([]byte(runVersions(t, "path -o json --from "+then+" --to cluster-api,openstack").requireDone(t)), &path))
	assert.Equal(t, "v0.14.7", path.Steps[len(path.Steps)-1].Pins["openstack"])
	assert.JSONEq(t, `{"steps": []}`, runVersions(t, "path -o json --from "+then+" --to "+then).requireDone(t))
}

func TestVersionsRefusesBadInput(t *testing.T) {
	inFolder(t, map[string]string{"site.yaml": siteFile})
	for line, saying := range map[string]string{
		"slove":                            "unknown command",
		"solve":                            "at least 1",
		"solve promox":                     `write "proxmox"`,
		"solve proxmox@":                   "not NAME or NAME@VERSION",
		"solve proxmox,":                   "not NAME or NAME@VERSION",
		"solve proxmox@\x1b[2J":            `"\x1b[2J" is not a version`,
		"solve proxmox@0.8 proxmox@0.9":    "named twice",
		"solve proxmox --policy any":       "use declared or contract",
		"solve proxmox -o html":            "use json, yaml or markdown",
		"check proxmox@0.9":                "write one like v0.9.1",
		"check cilium@1.20.2 -f site.yaml": "not both",
		"check -f site.yaml":               "no Stack",
		"check cluster-api@v1.12.11 --from cluster-api@v1.8.4":  "at most 3 minors",
		"check cluster-api@v1.12.11 --from cluster-api@1.8":     `--from: "1.8" is not an exact version`,
		"path --from cluster-api@v1.12.11":                      `"to" not set`,
		"path --from cluster-api --to cluster-api":              "has no version",
		"path --from cluster-api@v1.12.11 --to cluster-api@1.9": "there is no path:\n  - cluster-api cannot go from",
		"refresh promox":             `write "proxmox"`,
		"refresh ubuntu":             `give it an "upstream"`,
		"refresh ubuntu --timeout 0": "above zero",
	} {
		t.Run(line, func(t *testing.T) { runVersions(t, line).requireRefused(t, saying) })
	}
}

func TestCheckRefusesAClusterThatIsNoManager(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	inFolder(t, map[string]string{"config": "{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: '" + server.URL + "'}}]}"})
	runVersions(t, "check --kubeconfig config").requireRefused(t, "neither Slipway nor providers that clusterctl installed")
}

func TestACataloguesTextStaysText(t *testing.T) {
	inFolder(t, map[string]string{"catalogue.yaml": `format: 1
components:
  - {name: old, role: ipam, releases: [{versions: [v1.0.0, v2.0.0], source: user-reports}],
     contracts: [{releases: 2.0, implements: "a|b\n<i>\e", source: user-reports}]}
`})
	env := map[string]string{"SLIPWAY_HOME": "."}
	assert.Contains(t, runVersionsIn(t, env, "solve old -o markdown").requireDone(t), `a\|b\\n\<i\>\\x1b`)
	assert.Contains(t, runVersionsIn(t, env, "solve old").requireDone(t), `a|b\n<i>\x1b`)
	runVersionsIn(t, env, "solve old@2.0").requireRefused(t, `a|b\n<i>\x1b`)

	require.NoError(t, os.WriteFile("catalogue.yaml", []byte("format: 1\ncomponent: []"), 0o600))
	runVersionsIn(t, env, "solve cilium").requireRefused(t, "reading catalogue.yaml: line 2")
}

func TestWhatRefreshFindsIsSolvedWith(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/sigs.k8s.io/cluster-api/@v/list" {
			http.NotFound(w, r)
			return
		}
		_, _ = io.WriteString(w, "v1.12.11\nv1.12.12\nv1.15.0\n")
	}))
	defer proxy.Close()
	home := filepath.Join(t.TempDir(), "home")
	env := map[string]string{"SLIPWAY_HOME": home, "GOPROXY": proxy.URL, "HTTPS_PROXY": proxy.URL}

	assert.Regexp(t, `cluster-api +v1.14.3 +v1.12.12, v1.15.0; declared support unknown for 1.15\n`, runVersionsIn(t, env, "refresh cluster-api --dry-run").requireDone(t))
	assert.NoDirExists(t, home)

	result := runVersionsIn(t, env, "refresh cluster-api kubernetes")
	assert.Equal(t, 1, result.code)
	assert.Regexp(t, `kubernetes +v1.37.1 +not checked: .* 404 Not Found`, result.stdout)
	written, err := os.ReadFile(filepath.Join(home, "catalogue-refreshed.yaml"))
	require.NoError(t, err)
	assert.Regexp(t, "^# Generated", string(written))
	assert.NotRegexp(t, "kubernetes|127.0.0.1", string(written))

	assert.Regexp(t, `cluster-api +v1.12.12 +v1.15.0 `, runVersionsIn(t, env, "solve proxmox").requireDone(t))
	assert.Regexp(t, `cluster-api +v1.15.0 +nothing\n`, runVersionsIn(t, env, "refresh cluster-api").requireDone(t))
}
