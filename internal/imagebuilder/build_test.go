package imagebuilder_test

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/imagebuilder"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/all"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/test/harness"
)

const secret = `s3cr3t'"$(x)`

var credentials = map[string]site.Credentials{
	"proxmox": {"token": []byte("slipway@pve!a"), "secret": []byte(secret), "root_ca": []byte("it's a certificate\n")},
	"vsphere": {"username": []byte(`lab\ada`), "password": []byte(secret)},
	"openstack": {"clouds.yaml": []byte(
		`clouds: {a: {auth: {auth_url: "https://cloud.example.org/v3", application_credential_id: id, application_credential_secret: 's3cr3t''"$(x)'}}}`)},
}

// needed are the variables that the example Sites leave to the user.
var needed = map[string][]string{"openstack": {"source_image=stock", "networks=net"}}

func buildAt(t *testing.T, kind, system string, edit func(*v1.SiteSpec), variables ...string) (imagebuilder.Build, finding.List) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(harness.Root(), "examples", kind, "site.yaml"))
	require.NoError(t, err)
	var reader spec.Reader
	reader.ReadFile("site.yaml", data)
	provider, settings := all.Providers().For(&reader.Set.Sites[0].Spec)
	if edit != nil {
		edit(settings)
	}
	var findings finding.List
	build := imagebuilder.New(findings.About(v1.ObjectRef{}), imagebuilder.Request{
		Builder: "builder.example/image:v1", Version: "1.34.3", OS: system, Site: settings, Recipes: provider.(site.Recipes), Credentials: credentials[kind], Variables: variables,
	})
	return build, findings
}

// standIn is an engine that prints its arguments, its secret and the files that it is given.
func standIn(t *testing.T, script string) string {
	t.Helper()
	engine := filepath.Join(t.TempDir(), "docker")
	require.NoError(t, os.WriteFile(engine, []byte("#!/bin/sh\n"+script), 0o755))
	return engine
}

const tellAll = `for argument; do
  case $argument in --volume=*) dir=${argument#*=}; cat "${dir%%:*}"/* ;; *) printf '%s\n' "$argument" ;; esac
done
printf 'secret: %s\n' "$PROXMOX_TOKEN$VSPHERE_PASSWORD$OS_APPLICATION_CREDENTIAL_SECRET"
`

func TestTheDryRunIsWhatRunsAndNeitherShowsASecret(t *testing.T) {
	engine := standIn(t, tellAll)
	for kind := range credentials {
		build, findings := buildAt(t, kind, "flatcar", nil, append(needed[kind], "note=it's $HOME `id`")...)
		require.Empty(t, findings)
		var lines []string
		require.NoError(t, build.Run(t.Context(), engine, func(line string) { lines = append(lines, line) }))
		require.Equal(t, "secret: [hidden]", lines[len(lines)-1])

		script := build.Script(engine)
		require.NotContains(t, script, "s3cr3t")
		dry := exec.CommandContext(t.Context(), "sh", "-c", script)
		dry.Env = append(os.Environ(), "TMPDIR="+t.TempDir())
		for variable, value := range build.Secrets {
			dry.Env = append(dry.Env, variable+"="+value)
		}
		require.Equal(t, strings.Replace(strings.Join(lines, "\n"), "[hidden]", secret, 1)+"\n", harness.MustExec(t, dry).Stdout)
	}
}

func TestEveryVersionFollowsFromTheOne(t *testing.T) {
	for kind := range credentials {
		for system := range imagebuilder.Systems {
			build, _ := buildAt(t, kind, system, nil, needed[kind]...)
			variables, err := json.Marshal(build.Variables)
			require.NoError(t, err)
			assert.ElementsMatch(t, []string{"1.34.0", "1.34.3-1.1", "1.34.3", "v1.34.3", "v1.34", "v1.34.3"}, regexp.MustCompile(`v?1\.\d\d[-.\d]*`).FindAllString(string(variables), -1))
			marks := site.Describe("", "", site.Mark{Kind: "name", Text: imagebuilder.Name(system, "1.34.3")})
			assert.Equal(t, []string{"1.34.3", system}, []string{marks.Version, marks.OS})
		}
	}
}

func TestMistakesAreRefusedBeforeABuild(t *testing.T) {
	for variable, want := range map[string]string{
		"kubernetes_semver=v1.35.0": "follows from the version", "artifact_name=mine": "follows from the version",
		"kubernetes_deb_version=1.34.30-1.1": "follows from the version", "memory": "is not a variable with a value", "kubernetes_deb_version=1.34.3-2.1": "",
	} {
		_, findings := buildAt(t, "proxmox", "ubuntu", nil, variable)
		assert.Equal(t, want != "", findings.Refused(), variable)
		assert.Contains(t, findings.Summary(), want)
	}
	_, findings := buildAt(t, "openstack", "rocky", nil, "networks=net")
	assert.Contains(t, findings.Summary(), "give --var source_image=VALUE")
	_, findings = buildAt(t, "vsphere", "rocky", func(at *v1.SiteSpec) { at.VSphere.Folder = "{{env `VSPHERE_PASSWORD`}}" })
	assert.Contains(t, findings.Summary(), "for a template")
}

func TestAResourcePoolIsSplitAsPackerTakesIt(t *testing.T) {
	for pool, want := range map[string][]string{
		"east/Resources/a/b": {"east", "a/b"}, "/dc1/host/hall/east/Resources": {"hall/east", ""}, "kubernetes": {"", "kubernetes"},
	} {
		build, findings := buildAt(t, "vsphere", "ubuntu", func(at *v1.SiteSpec) { at.VSphere.ResourcePool = pool })
		assert.Equal(t, want, []string{build.Variables["cluster"], build.Variables["resource_pool"]})
		assert.Equal(t, want[0] == "", findings.Refused())
	}
}

func TestAnInterruptLetsTheBuildTidyUp(t *testing.T) {
	build, _ := buildAt(t, "proxmox", "ubuntu", nil)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var lines []string
	const ownGroup = "kill -0 -$$ || echo the terminal would interrupt it too\n"
	err := build.Run(ctx, standIn(t, ownGroup+"trap 'echo tidied; exit 1' INT\nprintf '\\033[1;32mbegun\\033[0m\\n'\nwhile :; do sleep 0.05; done\n"), func(line string) {
		lines = append(lines, line)
		interrupt()
	})
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, []string{"begun", "tidied"}, lines)
}
