package component

import (
	"encoding/base64"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// eachWebhook visits the clientConfig of an object's admission or conversion webhooks.
func eachWebhook(object *unstructured.Unstructured, visit func(clientConfig map[string]any) error) error {
	var webhooks []any
	switch kind := object.GroupVersionKind(); {
	case kind == CRDKind:
		webhook, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "conversion", "webhook")
		webhooks = []any{webhook}
	case slices.Contains(WebhookKinds, kind):
		webhooks, _ = object.Object["webhooks"].([]any)
	}
	for _, webhook := range webhooks {
		fields, _ := webhook.(map[string]any)
		if client, ok := fields["clientConfig"].(map[string]any); ok {
			if err := visit(client); err != nil {
				return err
			}
		}
	}
	return nil
}

// Point returns a copy of an object whose webhooks are called at the endpoint, under its authority.
func (e Endpoint) Point(object *unstructured.Unstructured) *unstructured.Unstructured {
	object = object.DeepCopy()
	_ = eachWebhook(object, func(client map[string]any) error {
		if service, ok := client["service"].(map[string]any); ok {
			if path, _ := service["path"].(string); e.URL != "" {
				clear(client)
				client["url"] = e.URL + "/" + strings.TrimPrefix(path, "/")
			}
			client["caBundle"] = base64.StdEncoding.EncodeToString(e.Authority)
		}
		return nil
	})
	return object
}

// HasWebhooks reports whether an object has the API server call one.
func HasWebhooks(object *unstructured.Unstructured) (has bool) {
	_ = eachWebhook(object, func(map[string]any) error {
		has = true
		return nil
	})
	return has
}
