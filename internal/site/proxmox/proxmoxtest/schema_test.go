package proxmoxtest

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheSchemaRefusesWhatProxmoxDoesNotDeclare(t *testing.T) {
	schema := New(t).Schema
	const storages = "/nodes/{node}/storage"
	require.NoError(t, schema.CheckRequest("GET", storages, url.Values{"node": {"a"}}))
	require.ErrorContains(t, schema.CheckRequest("GET", "/nodes/{node}/storages", nil), "the API has no")
	require.ErrorContains(t, schema.CheckRequest("GET", storages, nil), "needs the parameter node")
	require.ErrorContains(t, schema.CheckRequest("GET", storages, url.Values{"node": {"a"}, "page": {"2"}}), "takes no page")
	require.ErrorContains(t, schema.CheckRequest("GET", "/cluster/resources", url.Values{"type": {"template"}}), "takes no type")

	require.NoError(t, schema.CheckReply("GET", storages, []byte(`[{"storage":"a","type":"dir","content":"iso","shared":1}]`)))
	for reply, want := range map[string]string{
		`{}`:                             "not of type array",
		`[{"storage":"a","type":"dir"}]`: "lacks content",
		`[{"storage":"a","type":"dir","content":"iso","free":1}]`:    "has no field free",
		`[{"storage":"a","type":"dir","content":"iso","avail":"1"}]`: "not of type integer",
	} {
		require.ErrorContains(t, schema.CheckReply("GET", storages, []byte(reply)), want)
	}
}
