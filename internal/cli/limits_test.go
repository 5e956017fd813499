package cli_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/spec"
)

// numbered joins count copies of a format, each given its number and the one before.
func numbered(count int, format string) string {
	var text strings.Builder
	for i := 1; i <= count; i++ {
		text.WriteString(strings.NewReplacer("$N", fmt.Sprint(i), "$P", fmt.Sprint(i-1)).Replace(format))
	}
	return text.String()
}

// Bytes allocated stand in for time, since they do not depend on the machine's load.
func TestHostileFileIsRefusedCheaply(t *testing.T) {
	const (
		budget = 300 << 20
		header = "apiVersion: slipway.dev/v1\nkind: Site\n"
		site   = header + "metadata: {name: a}\n"
		image  = "---\n{apiVersion: slipway.dev/v1, kind: NodeImage, metadata: {name: i$N}, spec: {site: local, ref: r, version: 1.9.$P, os: debian}}\n"
		needy  = "---\n{apiVersion: slipway.dev/v1, kind: ManagedCluster, metadata: {name: c$N}, spec: {site: local, version: 1.9}}\n"
	)
	long := strings.Repeat("a", 1<<20)
	for _, test := range []struct{ name, file, problem string }{
		{"over 4 MiB", clusterFile + strings.Repeat("#", spec.MaxFileSize), "larger than 4 MiB"},
		{"alias bomb", "a0: &a0 [x]\n" + numbered(30, "a$N: &a$N [*a$P, *a$P, *a$P]\n"), "with its aliases expanded"},
		{"merge bomb", "a0: &a0 {x: y}\n" + numbered(30, "a$N: &a$N {<<: [*a$P, *a$P]}\n"), "with its aliases expanded"},
		{"List bomb", "--- &a0 {kind: List, items: []}\n" + numbered(30, "--- &a$N {kind: List, items: [*a$P, *a$P]}\n"), "with its aliases expanded"},
		{"aliases of long text", "a: &a " + long + "\nb: [" + strings.Repeat("*a,", 100) + "]", "with its aliases expanded"},
		{"alias in itself", "a: &a [*a]", "endless"},
		{"merge of itself", "&a {<<: *a}", "endless"},
		{"deep", "a: " + strings.Repeat("[", 200) + strings.Repeat("]", 200), "nested more than 100 deep"},
		{"deep JSON", strings.Repeat(`{"a":`, 5000) + "1" + strings.Repeat("}", 5000), "nested more than 100 deep"},
		{"deeper than the parser goes", "a: " + strings.Repeat("[", 100_000), "exceeded max depth"},
		{"dense", "a: {" + strings.Repeat("a,", 2_000_000) + "}", "over 500000 keys and values"},
		{"dense JSON", `{"a": [` + strings.Repeat("1,", 2_000_000) + "1]}", "over 500000 keys and values"},
		{"empty documents", strings.Repeat("---\n", 1_000_000), "over 500000 keys and values"},
		{"long merge chain", site + strings.Repeat("<<: {", 90) + numbered(30_000, "k$N: 1, ") + strings.Repeat("}", 90), "reading stopped here"},
		{"unknown keys", site + numbered(50_000, "k$N: 1\n"), "reading stopped here"},
		{"unreadable items", site + "spec: {allowedNamespaces: [" + strings.Repeat("[],", 10_000) + "]}", "reading stopped here"},
		{"long list", site + "spec: {allowedNamespaces: [" + strings.Repeat("_,", 20_000) + "]}", "20000 entries"},
		{"invalid items", "--- {kind: List, items: [], metadata: &a [" + strings.Repeat("_,", 10_000) + "]}\n" +
			numbered(45, "---\n"+header+"metadata: {name: s$N}\nspec: {allowedNamespaces: *a}\n"), "more findings left out"},
		{"comments below deep nesting", strings.Repeat("- ", 9000) + "a\n" + strings.Repeat("#\n\n #\n\n", 100_000) + "- b", "nested more than 100 deep"},
		{"many comments", "a:\n" + strings.Repeat("#\n\n #\n\n", 500_000), "over 500000 keys and values"},
		{"tag prefix bomb", "%TAG !a! " + long + "\n---\n[" + strings.Repeat("!a!b c,", 1000) + "]", "tags are not supported"},
		{"long name in many findings", header + "metadata: {name: " + long + "}\n" + numbered(150, "k$N: 1\n"), "1048576 characters long"},
		{"long key of dots", header + "metadata:\n  labels:\n    ? " + strings.Repeat(".", 1<<20) + "\n    : x\nx: y", "not a legal label key"},
		{"too many documents", numbered(spec.MaxDocuments+500, needy), "more than 2000 documents"},
		{"many clusters and images", numbered(300, image) + numbered(300, needy) + "---\n" + site, "exactly one provider"},
	} {
		t.Run(test.name, func(t *testing.T) {
			inFolder(t, map[string]string{"a.yaml": siteFile, "b.yaml": test.file})
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			findings := refusalOf(t)
			runtime.ReadMemStats(&after)

			require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(budget))
			require.LessOrEqual(t, len(findings), 1001)
			var problems []string
			for _, f := range findings {
				problems = append(problems, f.Problem)
			}
			require.Contains(t, strings.Join(problems, "\n"), test.problem)
		})
	}
}

func TestLargeOrdinaryInputIsRead(t *testing.T) {
	withCluster(t, clusterFile+strings.Repeat("#", spec.MaxFileSize-len(clusterFile)))
	run(t, "validate", "-f", ".").requireDone(t)

	const clusters = spec.MaxDocuments - 3
	withCluster(t, numbered(clusters, "---\n"+edit(clusterFile, "demo", "c$N")))
	require.Equal(t, clusters, strings.Count(run(t, "validate", "-f", ".").requireDone(t), "Kubernetes 1.30.2"))
}
