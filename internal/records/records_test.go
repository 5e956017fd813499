package records

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"
)

func objectsOf(t *testing.T, text string) (objects []*Object) {
	t.Helper()
	require.NoError(t, yaml.Unmarshal([]byte(text), &objects))
	return objects
}

func namesOf(objects []*Object) (names []string) {
	for _, object := range objects {
		names = append(names, object.Name)
	}
	return names
}

func TestAClusterHasWhatBearsItsNameAndWhatOnlyItOwns(t *testing.T) {
	fleet := Sort(objectsOf(t, `
- {apiVersion: p/v1, kind: Address, metadata: {namespace: t, name: address, ownerReferences: [{apiVersion: p/v0, kind: VM, name: vm}]}}
- {apiVersion: p/v1, kind: VM, metadata: {namespace: t, name: vm, labels: {cluster.x-k8s.io/cluster-name: a}, ownerReferences: [{apiVersion: p/v1, kind: Address, name: address}]}}
- {apiVersion: p/v1, kind: Disk, metadata: {namespace: t, name: disk, ownerReferences: [{apiVersion: p/v1, kind: VM, name: vm}]}}
- {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {namespace: t, name: a}}
- {apiVersion: slipway.dev/v1, kind: ManagedCluster, metadata: {namespace: t, name: b}}
- apiVersion: v1
  kind: Secret
  metadata: {namespace: t, name: of-both, ownerReferences: [{apiVersion: p/v1, kind: VM, name: vm}, {apiVersion: slipway.dev/v1, kind: ManagedCluster, name: b}]}
- {apiVersion: v1, kind: Secret, metadata: {namespace: other, name: elsewhere, labels: {cluster.x-k8s.io/cluster-name: a}}}
`))
	assert.Equal(t, []string{"vm", "address", "disk", "a"}, namesOf(fleet.Clusters[types.NamespacedName{Namespace: "t", Name: "a"}]))
	assert.Equal(t, []string{"of-both", "elsewhere"}, namesOf(fleet.Shared))
}

func TestAnObjectKeepsFieldsThatNoTypeKnows(t *testing.T) {
	const text = `{"apiVersion":"p/v1","kind":"VM","metadata":{"name":"vm"},"novel":[1],"spec":{"big":9007199254740993}}`
	var object Object
	require.NoError(t, json.Unmarshal([]byte(text), &object))
	again, err := json.Marshal(&object)
	require.NoError(t, err)
	assert.Equal(t, []byte(text), again) //nolint:testifylint // Decoded, the number would be rounded.
}

func TestDecodingStopsAtItsLimit(t *testing.T) {
	var encoded bytes.Buffer
	require.NoError(t, Set{Objects: objectsOf(t, "[{kind: Secret, metadata: {name: a}, data: "+strings.Repeat("x", 2<<20)+"}]")}.Encode(&encoded))
	_, err := Decode(&encoded, 1<<20)
	assert.ErrorContains(t, err, "more than 1 MiB")
}
