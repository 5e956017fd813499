package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	utilyaml "sigs.k8s.io/cluster-api/util/yaml"
)

func TestMistakeInInstallIsRefused(t *testing.T) {
	inFolder(t, map[string]string{"notes.txt": "text", "folder/a": ""})
	const image = "r.example/slipway:v1"
	for line, saying := range map[string]string{
		"":                                         "slipway install image HOST/NAME:TAG",
		"--image slipway":                          "is not an image",
		"--image IMAGE --pull-secret A/b":          "is not the name of a Secret",
		"--image IMAGE -n other":                   "leave out -n",
		"--image IMAGE --render --wait":            "leave out one of the two",
		"--image IMAGE":                            "name a cluster with --kubeconfig",
		"image slipway --file a":                   "write HOST/NAME:TAG",
		"image IMAGE --file absent/a":              "make it first",
		"image IMAGE --file folder":                "is not a file",
		"image IMAGE --file a --binary none":       "no such file",
		"image IMAGE --file a --binary notes.txt":  "is not a Linux program",
		"image IMAGE --file a --ca-file notes.txt": "give a file of PEM certificates",
	} {
		t.Run(line, func(t *testing.T) {
			run(t, strings.Fields("install "+strings.ReplaceAll(line, "IMAGE", image))...).requireRefused(t, saying)
			_, err := os.Stat("a")
			assert.ErrorIs(t, err, os.ErrNotExist)
		})
	}
}

func TestInstallRendersWithoutACluster(t *testing.T) {
	objects, err := utilyaml.ToUnstructured([]byte(run(t, "install", "--image", "r.example/slipway:v1", "--render").requireDone(t)))
	require.NoError(t, err)
	assert.Equal(t, "Namespace", objects[0].GetKind(), "kubectl applies them in order")
	assert.Equal(t, "Deployment", objects[len(objects)-1].GetKind())
}
