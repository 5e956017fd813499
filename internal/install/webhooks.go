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

	// TenantLabel marks the namespaces that hold clusters, where the manager runs as pods.
	TenantLabel = "slipway.dev/holds-clusters"

	// clusterAPIWebhookName is that of both configurations of the built-in Cluster API.
	clusterAPIWebhookName = "slipway-cluster-api"
)

//go:embed clusterapi-webhooks.yaml
var clusterAPIWebhooks []byte

// Webhooks says where the API server finds the manager.
type Webhooks struct {
	// URL has no path.
	URL string
	// Service, in Slipway's namespace, stands in its place for a manager that runs as pods.
	Service string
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
func slipwayWebhooks(inCluster bool) WebhookSet {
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
	set := WebhookSet{
		Mutating: []admissionv1.MutatingWebhook{{
			Name: "read.slipway.dev", ClientConfig: client, SideEffects: none, AdmissionReviewVersions: versions,
			Rules: rules(admissionv1.Create, admissionv1.Update),
		}},
		Validating: []admissionv1.ValidatingWebhook{{
			Name: "validate.slipway.dev", ClientConfig: client, SideEffects: none, AdmissionReviewVersions: versions,
			Rules: rules(admissionv1.Create, admissionv1.Update, admissionv1.Delete),
		}, {
			Name: "machines.slipway.dev", SideEffects: none, AdmissionReviewVersions: versions,
			ClientConfig: admissionv1.WebhookClientConfig{Service: &admissionv1.ServiceReference{Path: new(MachineGuardPath)}},
			Rules:        []admissionv1.RuleWithOperations{deletions(clusterv1.GroupVersion.WithResource("machines"))},
		}},
	}
	namespaces := deletions(corev1.SchemeGroupVersion.WithResource("namespaces"))
	if !inCluster {
		set.Validating[0].Rules = append(set.Validating[0].Rules, namespaces)
		return set
	}
	// A cluster has other users, whose namespaces must not depend on the manager.
	// Those are still asked about, since the label comes a moment after a cluster.
	guard := func(name string, labelled metav1.LabelSelectorOperator, policy admissionv1.FailurePolicyType) admissionv1.ValidatingWebhook {
		return admissionv1.ValidatingWebhook{
			Name: name, ClientConfig: client, SideEffects: none, AdmissionReviewVersions: versions,
			Rules: []admissionv1.RuleWithOperations{namespaces}, FailurePolicy: &policy, TimeoutSeconds: new(int32(5)),
			ObjectSelector: &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: TenantLabel, Operator: labelled}}},
		}
	}
	set.Validating = append(set.Validating,
		guard("tenants.slipway.dev", metav1.LabelSelectorOpExists, admissionv1.Fail),
		guard("namespaces.slipway.dev", metav1.LabelSelectorOpDoesNotExist, admissionv1.Ignore))
	return set
}

func deletions(of schema.GroupVersionResource) admissionv1.RuleWithOperations {
	return admissionv1.RuleWithOperations{
		Operations: []admissionv1.OperationType{admissionv1.Delete},
		Rule:       admissionv1.Rule{APIGroups: []string{of.Group}, APIVersions: []string{of.Version}, Resources: []string{of.Resource}},
	}
}

// WebhookSets returns the manager's webhooks by the name of their configurations.
func (o Options) WebhookSets() (map[string]WebhookSet, error) {
	var clusterAPI WebhookSet
	if !o.WithoutClusterAPI {
		if err := yaml.UnmarshalStrict(clusterAPIWebhooks, &clusterAPI); err != nil {
			return nil, err
		}
	}
	return map[string]WebhookSet{"slipway": slipwayWebhooks(o.Webhooks.Service != ""), "slipway-access": accessWebhooks(), clusterAPIWebhookName: clusterAPI}, nil
}

func (i installer) webhooks(ctx context.Context) error {
	sets, err := i.WebhookSets()
	if err != nil {
		return err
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
	path := client.Service.Path
	if *client = (admissionv1.WebhookClientConfig{CABundle: w.Authority}); w.Service == "" {
		client.URL = new(w.URL + *path)
	} else {
		client.Service = &admissionv1.ServiceReference{Namespace: v1.CredentialsNamespace, Name: w.Service, Path: path}
	}
}

func (i installer) applyWebhooks(ctx context.Context, kind string, configuration runtime.Object) error {
	configuration.GetObjectKind().SetGroupVersionKind(admissionv1.SchemeGroupVersion.WithKind(kind))
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(configuration)
	if err != nil {
		return err
	}
	return i.apply(ctx, admissionv1.SchemeGroupVersion.WithResource(strings.ToLower(kind)+"s"), &unstructured.Unstructured{Object: content})
}
