package component

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	utilyaml "sigs.k8s.io/cluster-api/util/yaml"
)

func splitPods(t *testing.T, manifest string) (Part, error) {
	t.Helper()
	objects, err := utilyaml.ToUnstructured([]byte(manifest))
	require.NoError(t, err)
	return SplitPods("example", objects)
}

func TestAReleaseNeedsNoCertManagerInACluster(t *testing.T) {
	part, err := splitPods(t, deployment+`
---
{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: a, annotations: {cert-manager.io/inject-ca-from: own/a}},
  webhooks: [{name: a, clientConfig: {service: {name: webhook, namespace: own}}}]}
---
{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: a, namespace: own}}
---
{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: a, namespace: own}, spec: {secretName: serving, dnsNames: [webhook.own.svc]}}`)
	require.NoError(t, err)
	assert.Equal(t, []Certificate{{Namespace: "own", Secret: "serving", Hosts: []string{"webhook.own.svc"}}}, part.Pods.Certificates)
	require.Len(t, part.Objects, 1)
	assert.Empty(t, part.Objects[0].GetAnnotations())
	assert.Equal(t, []any{map[string]any{"name": "a", "clientConfig": map[string]any{
		"caBundle": "Y2E=", "service": map[string]any{"name": "webhook", "namespace": "own"},
	}}}, Endpoint{Authority: []byte("ca")}.Point(part.Objects[0]).Object["webhooks"])

	containers := part.Pods.Containers()
	assert.Equal(t, []bool{false, true}, []bool{containers[0].IsManager, containers[1].IsManager})
}

func TestWhatAClusterIsNotGiven(t *testing.T) {
	_, err := splitPods(t, deployment+"---\n{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent}}")
	require.ErrorContains(t, err, "it has a DaemonSet, agent")
	_, err = splitPods(t, "{apiVersion: v1, kind: Namespace, metadata: {name: own}}")
	require.ErrorContains(t, err, "no Deployment")
}
