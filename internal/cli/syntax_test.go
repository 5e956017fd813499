package cli_test

import (
	"strings"
	"testing"
)

func TestYAMLSyntaxErrorNamesItsLine(t *testing.T) {
	for _, m := range []mistake{
		{"key indented too little", "  network:", " network:", 15, "did not find expected key", "indentation"},
		{"key between two levels", "      replicas: 2", "     replicas: 2", 12, "not valid YAML", "indentation"},
		{"key indented too far", "      replicas: 2", "        replicas: 2", 12, "mapping values are not allowed", "indentation"},
		{"item among keys", "  network:", "  - network:", 15, "not valid YAML", "indentation"},
		{"no colon", "  network:\n    pods", "  network\n  pods", 15, "could not find expected ':'", "this line"},
		{"open quote", `"1.30"`, `"1.30`, 7, "end of stream", "quotes"},
		{"open quote on the first line", "slipway.dev/v1", "'slipway.dev/v1", 1, "end of stream", "quotes"},
		{"open brace", "size:\n        memory: 8Gi", "size: {memory: 8Gi", 13, "expected ',' or '}'", "brackets"},
		{"text after a quote", `"1.30"`, `"1.30" x`, 7, "not valid YAML", "quotes"},
		{"tab", "    replicas: 3", "\treplicas: 3", 9, "not valid YAML", "spaces, not tabs"},
		{"tab after a value", "      replicas: 2", "\treplicas: 2", 12, "not valid YAML", "spaces, not tabs"},
		{"harmless tab elsewhere", "  network:", "  image: [\n\t\ta]\n network:", 17, "did not find expected key", "indentation"},
		{"at sign", "name: web", "name: @web", 11, "cannot start any token", "in quotes"},
		{"unknown anchor", "replicas: 2", "# *count\n      replicas: *count", 13, "unknown anchor", "define the anchor"},
		{"invisible character", "8Gi", "8Gi\u0080", 14, "control characters", "invisible"},
		{"line separator", "8Gi", "8Gi # a\u2028b", 14, "line separator", "invisible"},
		{"no-break space", "apiVersion: ", "apiVersion:\u00a0", 2, "not valid YAML", "no-break space"},
		{"Markdown fence", "apiVersion", "```yaml\napiVersion", 1, "not valid YAML", "Markdown fence"},
		{"later document", "10.32.0.0/16\n", "10.32.0.0/16\n---\na:\n  b: 1\n c: 2\n", 20, "did not find expected key", "indentation"},
		{"far into a long block", "  network:", strings.Repeat("  # comment\n", 5000) + " network:", 5015, "did not find expected key", "indentation"},
	} {
		for name, ending := range map[string]string{"LF": "\n", "CRLF": "\r\n", "CR": "\r"} {
			t.Run(m.name+"/"+name, func(t *testing.T) {
				withCluster(t, strings.ReplaceAll(edit(clusterFile, m.old, m.new), "\n", ending))
				m.requireOnly(t, "cluster.yaml", "validate")
			})
		}
	}
}

func TestJSONMistakeNamesItsLine(t *testing.T) {
	for _, m := range []mistake{
		{"no comma", `"local",`, `"local"`, 7, "not valid JSON", "commas"},
		{"cut short", "\n\t}\n}", "", 10, "not valid JSON", "brackets"},
		{"second of a stream", "\n\t}\n}", "\n\t}\n}\n\n\n{\n\"a\" 1}", 16, "not valid JSON", "commas"},
		{"repeated key", `"site": "local",`, "\"site\": \"local\",\n\"site\": \"local\",", 7, "repeated from line 6", "remove one"},
		{"bad value", `"8Gi"`, "8", 9, "8 has no unit", "8Gi"},
	} {
		t.Run(m.name, func(t *testing.T) {
			withCluster(t, edit(clusterJSON, m.old, m.new))
			m.requireOnly(t, "cluster.yaml", "validate")
		})
	}
}
