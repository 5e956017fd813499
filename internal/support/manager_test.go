package support

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
)

// The plane runs no pods, so canned answers stand in for a manager in Kubernetes.
func TestAManagerInKubernetes(t *testing.T) {
	const pods = "/api/v1/namespaces/slipway-system/pods"
	answers := map[string]string{
		"/api":                 `{"versions": ["v1"]}`,
		"/apis":                `{"groups": [{"name": "slipway.dev", "versions": [{"groupVersion": "slipway.dev/v1", "version": "v1"}]}]}`,
		"/apis/slipway.dev/v1": `{"groupVersion": "slipway.dev/v1", "resources": [{"name": "stacks", "kind": "Stack"}]}`,
		"/apis/slipway.dev/v1/stacks": `{"apiVersion": "slipway.dev/v1", "kind": "StackList", "items": [
			{"metadata": {"name": "default"}, "spec": {"components": {"vsphere": {"variables": {"PASSWORD": "hunter2-variable"}}}}}]}`,
		pods: `{"apiVersion": "v1", "kind": "PodList", "items": [{"metadata": {"namespace": "slipway-system", "name": "manager"},
			"spec": {"containers": [{"name": "main", "env": [{"name": "A", "value": "hunter2-env"}]}]},
			"status": {"containerStatuses": [{"name": "main", "restartCount": 1}]}}]}`,
		pods + "/manager/log": "tried hunter2-variable\n",
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if answer, ok := answers[r.URL.Path]; ok {
			_, _ = io.WriteString(w, answer)
		} else {
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	defer server.Close()

	bundle := New()
	require.NoError(t, bundle.AddManager(t.Context(), &rest.Config{Host: server.URL, QPS: -1}))
	files, err := bundle.files()
	require.NoError(t, err)
	for name, content := range files {
		assert.NotContains(t, string(content), "hunter2", name)
	}
	assert.Equal(t, "tried [redacted]\n", string(files["logs/slipway-system_manager_main_previous.log"]))
	assert.Contains(t, string(files["objects/stacks.slipway.dev.yaml"]), "PASSWORD: '[redacted]'")
	assert.Contains(t, string(files["missing.txt"]), "slipway-system/secrets")
}

func TestALongLogIsCutBetweenLines(t *testing.T) {
	const line = "a whole line\n"
	kept := lastLines(strings.Repeat(line, maxLog/len(line)+10) + "half a li")
	assert.InDelta(t, maxLog, len(kept), 2*float64(len(line)))
	assert.Empty(t, strings.ReplaceAll(kept, line, ""))
}

func TestATalosConfigLosesItsKey(t *testing.T) {
	object := &unstructured.Unstructured{Object: map[string]any{"kind": "TalosConfig", "status": map[string]any{"ready": true, "talosConfig": "key: short"}}}
	secrets{}.strip(object)
	assert.Equal(t, map[string]any{"ready": true}, object.Object["status"])
}
