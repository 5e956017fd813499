package cli_test

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/require"
)

// clusterJSON says what clusterFile does.
const clusterJSON = `{
	"apiVersion": "slipway.dev\/v1",
	"kind": "ManagedCluster",
	"metadata": {"name": "demo", "annotations": {"note": "\ud83d\ude00"}},
	"spec": {
		"site": "local",
		"version": 1.30,
		"controlPlane": {"replicas": 3},
		"nodeGroups": [{"name": "web", "replicas": 2, "size": {"memory": "8Gi"}}],
		"network": {"pods": "10.32.0.0/16"}
	}
}
`

func inUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

// plainRendering is what every spelling of clusterFile must render to.
func plainRendering(t *testing.T) string {
	t.Helper()
	withCluster(t, clusterFile)
	rendering := run(t, "render", "-f", ".").requireDone(t)
	for _, value := range []string{"version: v1.30.2", "image: thirty", "replicas: 3", "replicas: 2", "memory: 8Gi", "- 10.32.0.0/16"} {
		require.Contains(t, rendering, value+"\n")
	}
	return rendering
}

func TestOrdinaryFormsMeanTheSame(t *testing.T) {
	want := plainRendering(t)
	crlf := strings.ReplaceAll(clusterFile, "\n", "\r\n")
	const otherSite = `{"apiVersion": "slipway.dev/v1", "kind": "Site", "metadata": {"name": "other"}, "spec": {"local": {}}}`
	for name, cluster := range map[string]string{
		"unquoted version":      edit(clusterFile, `"1.30"`, "1.30"),
		"leading v":             edit(clusterFile, `"1.30"`, "v1.30"),
		"exact patch":           edit(clusterFile, `"1.30"`, "v1.30.2"),
		"quoted count":          edit(clusterFile, "replicas: 2", `replicas: "2"`),
		"respelt size":          edit(clusterFile, "8Gi", "8192Mi"),
		"CRLF":                  crlf,
		"no last newline":       strings.TrimSpace(clusterFile),
		"BOM":                   "\ufeff" + crlf,
		"joined files with BOM": "\ufeff---\n\ufeff" + clusterFile,
		"UTF-16LE":              inUTF16(binary.LittleEndian, "\ufeff# 😀\r\n"+crlf),
		"UTF-16BE":              inUTF16(binary.BigEndian, "\ufeff"+crlf),
		"UTF-16LE without BOM":  inUTF16(binary.LittleEndian, clusterFile),
		"UTF-16BE without BOM":  inUTF16(binary.BigEndian, clusterFile),
		"comments":              "# top\n" + strings.ReplaceAll(clusterFile, "\n", " # replicas: 9\n"),
		"directive":             "%YAML 1.2\n---\n" + clusterFile + "...\n",
		"empty documents":       "---\n---\n# nothing\n---\n" + clusterFile + "---\nnull\n---\n",
		"empty values":          edit(clusterFile, "  network:", "  image:\n  network:\n    domain: ~"),
		"anchor":                edit(clusterFile, "name: demo", "name: demo\n  labels: {v: &v 1.30}", `"1.30"`, "*v"),
		"own key beats a merge": edit(clusterFile, "replicas: 3", "&three {replicas: 3}", "      replicas: 2", "      replicas: 2\n      <<: *three"),
		"first merge wins":      edit(clusterFile, "replicas: 2", "<<: [{<<: {replicas: 2}}, {replicas: 5, name: other}]"),
		"stored object":         edit(clusterFile, "name: demo", "name: demo\n  uid: abc\n  generation: 4\n  managedFields: [{f: {}}]") + "status: {new: 1}\n",
		"List":                  "apiVersion: v1\nkind: List\nmetadata: {}\nitems:\n- " + strings.ReplaceAll(clusterFile, "\n", "\n  "),
		"JSON with tabs":        clusterJSON,
		"JSON in UTF-16":        inUTF16(binary.LittleEndian, "\ufeff"+clusterJSON),
		"JSON stream":           otherSite + "\n" + clusterJSON,
		"JSON documents":        otherSite + "\n---\n" + edit(clusterJSON, `\/`, "/", `\ud83d\ude00`, ""),
		"JSON List":             `{"kind":"List","items":[` + otherSite + "," + clusterJSON + "]}",
	} {
		t.Run(name, func(t *testing.T) {
			withCluster(t, cluster)
			require.Equal(t, want, run(t, "render", "-f", "site.yaml", "-f", "cluster.yaml").requireDone(t))
		})
	}
}

func TestEveryWayToNameFilesMeansTheSame(t *testing.T) {
	want := plainRendering(t)
	inFolder(t, map[string]string{
		"all/site.YML": siteFile, "all/cluster.json": clusterJSON, "-": clusterFile,
		"all/README.md": "junk", "all/.#site.yaml": "junk", "all/below.yaml/more.yaml": "junk",
	})
	absolute, err := filepath.Abs("all/site.YML")
	require.NoError(t, err)
	require.NoError(t, os.Symlink("all", "link"))

	for name, paths := range map[string][]string{
		"folder":            {"all"},
		"cluster first":     {"all/cluster.json", "all/site.YML"},
		"one file, twice":   {"all/", "./all/site.YML", absolute, "link"},
		"file named a dash": {"./-", "all/site.YML"},
	} {
		args := []string{"render"}
		for _, path := range paths {
			args = append(args, "-f", path)
		}
		require.Equal(t, want, run(t, args...).requireDone(t), name)
	}
	require.Equal(t, want, runWithInput(t, clusterFile+"---\n"+siteFile, "render", "-f", "-").requireDone(t))
	runWithInput(t, "\nkind: Pod", "validate", "-f", "-").requireRefused(t, "<stdin>:2: error: ")
}

func TestValidateSaysWhatItResolvedAndWhatItDidNotCheck(t *testing.T) {
	withCluster(t, edit(clusterFile, "memory: 8Gi", "disk: 20Gi"))
	result := run(t, "validate", "-f", ".")
	require.Equal(t, "managedcluster/demo: Kubernetes 1.30.2 from nodeimage/thirty\n", result.requireDone(t))
	require.Contains(t, result.stderr, "cluster.yaml:14: warning: ")
	require.Contains(t, result.stderr, "Not checked")

	withCluster(t, clusterFile)
	require.JSONEq(t, `{"valid": true, "findings": []}`, run(t, "validate", "-f", ".", "-o", "json").requireDone(t))
}

func TestEmptyFileBesideOthersGetsAWarning(t *testing.T) {
	withCluster(t, "")
	result := run(t, "validate", "-f", "site.yaml", "-f", "cluster.yaml")
	result.requireDone(t)
	require.Contains(t, result.stderr, "cluster.yaml:1: warning: the file is empty")
}
