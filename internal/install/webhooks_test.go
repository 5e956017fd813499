package install

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

func TestInAClusterOnlyItsOwnKindsAndTenantsNeedTheManager(t *testing.T) {
	sets, err := Options{Webhooks: Webhooks{Service: "slipway"}}.WebhookSets()
	require.NoError(t, err)
	var foreign []string
	for _, set := range sets {
		hooks := slices.Clone(set.Validating)
		for _, hook := range set.Mutating {
			hooks = append(hooks, admissionv1.ValidatingWebhook{Name: hook.Name, Rules: hook.Rules, FailurePolicy: hook.FailurePolicy})
		}
		for _, hook := range hooks {
			if hook.Name == "tenants.slipway.dev" {
				assert.Equal(t, []metav1.LabelSelectorRequirement{{Key: TenantLabel, Operator: metav1.LabelSelectorOpExists}}, hook.ObjectSelector.MatchExpressions)
			}
			for _, rule := range hook.Rules {
				for _, group := range rule.APIGroups {
					if ptr.Deref(hook.FailurePolicy, admissionv1.Fail) == admissionv1.Fail && group != "slipway.dev" && !strings.HasSuffix(group, "cluster.x-k8s.io") {
						foreign = append(foreign, fmt.Sprint(hook.Name, rule.Operations, rule.Resources))
					}
				}
			}
		}
	}
	assert.Equal(t, []string{"tenants.slipway.dev[DELETE] [namespaces]"}, foreign)
}
