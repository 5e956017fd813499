package merge

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

const theirs = `# my clusters
apiVersion: v1
kind: Config
current-context: work
x-unknown: kept
clusters:
- name: work # the office
  cluster: {server: "https://work.example.org", certificate-authority: ca.crt}
contexts:
- name: work
  context: {cluster: work, user: me}
users:
- name: me
  user: {token: "0123"}
`

func issued(token string) *clientcmdapi.Config {
	return &clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"c": {Server: "https://demo.example.org"}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"u": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"x": {Cluster: "c", AuthInfo: "u"}},
		CurrentContext: "x",
	}
}

func file(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

func text(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func merge(name, owner, token string, paths ...string) error {
	target, err := Choose(paths, name, owner)
	if err != nil {
		return err
	}
	return target.Write(issued(token))
}

func TestMergeLosesNothing(t *testing.T) {
	path := file(t, theirs)
	require.NoError(t, merge("demo", "a", "first", path))
	require.NoError(t, merge("demo", "a", "second", path))

	for _, kept := range []string{"# my clusters", "# the office", "x-unknown: kept", "certificate-authority: ca.crt", `"0123"`} {
		assert.Contains(t, text(t, path), kept)
	}
	assert.NotContains(t, text(t, path), "first")
	config := clientcmd.GetConfigFromFileOrDie(path)
	assert.Equal(t, "work", config.CurrentContext)
	assert.Equal(t, "second", config.AuthInfos[config.Contexts["demo"].AuthInfo].Token)
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
}

func TestMergeFillsAnEmptyFile(t *testing.T) {
	asJSON := file(t, `{"apiVersion": "v1", "kind": "Config", "users": []}`)
	for _, path := range []string{
		filepath.Join(t.TempDir(), ".kube", "config"), file(t, ""), file(t, "# later"), asJSON,
		file(t, "apiVersion: v1\nkind: Config\nclusters: null\ncontexts: []\ncurrent-context: \"\"\n"),
	} {
		require.NoError(t, merge("1.30", "a", "token", path))
		config, err := clientcmd.BuildConfigFromFlags("", path)
		require.NoError(t, err)
		assert.Equal(t, "https://demo.example.org", config.Host)
	}
	assert.True(t, json.Valid([]byte(text(t, asJSON))))
}

func TestMergeSurvivesKubectl(t *testing.T) {
	path := file(t, theirs)
	require.NoError(t, merge("demo", "a", "first", path))
	config, err := clientcmd.LoadFromFile(path)
	require.NoError(t, err)
	config.Contexts["demo"].Namespace = "chosen"
	require.NoError(t, clientcmd.WriteToFile(*config, path))

	require.NoError(t, merge("demo", "a", "second", path))
	assert.Equal(t, "chosen", clientcmd.GetConfigFromFileOrDie(path).Contexts["demo"].Namespace)
}

func TestMergeRefusesToClobber(t *testing.T) {
	path := file(t, theirs)
	require.NoError(t, merge("demo", "a", "token", path))
	before := text(t, path)
	for _, name := range []string{"work", "me", "demo"} {
		require.ErrorContains(t, merge(name, "b", "token", path), "--name")
		require.ErrorContains(t, merge(name, "b", "token", file(t, ""), path), "--name", "it would hide the later file's")
	}
	assert.Equal(t, before, text(t, path))

	for _, content := range []string{"users: [{user: {token: hush", theirs + "---\nmore: 1\n"} {
		path := file(t, content)
		err := merge("demo", "a", "token", path)
		require.Error(t, err)
		assert.NotContains(t, err.Error(), "hush")
		assert.Equal(t, content, text(t, path))
	}
	require.ErrorContains(t, merge("demo", "a", "token", t.TempDir()), "not a plain file")
}

func TestMergeChoosesItsFile(t *testing.T) {
	planes := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, os.WriteFile(planes, []byte(theirs), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(filepath.Dir(planes), "plane.json"), []byte("{}"), 0o600))
	link := func(to string) string {
		path := filepath.Join(t.TempDir(), "link")
		require.NoError(t, os.Symlink(to, path))
		return path
	}
	require.ErrorContains(t, merge("demo", "a", "token", link(planes)), "plane's own")

	first, second := file(t, ""), file(t, "")
	require.NoError(t, merge("demo", "a", "old", planes, "", link(second)))
	assert.NotContains(t, text(t, second), "current-context")
	require.NoError(t, merge("demo", "a", "new", first, second))
	assert.Equal(t, theirs, text(t, planes))
	assert.Empty(t, text(t, first))
	assert.Contains(t, text(t, second), "token: new")
}

func TestMergesAtOnceAllLand(t *testing.T) {
	path := file(t, theirs)
	var merges sync.WaitGroup
	for i := range 5 {
		merges.Go(func() { assert.NoError(t, merge(fmt.Sprint("c", i), "a", "token", path)) })
	}
	merges.Wait()
	assert.Len(t, clientcmd.GetConfigFromFileOrDie(path).Contexts, 6)
}
