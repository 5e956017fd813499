package incluster

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	podsecurity "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/slipway-k8s/slipway/internal/autoscaler"
	"github.com/slipway-k8s/slipway/internal/incluster/inventory"
	"github.com/slipway-k8s/slipway/internal/install"
	"github.com/slipway-k8s/slipway/internal/plane"
)

const image = "registry.example.org/slipway:v1"

// rendered returns the objects of a kind, none of which may have a field that the kind lacks.
func rendered[T any](t *testing.T, options Options, kind string) (typed []T) {
	t.Helper()
	objects, err := Objects(options)
	require.NoError(t, err)
	for _, object := range objects {
		if object.GetKind() == kind {
			var one T
			require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, &one, true))
			typed = append(typed, one)
		}
	}
	return typed
}

func TestThePodsAreRestrictedAndRunThePart(t *testing.T) {
	deployment := rendered[appsv1.Deployment](t, Options{Image: image, PullSecret: "login"}, "Deployment")[0]
	pod := deployment.Spec.Template
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), nil)
	require.NoError(t, err)
	verdict := policy.AggregateCheckResults(evaluator.EvaluatePod(podsecurity.LevelVersion{Level: podsecurity.LevelRestricted, Version: podsecurity.LatestVersion()}, &pod.ObjectMeta, &pod.Spec))
	assert.True(t, verdict.Allowed, verdict.ForbiddenDetail())

	assert.Equal(t, []string{Namespace, Name}, []string{deployment.Namespace, deployment.Name})
	assert.Equal(t, []corev1.LocalObjectReference{{Name: "login"}}, pod.Spec.ImagePullSecrets)
	assert.Equal(t, []string{plane.PartCommand, Part}, pod.Spec.Containers[0].Args)
	assert.Equal(t, []corev1.ContainerPort{
		{Name: "webhooks", ContainerPort: WebhookPort}, {Name: "metrics", ContainerPort: MetricsPort}, {Name: "health", ContainerPort: HealthPort},
	}, pod.Spec.Containers[0].Ports)
}

func TestTheManagerMayWriteJustItsOwnKindsAndWebhooks(t *testing.T) {
	roles := rendered[rbacv1.ClusterRole](t, Options{Image: image, WithoutProviders: true}, "ClusterRole")
	require.Len(t, roles, 1)
	writable := map[string][]string{}
	for _, rule := range roles[0].Rules {
		assert.NotContains(t, rule.APIGroups, "*")
		for _, verb := range []string{"*", "escalate", "bind", "impersonate"} {
			assert.NotContains(t, rule.Verbs, verb)
		}
		for _, resource := range rule.Resources {
			if slices.Contains(rule.Verbs, "patch") {
				writable[resource] = append(writable[resource], rule.ResourceNames...)
			}
		}
	}
	options := install.Options{Webhooks: install.Webhooks{Service: Name}}
	own, err := inventory.CRD()
	require.NoError(t, err)
	const cure = "list them in charts/slipway/templates/rbac.yaml"
	assert.ElementsMatch(t, append(options.CRDNames(), own.GetName()), writable["customresourcedefinitions"], cure)
	sets, err := options.WebhookSets()
	require.NoError(t, err)
	assert.ElementsMatch(t, slices.Collect(maps.Keys(sets)), writable["validatingwebhookconfigurations"], cure)
	autoscalers, _ := autoscaler.Policy()
	assert.Equal(t, []string{autoscalers.Name}, writable["validatingadmissionpolicies"], cure)
}
