package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

type mistake struct {
	name, old, new string
	line           int
	problem, cure  string
}

// requireOnly checks that a file is refused for one mistake, with no echo of it.
func (m mistake) requireOnly(t *testing.T, file string, commands ...string) {
	t.Helper()
	for _, command := range commands {
		result := run(t, command, "-f", ".")
		result.requireRefused(t, "refused for 1 error; nothing was changed")
		lines := strings.Split(result.stderr, "\n")
		require.Regexp(t, fmt.Sprintf("^%s:%d: error: ", file, m.line), lines[0])
		require.Contains(t, lines[0], m.problem)
		require.Regexp(t, "^  fix: ", lines[1])
		require.Contains(t, lines[1], m.cure)
	}
}

func TestBadClusterIsRefusedWithLineAndCure(t *testing.T) {
	const pods = "pods: 10.32.0.0/16"
	for _, m := range []mistake{
		{"unknown key", "  network:", "  colour: blue\n  network:", 15, `unknown key "colour"`, "use one of: addons, apiServer, approval"},
		{"misspelt key", "replicas: 2", "replcias: 2", 12, `unknown key "replcias"`, `write "replicas"`},
		{"misspelt required key", "version:", "vesrion:", 7, `unknown key "vesrion"`, `write "version"`},
		{"wrong case", "controlPlane", "controlplane", 8, `unknown key "controlplane"`, `write "controlPlane"`},
		{"wrong case of kind", "kind", "Kind", 2, `unknown key "Kind"`, `write "kind"`},
		{"wrong case of apiVersion", "apiVersion", "apiversion", 1, `unknown key "apiversion"`, `write "apiVersion"`},
		{"repeated key", "replicas: 3", "replicas: 3\n    replicas: 5", 10, `"replicas" is repeated from line 9`, "remove one"},
		{"no kind", "kind: ManagedCluster\n", "", 1, "has no kind", "Site, NodeImage, ClusterTemplate, ManagedCluster"},
		{"misspelt kind", "ManagedCluster", "Managedcluster", 2, `the kind "Managedcluster"`, `write "ManagedCluster"`},
		{"no apiVersion", "apiVersion: slipway.dev/v1\n", "", 1, "has no apiVersion", "slipway.dev/v1"},
		{"other apiVersion", "dev/v1", "dev/v2", 1, "is not Slipway's API", "slipway.dev/v1"},

		{"size without a unit", "8Gi", "8", 14, "8 has no unit", "write 8Gi or 8Mi"},
		{"size in bytes", "8Gi", "8589934592", 14, "is not a size with a unit", "such as 4Gi"},
		{"size in GB", "8Gi", "8 GB", 14, "does not have a unit that Kubernetes uses", "write 8Gi"},
		{"size in thousandths", "8Gi", "512m", 14, "does not have a unit that Kubernetes uses", "write 512Mi"},
		{"size too small", "8Gi", "8Mi", 14, "too little for a worker", "at least 512Mi"},
		{"size that overflows", "8Gi", "999999999T", 14, "too large", "at most 64Ti"},
		{"control plane of one core", "replicas: 3", "size: {cpu: 1}", 9, "cannot have 1 core", "give it 2 to"},

		{"even control plane", "replicas: 3", "replicas: 4", 9, "4 is even", "use 3 or 5"},
		{"no control plane", "replicas: 3", "replicas: 0", 9, "cannot have 0 machines", "1, 3, 5 or 7"},
		{"negative count", "replicas: 2", "replicas: -1", 12, "cannot have -1 machines", "0 to 1000"},
		{"count in words", "replicas: 2", "replicas: two", 12, "not a whole number", "plain digits"},
		{"count that may be octal", "replicas: 2", "replicas: 010", 12, "not a whole number", "plain digits"},
		{"count that overflows", "replicas: 3", "replicas: 4294967299", 9, "too large", "smaller"},

		{"pods over the default Services", pods, "pods: 10.96.0.0/12", 16, "overlaps the Service range", "share no address"},
		{"Services over pods", pods, pods + "\n    services: 10.32.8.0/24", 17, "overlaps the pod range", "share no address"},
		{"pods over the machines", pods, "pods: 10.213.0.0/17", 16, "overlaps the Site's range", "share no address"},
		{"range off its start", pods, "pods: 10.32.0.1/16", 16, "does not start at", "write 10.32.0.0/16"},
		{"range without a length", pods, "pods: 10.32.0.0", 16, "not an address range", "CIDR"},
		{"IPv6 range", pods, "pods: fd00::/48", 16, "IPv6", "IPv4"},
		{"loopback range", pods, "pods: 127.0.0.0/16", 16, "cannot be routed", "private range"},
		{"range too small for the nodes", pods, "pods: 10.32.0.0/22", 16, "room for 4 nodes, and the cluster can reach 7", "wider range"},
		{"bad domain", pods, "domain: My_Domain", 16, "not a DNS name", "cluster.local"},

		{"illegal name", "name: demo", "name: My_Demo", 4, "not a legal name", `as in "my-demo"`},
		{"no name", "name: demo", "labels: {}", 3, "a name is required", "add one"},
		{"long name", "name: demo", "name: " + strings.Repeat("a", 42), 4, "would be 51 characters long", "cut 3 characters"},
		{"long group name", "name: web", "name: " + strings.Repeat("a", 38), 11, "would be 49 characters long", "cut 1 character from"},
		{"reserved group name", "name: web", "name: cp", 11, "reserved", "another name"},
		{"repeated group", "  network:", "    - name: web\n  network:", 15, "another group is also called", "its own name"},
		{"illegal label", "name: demo", "name: demo\n  labels:\n    a.b/c: d e", 6, "not a legal label value", "annotation"},

		{"no version", "  version: \"1.30\"\n", "", 5, "version is required", "add one"},
		{"not a version", `"1.30"`, "latest", 7, "not a Kubernetes version", `such as "1.34"`},
		{"list for a value", `"1.30"`, "[1.30]", 7, "a list does not belong here", "single value"},
		{"value for a block", "controlPlane:\n    replicas: 3", "controlPlane: 3", 8, "does not belong here", "replicas, sidero, size"},
		{"block for a list", "    - name: web", "      name: web", 10, "a block of keys does not belong here", `"- "`},
		{"tag", `"1.30"`, "!env VERSION", 7, "YAML tag", "write the value itself"},
		{"unfilled template", `"1.30"`, "{{ version }}", 7, "does not belong here", "single value"},
		{"merge of a value", "replicas: 3", "<<: 3", 9, "cannot be merged", "alias"},
		{"Latin-1", "name: demo", "name: demo # caf\xe9", 4, "not UTF-8", "save the file as UTF-8"},
	} {
		t.Run(m.name, func(t *testing.T) {
			withCluster(t, edit(clusterFile, m.old, m.new))
			m.requireOnly(t, "cluster.yaml", "validate", "render", "apply")
		})
	}
}

// Apply is left out, since a manager may hold what the files lack.
func TestBrokenReferenceIsRefusedWithLineAndCure(t *testing.T) {
	for _, m := range []mistake{
		{"no image of the minor", `"1.30"`, "1.31", 7, "has no NodeImage with Kubernetes 1.31", "(1.30.2, 1.3.0), or add a NodeImage"},
		{"no image of the patch", `"1.30"`, "1.30.1", 7, "has no NodeImage with Kubernetes 1.30.1", "slipway image build --site local --version 1.30.1"},
		{"misspelt site", "site: local", "site: locl", 6, `there is no Site "locl"`, `write "local"`},
		{"misspelt image", "site: local", "site: local\n  image: thirtty", 7, "there is no NodeImage", `write "thirty"`},
		{"image of another version", "site: local", "site: local\n  image: three", 7, "holds Kubernetes 1.3.0", "make the two agree"},
		{"namespace not allowed", "name: demo", "name: demo\n  namespace: team", 7, `namespace "team"`, "allowedNamespaces"},
	} {
		t.Run(m.name, func(t *testing.T) {
			withCluster(t, edit(clusterFile, m.old, m.new))
			m.requireOnly(t, "cluster.yaml", "validate", "render")
		})
	}
}

func TestBadSiteOrImageIsNotEchoedByItsCluster(t *testing.T) {
	for _, m := range []mistake{
		{"no provider", "{local: {}}", "{local: }", 4, "exactly one provider", "write local: {}"},
		{"misspelt provider's key", "{local: {}}", "{local: {egres: true}}", 4, `unknown key "egres"`, `write "egress"`},
		{"yes for true", "{local: {}}", "{local: {egress: yes}}", 4, "not true or false", "write true or false"},
		{"misspelt metadata", "metadata: {name: local}", "metdata: {name: local}", 3, "unknown key", `write "metadata"`},
		{"namespace twice", "{local: {}}", "{local: {}, allowedNamespaces: [default, default]}", 4, "listed twice", "remove one"},
		{"image of a minor", "1.30.2", "1.30", 9, "is a minor", "kubelet --version"},
		{"image without an OS", ", os: debian", "", 9, "a value is required", "debian, ubuntu"},
		{"image with a long name", "name: thirty", "name: " + strings.Repeat("a.", 127) + "a", 8, "255 characters long", "cut 2 characters"},
	} {
		t.Run(m.name, func(t *testing.T) {
			inFolder(t, map[string]string{"site.yaml": edit(siteFile, m.old, m.new), "cluster.yaml": clusterFile})
			m.requireOnly(t, "site.yaml", "validate", "render", "apply")
		})
	}
}

func TestOneRunReportsEveryMistakeInOrder(t *testing.T) {
	inFolder(t, map[string]string{
		"a.yaml": edit(clusterFile, "demo", "Demo", "1.30", "1.31", "replicas: 3", "replicas: 2", "replicas: 2\n      size", "Replicas: 2\n      size",
			"8Gi", "8", "10.32", "10.96"),
		"b.yaml":    edit(siteFile, "os: debian", "os: debain"),
		"copy.yaml": "\n" + strings.Split(siteFile, "---")[0],
	})
	var got []string
	for _, f := range refusalOf(t) {
		got = append(got, fmt.Sprintf("%s:%d %s", f.File, f.Line, f.Field))
	}
	require.Equal(t, []string{
		"a.yaml:4 metadata.name", "a.yaml:7 spec.version", "a.yaml:9 spec.controlPlane.replicas", "a.yaml:12 spec.nodeGroups[0]",
		"a.yaml:14 spec.nodeGroups[0].size.memory", "a.yaml:16 spec.network.pods", "b.yaml:9 spec.os", "copy.yaml:4 metadata.name",
	}, got)
}

func TestJoinedListsLoseNoObjectSilently(t *testing.T) {
	withCluster(t, "kind: List\nitems: []\nitems:\n- {kind: Site}\n")
	mistake{line: 3, problem: `"items" is repeated from line 2`, cure: "---"}.requireOnly(t, "cluster.yaml", "validate")
}

func TestNamespaceFlagMustAgreeWithTheFile(t *testing.T) {
	withCluster(t, edit(clusterFile, "name: demo", "name: demo\n  namespace: team"))
	run(t, "validate", "-f", ".", "-n", "default").requireRefused(t, `cluster.yaml:5: error: metadata.namespace: the document is in namespace "team"`)
}

func TestTextFromAFileCannotDriveTheTerminal(t *testing.T) {
	withCluster(t, edit(clusterFile, "name: demo", `name: "\e[2J"`+"\n  labels: {\"\\e[2J\": x}"))
	result := run(t, "validate", "-f", ".")
	result.requireRefused(t, `\x1b[2J`)
	require.NotContains(t, result.stderr, "\x1b")
}
