package component

import (
	"flag"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	utilyaml "sigs.k8s.io/cluster-api/util/yaml"
)

const deployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: manager, namespace: own}
spec:
  template:
    spec:
      containers:
        - {name: kube-rbac-proxy, image: proxy}
        - name: manager
          image: example.org/manager:v1
          args: ["--namespace=$(POD_NAMESPACE)", "$$(POD_NAMESPACE)", "$(UNKNOWN)"]
          env:
            - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: POD_UID, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}
            - {name: EXTRA, valueFrom: {secretKeyRef: {name: absent, key: a, optional: true}}}
`

const webhook = `
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: defaults}
webhooks: [{name: a, clientConfig: {caBundle: not Base64, service: {name: webhook, namespace: own, path: /default}}}]
`

func split(t *testing.T, manifest string) (Part, error) {
	t.Helper()
	objects, err := utilyaml.ToUnstructured([]byte(manifest))
	require.NoError(t, err)
	return Split("example", objects)
}

func TestAManagerGetsWhatTheKubeletWouldGiveIt(t *testing.T) {
	part, err := split(t, deployment+webhook+"---\n{apiVersion: v1, kind: Service, metadata: {name: webhook}, spec: {ports: [{port: 443, targetPort: 9443}]}}")
	require.NoError(t, err)
	assert.Equal(t, &Manager{
		Name: "example", Namespace: "own", ServiceAccount: "default", Image: "example.org/manager:v1", WebhookPort: 9443, Files: map[string][]byte{},
		Args: []string{"--namespace=own", "$(POD_NAMESPACE)", "$(UNKNOWN)"}, Env: []string{"POD_NAMESPACE=own", "POD_UID="},
	}, part.Manager)

	require.Len(t, part.Objects, 1)
	pointed := Endpoint{URL: "https://127.0.0.1:1", Authority: []byte("ca")}.Point(part.Objects[0])
	assert.Equal(t, []any{map[string]any{"name": "a", "clientConfig": map[string]any{"url": "https://127.0.0.1:1/default", "caBundle": "Y2E="}}}, pointed.Object["webhooks"])
}

func TestWhatNeedsAPodIsRefused(t *testing.T) {
	for says, manifest := range map[string]string{
		"it has 0 Deployments":            "{apiVersion: v1, kind: Namespace, metadata: {name: own}}",
		"it has 2 Deployments":            deployment + "---" + deployment,
		"it has a DaemonSet, agent":       deployment + "---\n{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent}}",
		"init containers":                 deployment + "      initContainers: [{name: first}]",
		`no container named "manager"`:    strings.Replace(deployment, "- name: manager", "- name: other", 1),
		"its variable EXTRA comes from":   strings.Replace(deployment, ", optional: true", "", 1),
		"leads to no port of the manager": deployment + webhook,
	} {
		_, err := split(t, manifest)
		assert.ErrorContains(t, err, says)
	}
}

func TestFlagsAreFoundInTheHelpOfEitherPackage(t *testing.T) {
	names := []string{"health-addr", "webhook-port", "webhook-cert-dir", "metrics-bind-address"}
	const mention = "not the same as\nthe flag --diagnostics-address"
	var plainHelp strings.Builder
	plain, gnu := flag.NewFlagSet("", flag.ContinueOnError), pflag.NewFlagSet("", pflag.ContinueOnError)
	for _, name := range names {
		plain.String(name, "", mention)
		gnu.String(name, "", mention)
	}
	plain.Bool("leader-elect", true, "")
	gnu.BoolP("leader-elect", "l", true, "")
	plain.SetOutput(&plainHelp)
	plain.PrintDefaults()

	for _, help := range []string{plainHelp.String(), gnu.FlagUsages()} {
		manager := Manager{WebhookPort: 9443, HealthPort: 9440}
		manager.LeavePod(help, Ports{Webhook: 1, Health: 2})
		assert.Equal(t, Manager{
			WebhookPort: 1, HealthPort: 2, CertificateFlag: true,
			Args: []string{"--leader-elect=false", "--metrics-bind-address=0", "--health-addr=127.0.0.1:2", "--webhook-port=1"},
		}, manager)
	}
	stubborn := Manager{WebhookPort: 9443}
	stubborn.LeavePod("", Ports{Webhook: 1, Health: 2})
	assert.Equal(t, Manager{WebhookPort: 9443}, stubborn)
}
