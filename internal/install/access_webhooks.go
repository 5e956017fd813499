package install

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

const (
	// AccessGuardPath is where the manager judges who may ask for a credential.
	AccessGuardPath = "/guard-access"
	// PlanGuardPath is where it judges who may have which kinds checked.
	PlanGuardPath = "/guard-plans"
)

// accessWebhooks decide what RBAC cannot, because it depends on an object's content.
func accessWebhooks() WebhookSet {
	rules := func(resources []string, operations ...admissionv1.OperationType) []admissionv1.RuleWithOperations {
		return []admissionv1.RuleWithOperations{{Operations: operations, Rule: admissionv1.Rule{
			APIGroups: []string{v1.GroupVersion.Group}, APIVersions: []string{v1.GroupVersion.Version}, Resources: resources,
		}}}
	}
	at := func(path string) admissionv1.WebhookClientConfig {
		return admissionv1.WebhookClientConfig{Service: &admissionv1.ServiceReference{Path: &path}}
	}
	none, versions := new(admissionv1.SideEffectClassNone), []string{"v1"}
	return WebhookSet{
		// The schema forbids changing a request.
		Mutating: []admissionv1.MutatingWebhook{{
			Name: "access.slipway.dev", ClientConfig: at(AccessGuardPath), SideEffects: none, AdmissionReviewVersions: versions,
			Rules: rules([]string{"clusteraccesses", "tenantaccesses"}, admissionv1.Create),
		}},
		Validating: []admissionv1.ValidatingWebhook{{
			Name: "plans.slipway.dev", ClientConfig: at(PlanGuardPath), SideEffects: none, AdmissionReviewVersions: versions,
			Rules: rules([]string{"clusterplans"}, admissionv1.Create, admissionv1.Update),
		}},
	}
}
