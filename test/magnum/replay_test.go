//go:build openstack

package magnum

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/test/harness"
)

// exchange is one that was recorded with Magnum.
type exchange struct {
	Request struct {
		As, Method, Path string
		Version          string `json:"OpenStack-API-Version"`
		Body             any
	}
	Status  int
	Headers map[string]string
	Body    any
}

// notServed are the fields of bays, which Magnum has dropped, and of federations, which it never finished.
var notServed = []string{"bay_uuid", "bays", "baymodels", "federations"}

func (c *cloud) replays(t *testing.T) {
	folder, alice := harness.Assets(t, "reference", "magnum-responses"), c.as(t, "alice")
	left, err := filepath.Glob(filepath.Join(folder, "*.json"))
	require.NoError(t, err)
	ids := []string{
		"1bb14051b0d643459879bca4ce07917e", alice.user.Project,
		"04e6ac3f-49de-4a23-b8ac-c68b4a41208b", alice.template(object{"name": "k8s-134", "labels": object{"kube_tag": "v1.34.1"}}),
		"3536ef1e-ed56-411e-87b0-43f306905c42", alice.template(object{"name": "twin"}),
	}
	alice.template(object{"name": "twin"})
	replay := func(names string) (last response) {
		for name := range strings.FieldsSeq(names) {
			file := filepath.Join(folder, name+".json")
			left = slices.DeleteFunc(left, func(other string) bool { return other == file })
			data, err := os.ReadFile(file)
			require.NoError(t, err)
			var recorded exchange
			require.NoError(t, json.Unmarshal([]byte(strings.NewReplacer(ids...).Replace(string(data))), &recorded))
			asked, who := recorded.Request, caller{TB: t, url: c.url}
			if asked.As != "" {
				who = c.as(t, asked.As)
			}
			who.version = asked.Version
			last = who.try(asked.Method+" "+asked.Path, asked.Body)
			require.Equal(t, recorded.Status, last.status, "%s: %s", name, last.says())
			assertShape(t, name, recorded.Body, last.body)
			for header := range recorded.Headers {
				assert.True(t, last.header.Get(header) != "" || last.status == http.StatusNoContent && header == "Content-Type", "%s lacks %s", name, header)
			}
		}
		return last
	}

	ids = append(ids, "4984184b-aebe-4d0e-be55-6f07d1d8c381", replay("root v1 v1-trailing-slash template-create").body["uuid"].(string))
	replay(`template-get template-list template-list-paged template-patch error-409-ambiguous-name template-delete mservices
		error-401-no-token error-403-policy error-403-publish error-404-cluster error-404-route error-406-service-name error-406-version
		error-400-cluster-name error-400-create-unknown-template-v1.1 error-404-create-unknown-template-v1.10 error-400-limit error-400-sort-key
		error-400-malformed-json error-400-missing-field error-400-unknown-field error-400-unknown-image`)
	id := replay("cluster-create").body["uuid"].(string)
	path := "/v1/clusters/" + id
	ids = append(ids, "98b48796-243d-4b3b-8094-bd98ff034151", id)
	assert.Equal(t, "CREATE_IN_PROGRESS", replay("cluster-get-right-after-create").body["status"])
	assert.EqualValues(t, 2, alice.await(path, "CREATE_COMPLETE")["node_count"], "a group that autoscales starts at its count")
	replay(`cluster-get cluster-list cluster-list-detail cluster-list-paged cluster-list-empty stats certificate-get certificate-sign nodegroup-list nodegroup-get
		error-400-bad-csr error-403-certificate-other-member error-404-other-project error-400-patch-immutable error-400-template-in-use
		error-406-route-needs-newer-version error-400-delete-default-nodegroup error-409-nodegroup-bounds
		quota-get-default quota-create error-409-quota-exists error-403-quota-exceeded quota-patch quota-list quota-delete cluster-resize`)
	assert.EqualValues(t, 3, alice.await(path, "UPDATE_COMPLETE")["node_count"])
	replay("cluster-patch nodegroup-create error-409-nodegroup-exists nodegroup-patch error-400-resize-bounds nodegroup-delete")
	assert.EqualValues(t, 2, alice.await(path, "UPDATE_COMPLETE")["node_count"])
	replay("cluster-upgrade cluster-delete")
	alice.awaitGone(path)
	assert.Empty(t, left, "these were not replayed")
}

// assertShape wants each recorded field, with its type. Null fits any, and more fields do no harm.
func assertShape(t *testing.T, at string, recorded, found any) {
	t.Helper()
	if recorded == nil || found == nil || !assert.IsType(t, recorded, found, at) {
		return
	}
	switch recorded := recorded.(type) {
	case object:
		for key, value := range recorded {
			if !slices.Contains(notServed, key) && assert.Contains(t, found, key, at) {
				assertShape(t, at+"."+key, value, found.(object)[key])
			}
		}
	case []any:
		if list := found.([]any); len(recorded) > 0 && len(list) > 0 {
			assertShape(t, at+"[0]", recorded[0], list[0])
		} else if len(recorded) > 0 && !strings.HasSuffix(at, "errors[0].links") {
			assert.Fail(t, "it is empty", at)
		}
	}
}
