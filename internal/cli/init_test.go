package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestInitWritesFilesThatValidate(t *testing.T) {
	for line, want := range map[string]string{
		"init":                             "managedcluster/demo: Kubernetes 1.34.3 from nodeimage/local-debian-13-kube-v1.34.3\n",
		"init local --version v1.30.2":     "managedcluster/demo: Kubernetes 1.30.2 from nodeimage/local-debian-13-kube-v1.30.2\n",
		"init --name null --version 1.34":  "managedcluster/null: Kubernetes 1.34.3 from nodeimage/local-debian-13-kube-v1.34.3\n",
		"init --name 010 --version 1.33.4": "managedcluster/010: Kubernetes 1.33.4 from nodeimage/local-debian-13-kube-v1.33.4\n",
	} {
		t.Run(line, func(t *testing.T) {
			inFolder(t, nil)
			require.Equal(t, "a/b/site.yaml\na/b/cluster.yaml\n", run(t, append(strings.Fields(line), "--dir", "a/b")...).requireDone(t))
			require.Equal(t, want, run(t, "validate", "-f", "a/b").requireDone(t))
		})
	}
}

func TestRefusedInitWritesNothing(t *testing.T) {
	for _, test := range []struct{ flag, saying string }{
		{"locl", `write "local"`},
		{"--name=My_Demo", `as in "my-demo"`},
		{"--name=a\nb: c", "not a legal name"},
		{"--name=", "a name is required"},
		{"--name=" + strings.Repeat("a", 40), "cut 1 character"},
		{"--version=latest", "not a Kubernetes version"},
		{"--version=1.30", "one exact patch"},
	} {
		t.Run(test.flag, func(t *testing.T) {
			inFolder(t, nil)
			run(t, "init", test.flag, "--dir", "new").requireRefused(t, test.saying)
			require.NoDirExists(t, "new")
		})
	}
}

func TestInitOverwritesNothing(t *testing.T) {
	inFolder(t, map[string]string{"cluster.yaml": "mine"})
	run(t, "init").requireRefused(t, "cluster.yaml already exists")
	require.NoFileExists(t, "site.yaml")
	content, err := os.ReadFile("cluster.yaml")
	require.NoError(t, err)
	require.Equal(t, "mine", string(content))
}
