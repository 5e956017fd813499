package helm

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/installer"
)

func TestValuesAreLaidOverOneAnother(t *testing.T) {
	t.Parallel()
	job := chartJob(t, files{
		"values.yaml":        "all: {a: chart, b: chart, c: chart, d: chart, e: chart, f: chart}\n",
		"templates/all.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: main}\ndata: {{ toJson .Values.all }}\n",
	})
	job.Addon.Defaults, job.Addon.Values = raw(t, "all: {b: ours, c: ours, d: ours, e: ours, f: ours}"), raw(t, "all: {c: user, d: user, e: user, f: null}")
	job.Secret.Values = [][]byte{[]byte("all: {d: first, e: first}"), []byte("all: {e: second}"), nil}
	require.Equal(t, fields{"a": "chart", "b": "ours", "c": "user", "d": "first", "e": "second"}, rendered(t, job)[0].Object["data"])

	job.Secret.Values[1] = []byte("hunter2")
	failure := mustFail(t, job)
	require.Equal(t, "valuesFrom[1]", failure.Field)
	require.NotContains(t, failure.Error(), "hunt")
}

func TestWhatMayBeRightIsOnlyDoubted(t *testing.T) {
	t.Parallel()
	job := chartJob(t, files{"values.yaml": "image: {repository: shop}\nlabels: {}\n"})
	job.Addon.Values = raw(t, "{image: {repositroy: mine}, labels: {any: thing}, unheardOf: 1}")
	require.Equal(t, []installer.Failure{{Field: "values", What: "the chart has no image.repositroy", Cure: `did you mean "repository"?`}}, mustPass(t, job).Doubts)

	job = chartJob(t, files{"templates/all.yaml": `{{ if not (lookup "v1" "Secret" "default" "licence") }}{{ fail "no licence" }}{{ end }}`})
	require.Contains(t, mustPass(t, job).Doubts[0].What, "no licence")
}

func TestATemplatesErrorShowsNoSecretValue(t *testing.T) {
	t.Parallel()
	for template, want := range map[string]string{
		`{{ required "give a host" .Values.host }}`:           "give a host",
		`{{ fail (printf "%s is weak" .Values.password) }}`:   "(hidden) is weak",
		`{{ fail (upper .Values.password) }}`:                 "could show a value",
		`{{ fail (trunc 4 .Values.password) }}`:               "could show a value",
		`{{ fail (printf "%v" .Values.pin) }}`:                "could show a value",
		`{{ if eq .Values.password "hunter2" }}a: [{{ end }}`: "could show a value",
	} {
		job := chartJob(t, files{"templates/all.yaml": template})
		job.Secret.Values = [][]byte{[]byte("{password: hunter2, pin: 4711}")}
		failure := mustFail(t, job)
		require.Contains(t, failure.What, want, template)
		require.NotRegexp(t, "(?i)hunt|4711", failure.Error())
	}
}

func TestASecretIsHiddenInEveryCommonForm(t *testing.T) {
	t.Parallel()
	for _, secret := range []string{"xyzzy", `xy"z'<z>y\`, "-----BEGIN-----\n  xyzzy\n", "xyzzy-longer"} {
		inJSON, err := json.Marshal(secret)
		require.NoError(t, err)
		lines := strings.Split(strings.TrimSpace(secret), "\n")
		for _, form := range []string{secret, fmt.Sprintf("%q", secret), string(inJSON), base64.StdEncoding.EncodeToString([]byte(secret)), lines[len(lines)-1]} {
			require.Regexp(t, `^port 80: +"?\(hidden\)"?$`, hide("port 80: "+form, []string{"", "80", "xyzzy", "hidden", secret}), form)
		}
	}
}

func TestAManifestIsNoTemplateAndKeepsItsText(t *testing.T) {
	t.Parallel()
	data := fields{}
	for i, text := range []string{
		`{{ fail "templated" }}`, "<no value>", "yes", "on", "1e3", "0755", "1.10", "2026-01-02", "null", "", " lead", "a\n---\nb\n", "\n lead\n\n", "\ttab\nb", "a\r\nb", "ü€😀",
		strings.Repeat("long  words ", 30), "z\n\n\n",
	} {
		data[fmt.Sprintf("key-%02d", i)] = text
	}
	list := []any{}
	for _, text := range data {
		list = append(list, text)
	}
	object := fields{"apiVersion": "example.org/v1", "kind": "Widget", "metadata": fields{"name": "main"}, "data": data, "list": list, "large": int64(1<<62 + 1), "zlast": "z\n\n"}
	text, err := json.Marshal(object)
	require.NoError(t, err)
	require.Equal(t, object, rendered(t, manifestJob(string(text)))[0].Object)
}

func TestManifestsAreReadAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	const item = "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}}"
	two := configMap("a", "one") + configMap("b", "two")
	for name, text := range map[string]string{
		"from Windows":   "\ufeff" + strings.ReplaceAll(two, "\n", "\r\n"),
		"with comments":  "# first\n---\n---\n# empty\n" + two + "--- # last\n",
		"as a List":      fmt.Sprintf("{apiVersion: v1, kind: List, items: ["+item+", "+item+"]}", "a", "b"),
		"as other Lists": fmt.Sprintf("apiVersion: v1\nkind: ConfigMapList\nitems: ["+item+", "+item+"]\n---\napiVersion: v1\nkind: List\nitems:\n", "a", "b"),
	} {
		var names []string
		for _, object := range rendered(t, manifestJob(text)) {
			names = append(names, object.GetName())
		}
		require.Equal(t, []string{"a", "b"}, names, name)
	}
}

func TestABadManifestIsRefused(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"hunter2: [":                   "document 2: error converting YAML",
		"hunter2":                      "document 2: error unmarshaling",
		"kind: hunter2":                "document 2: an object has no apiVersion",
		"apiVersion: v1\nkind: Secret": "document 2: a Secret has no name",
	} {
		text = "apiVersion: v1\nkind: Secret\nmetadata: {name: fine}\n---\n" + text
		failure := mustFail(t, manifestJob(text))
		require.Equal(t, "content", failure.Field)
		require.Contains(t, failure.What, want)

		job := newJob()
		job.Addon.Manifest, job.Secret.Objects = &v1.Manifest{From: &v1.SecretKey{}}, text
		failure = mustFail(t, job)
		require.Equal(t, "from", failure.Field)
		require.NotContains(t, failure.Error(), "hunt")
	}
}
