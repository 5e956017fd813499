package spec_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/spec"
)

const clusterObject = `{"apiVersion":"slipway.dev/v1","kind":"ManagedCluster","metadata":{"name":"a"%s},"spec":{"site":"s","version":%s}}`

func TestNumberFromTheAPIIsRefusedAsAVersion(t *testing.T) {
	reader := spec.Reader{Namespace: "default"}
	reader.ReadObject(fmt.Appendf(nil, clusterObject, "", "1.3"))

	findings := judge(&reader)
	require.Len(t, findings, 1)
	require.Equal(t, "spec.version", findings[0].Field)
	require.Contains(t, findings[0].Cure, "send a string")
	require.Zero(t, findings[0].Line)
	require.Empty(t, reader.Set.Clusters[0].Spec.Version)
}

// The webhook reads whole stored objects, so refusing one would block even its deletion.
func TestAnyTextFromTheAPIIsReadUnchanged(t *testing.T) {
	const note = "a\x7fb\u0085c\u0080\u2028 \ufffe\x00😀/\\/"
	quoted, err := json.Marshal(note)
	require.NoError(t, err)
	metadata := fmt.Sprintf(`,"annotations":{"note":%s},"managedFields":[{"fieldsV1":{%q:{}}}]`, quoted, strings.Repeat("k", 2000))

	reader := spec.Reader{Namespace: "default"}
	reader.ReadObject(fmt.Appendf(nil, clusterObject, metadata, `"1.30"`))
	require.Empty(t, judge(&reader))
	require.Equal(t, note, reader.Set.Clusters[0].Annotations["note"])
	require.Equal(t, "1.30", reader.Set.Clusters[0].Spec.Version)
}

func TestNamespaces(t *testing.T) {
	reader := spec.Reader{Namespace: "mine", OnlyNamespace: true}
	reader.ReadObject(fmt.Appendf(nil, clusterObject, `,"namespace":"theirs"`, `"1.30"`))
	reader.ReadObject([]byte(`{"apiVersion":"slipway.dev/v1","kind":"Site","metadata":{"name":"s","namespace":"theirs"}}`))

	require.Len(t, reader.Findings, 1)
	require.Equal(t, "metadata.namespace", reader.Findings[0].Field)
	require.Equal(t, "mine", reader.Set.Clusters[0].Namespace, "nothing may be looked up in another tenant's namespace")
	require.Empty(t, reader.Set.Sites[0].Namespace)
}
