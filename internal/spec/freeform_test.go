package spec

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// A plan and the controller must see the same bytes, or their plans get different IDs.
func TestAPatchValueFromTheAPIIsReadAsItIsStored(t *testing.T) {
	for _, value := range []string{`{"a":null,"b":[1.123456789,"1.30",true,1e+21]}`, `"\u003c\u0026"`, `""`, `0`} {
		var reader Reader
		reader.ReadObject([]byte(`{"apiVersion":"slipway.dev/v1","kind":"ManagedCluster","metadata":{"name":"c"},"spec":{"patches":[{"value":` + value + `}]}}`))
		require.Empty(t, reader.Findings)
		require.Equal(t, value, string(reader.Set.Clusters[0].Spec.Patches[0].Value.Raw))
	}
}
