package install

import (
	"context"
	_ "embed"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

const (
	// AdmissionPath is where the manager judges Slipway's own kinds.
	AdmissionPath = "/admit-slipway-dev-v1"
	// MachineGuardPath is where it judges the deletion of a Machine.
	MachineGuardPath = "/guard-machines"

	// clusterAPIWebhookName is that of both configurations of the built-in Cluster API.
	clusterAPIWebhookName = "slipway-cluster-api"
)

//go:embed clusterapi-webhooks.yaml
var clusterAPIWebhooks []byte

// Webhooks says where the API server finds the manager.
type Webhooks struct {
	// URL has no path.
	URL string
	// Authority is the PEM certificate that signed the manager's.
	Authority []byte
}

// WebhookSet is one component's webhooks. Each has only the path of its service set.
type WebhookSet struct {
	Mutating   []admissionv1.MutatingWebhook   `json:"mutating"`
	Validating []admissionv1.ValidatingWebhook `json:"validating"`
}

// slipwayWebhooks calls the same handler twice. It changes nothing, but only a
// mutating webhook runs before the schema, whose messages have no cure; and
// only a validating one sees what other webhooks have changed.
func slipwayWebhooks() WebhookSet {
	rules := func(operations ...admissionv1.OperationType) []admissionv1.RuleWithOperations {
		return []admissionv1.RuleWithOperations{{Operations: operations, Rule: admissionv1.Rule{
			APIGroups: []string{v1.GroupVersion.Group}, APIVersions: []string{v1.GroupVersion.Version},
			Resources: []string{"stacks", "sites", "nodeimages", "clustertemplates", "managedclusters"},
		}}}
	}
	var (
		client   = admissionv1.WebhookClientConfig{Service: &admissionv1.ServiceReference{Path: new(AdmissionPath)}}
		none     = new(admissionv1.SideEffectClassNone)
		versions = []string{"v1"}
	)
	return WebhookSet{
		Mutating: []admissionv1.MutatingWebhook{{
			Name: "read.slipway.dev", ClientConfig: client, SideEffects: none, AdmissionReviewVersions: versions,
			Rules: rules(admissionv1.Create, admissionv1.Update),
		}},
		Validating: []admissionv1.ValidatingWebhook{{
			Name: "validate.slipway.dev", ClientConfig: client, SideEffects: none, AdmissionReviewVersions: versions,
			Rules: append(rules(admissionv1.Create, admissionv1.Update, admissionv1.Delete), deletions(corev1.SchemeGroupVersion.WithResource("namespaces"))),
		}, {
			Name: "machines.slipway.dev", SideEffects: none, AdmissionReviewVersions: versions,
			ClientConfig: admissionv1.WebhookClientConfig{Service: &admissionv1.ServiceReference{Path: new(MachineGuardPath)}},
			Rules:        []admissionv1.RuleWithOperations{deletions(clusterv1.GroupVersion.WithResource("machines"))},
		}},
	}
}

func deletions(of schema.GroupVersionResource) admissionv1.RuleWithOperations {
	return admissionv1.RuleWithOperations{
		Operations: []admissionv1.OperationType{admissionv1.Delete},
		Rule:       admissionv1.Rule{APIGroups: []string{of.Group}, APIVersions: []string{of.Version}, Resources: []string{of.Resource}},
	}
}

func (i installer) webhooks(ctx context.Context) error {
	var clusterAPI WebhookSet
	if err := yaml.UnmarshalStrict(clusterAPIWebhooks, &clusterAPI); err != nil {
		return err
	}
	sets := map[string]WebhookSet{"slipway": slipwayWebhooks(), "slipway-access": accessWebhooks(), clusterAPIWebhookName: clusterAPI}
	if i.WithoutClusterAPI {
		sets[clusterAPIWebhookName] = WebhookSet{}
	}
	for name, set := range sets {
		for n := range set.Mutating {
			i.Webhooks.point(&set.Mutating[n].ClientConfig)
		}
		for n := range set.Validating {
			i.Webhooks.point(&set.Validating[n].ClientConfig)
		}
		meta := metav1.ObjectMeta{Name: name}
		if err := i.applyWebhooks(ctx, "MutatingWebhookConfiguration", &admissionv1.MutatingWebhookConfiguration{ObjectMeta: meta, Webhooks: set.Mutating}); err != nil {
			return err
		}
		if err := i.applyWebhooks(ctx, "ValidatingWebhookConfiguration", &admissionv1.ValidatingWebhookConfiguration{ObjectMeta: meta, Webhooks: set.Validating}); err != nil {
			return err
		}
	}
	return nil
}

func (w Webhooks) point(client *admissionv1.WebhookClientConfig) {
	*client = admissionv1.WebhookClientConfig{URL: new(w.URL + *client.Service.Path), CABundle: w.Authority}
}

func (i installer) applyWebhooks(ctx context.Context, kind string, configuration runtime.Object) error {
	configuration.GetObjectKind().SetGroupVersionKind(admissionv1.SchemeGroupVersion.WithKind(kind))
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(configuration)
	if err != nil {
		return err
	}
	return i.apply(ctx, admissionv1.SchemeGroupVersion.WithResource(strings.ToLower(kind)+"s"), &unstructured.Unstructured{Object: content})
}
