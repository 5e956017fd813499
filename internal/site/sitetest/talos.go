package sitetest

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/slipway-k8s/slipway/internal/render"
)

// TalosConfigs has talosctl do what Talos's bootstrap provider does: generate each group's configuration
// and lay the patches over it. It then validates them strictly, and returns them, the control plane's first.
// The mode is cloud, or metal for machines that install themselves.
func TalosConfigs(t *testing.T, talosctl string, objects render.Objects, mode string) (configs []string) {
	t.Helper()
	paths := map[string][]string{render.TalosControlPlaneKind.Kind: {"spec", "controlPlaneConfig", "controlplane"}, render.TalosTemplateKind.Kind: {"spec", "template", "spec"}}
	for _, object := range objects {
		path, isTalos := paths[object.GetKind()]
		if !isTalos {
			continue
		}
		var asked struct {
			Type    string   `json:"generateType"`
			Version string   `json:"talosVersion"`
			Patches []string `json:"strategicPatches"`
		}
		content, _, err := unstructured.NestedMap(object.Object, path...)
		require.NoError(t, cmp.Or(err, runtime.DefaultUnstructuredConverter.FromUnstructured(content, &asked)))

		dir := t.TempDir()
		file := filepath.Join(dir, "config.yaml")
		generate := []string{
			"gen", "config", "test", "https://192.0.2.10:6443", "--talos-version", asked.Version, "--kubernetes-version", "1.32.3",
			"--output-types", asked.Type, "--output", file, "--with-docs=false", "--with-examples=false", "--install-disk", "",
		}
		for i, patch := range asked.Patches {
			name := filepath.Join(dir, fmt.Sprint(i, ".yaml"))
			require.NoError(t, os.WriteFile(name, []byte(patch), 0o600))
			generate = append(generate, "--config-patch", "@"+name)
		}
		for _, args := range [][]string{generate, {"validate", "--strict", "--mode", mode, "--config", file}} {
			output, err := exec.CommandContext(t.Context(), talosctl, args...).CombinedOutput()
			require.NoError(t, err, "%s: %s", object.GetName(), output)
		}
		config, err := os.ReadFile(file)
		require.NoError(t, err)
		configs = append(configs, string(config))
	}
	require.NotEmpty(t, configs)
	return configs
}
