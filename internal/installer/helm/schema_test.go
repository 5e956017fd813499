package helm

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/installer"
)

func TestAllThatASchemaRejectsIsNamed(t *testing.T) {
	t.Parallel()
	job := chartJob(t, files{
		"Chart.yaml":                     chartHead + "dependencies: [{name: till, version: 1.0.0, condition: till.enabled}]\n",
		"values.yaml":                    "replicas: 1\ntill: {enabled: true}\n",
		"values.schema.json":             `{"required": ["replicas"], "properties": {"replicas": {"type": "integer"}, "mode": {"pattern": "^[a-z]+$"}}}`,
		"charts/till/Chart.yaml":         "apiVersion: v2\nname: till\nversion: 1.0.0\n",
		"charts/till/values.schema.json": `{"properties": {"drawers": {"maximum": 3}}}`,
	})
	job.Addon.Values = raw(t, "{replicas: two, mode: LOUD, till: {drawers: 4}}")
	require.Equal(t, &installer.Failure{
		Field: "values", Cure: "correct the values",
		What: "the chart's schema rejects mode: 'LOUD' does not match pattern '^[a-z]+$'; replicas: got string, want integer; till.drawers: maximum: got 4, want 3",
	}, mustFail(t, job))

	job.Addon.Values = raw(t, "{till: {enabled: false, drawers: 4}}")
	mustPass(t, job)
	job.Addon.Values = raw(t, "{replicas: null}")
	require.Contains(t, mustFail(t, job).What, "missing property 'replicas'")
}

func TestASchemaShowsNoSecretValue(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ rule, value, shown, want string }{
		{`{"pattern": "^x"}`, "hunter2", "hunt", "login.secret: it fails the rule pattern"},
		{`{"pattern": "^x"}`, "q7", "q7", "login.secret: it fails the rule pattern"},
		{`{"format": "ipv4"}`, "1.2.3.q7", "q7", "login.secret: it fails the rule format"},
		{`{"maximum": 9}`, "4711", "711", "login.secret: it fails the rule maximum"},
		{`{"items": {"maximum": 9}}`, "[4711]", "711", "login.secret.0: it fails the rule maximum"},
		{`{"enum": ["a", "b"]}`, "hunter2", "hunt", "login.secret: value must be one of 'a', 'b'"},
		{`{"type": "integer"}`, "hunter2", "hunt", "login.secret: got string, want integer"},
	} {
		job := chartJob(t, files{"values.schema.json": `{"$schema": "http://json-schema.org/draft-07/schema#", "properties": {"login": {"properties": {"secret": ` + c.rule + `}}}}`})
		job.Secret.Values = [][]byte{[]byte("login: {secret: " + c.value + "}")}
		failure := mustFail(t, job)
		require.Contains(t, failure.What, c.want)
		require.NotContains(t, failure.Error(), c.shown)
	}
}

func TestASchemaReadsNothingOutsideItself(t *testing.T) {
	t.Parallel()
	// Whoever read this would reject everything.
	outside := []byte(`{"not": {}, "$defs": {"part": false}}`)
	file, s := filepath.Join(t.TempDir(), "outside.json"), newServer(t, false, "")
	require.NoError(t, os.WriteFile(file, outside, 0o600))
	s.file("/outside.json", outside)
	for _, at := range []string{"file://" + file, file, "../.." + file, s.URL + "/outside.json"} {
		for _, form := range []string{`{"$ref": "%s"}`, `{"$ref": "%s#/$defs/part"}`, `{"$schema": "%s"}`, `{"$id": "%s.mine", "$ref": "outside.json#/$defs/part"}`} {
			schema := fmt.Sprintf(form, at)
			job := chartJob(t, files{"values.schema.json": schema, "charts/till/Chart.yaml": "apiVersion: v2\nname: till\nversion: 1.0.0\n", "charts/till/values.schema.json": schema})
			require.Nil(t, Do(t.Context(), job).Failure, schema)
		}
	}
	require.Zero(t, s.connections.Load())
}

func TestASchemasReferencesToItselfAreFollowed(t *testing.T) {
	t.Parallel()
	const size = `"$defs": {"size": {"type": "integer"}}`
	for _, rest := range []string{
		`{"$ref": "#/$defs/size"}}, ` + size,
		`{"$ref": "https://shop.invalid/all.json#/$defs/size"}}, "$id": "https://shop.invalid/all.json", ` + size,
		`{"$ref": "inner.json#/$defs/size"}}, "$id": "https://shop.invalid/all.json", "$defs": {"inner": {"$id": "inner.json", ` + size + `}}`,
	} {
		job := chartJob(t, files{"values.schema.json": `{"type": "object", "properties": {"size": ` + rest + `}`})
		job.Addon.Values = raw(t, "size: 3")
		mustPass(t, job)
		job.Addon.Values = raw(t, "size: large")
		require.Contains(t, mustFail(t, job).What, "size: got string, want integer")
	}
}
