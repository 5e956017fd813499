//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/test/harness"
	"github.com/slipway-k8s/slipway/test/releases"
)

const (
	idleDeployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: idle}
spec:
  selector: {matchLabels: {app: idle}}
  template:
    metadata: {labels: {app: idle}}
    spec:
      terminationGracePeriodSeconds: 0
      containers:
        - {name: idle, image: "quay.io/team/idle:{{ .Values.tag }}", env: [{name: CHART, value: "{{ .Chart.Version }}"}]}
`
	// gateHook holds an install for as long as the cluster lacks the ConfigMap default/open.
	gateHook = `{{ if not (lookup "v1" "ConfigMap" "default" "open") }}
apiVersion: v1
kind: Pod
metadata: {name: gate, annotations: {helm.sh/hook: post-install}}
spec: {terminationGracePeriodSeconds: 0, containers: [{name: idle, image: "quay.io/team/idle:1"}]}
{{ end }}
`
)

func serveIdleChart(t *testing.T) string {
	t.Helper()
	return releases.ServeCharts(t,
		releases.Chart{Name: "idle", Version: "1.0.0", Files: map[string]string{
			"values.yaml": "tag: 1", "templates/deployment.yaml": idleDeployment, "templates/gate.yaml": gateHook,
			"templates/old.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: old}}",
		}},
		releases.Chart{Name: "idle", Version: "1.1.0", Files: map[string]string{"values.yaml": "tag: 1", "templates/deployment.yaml": idleDeployment}})
}

// withChart is the cluster's file with the chart, and a manifest beside it.
func (o *optioned) withChart(t *testing.T, fields string) string {
	t.Helper()
	return o.file(t, o.spec(fmt.Sprintf(`addons: {charts: [{name: idle, repository: %q, %s}],
  manifests: [{name: plain, content: "{apiVersion: v1, kind: ConfigMap, metadata: {name: plain}, data: {text: '{{ .Values }}'}}"}]}`, o.charts, fields)))
}

// history lists the states of the chart's revisions, as Helm has recorded them.
func (o *optioned) history(t *testing.T) (states []string) {
	t.Helper()
	var records corev1.SecretList
	require.NoError(t, o.workload.List(t.Context(), &records, client.InNamespace("idle"), client.MatchingLabels{"owner": "helm"}))
	for _, record := range records.Items {
		states = append(states, record.Labels["status"])
	}
	return states
}

func (o *optioned) idle(t *testing.T) (deployment appsv1.Deployment) {
	t.Helper()
	require.NoError(t, o.workload.Get(t.Context(), client.ObjectKey{Namespace: "idle", Name: "idle"}, &deployment))
	return deployment
}

func (o *optioned) installsThroughACrash(t *testing.T) {
	file := o.withChart(t, "version: 1.0.0")
	assert.Contains(t, o.Must(t, "apply", "-f", file).Stderr, "install add-on idle 1.0.0")
	var plain corev1.ConfigMap
	harness.Eventually(t, func(c *assert.CollectT) {
		assert.NoError(c, o.workload.Get(t.Context(), client.ObjectKey{Namespace: "idle", Name: "gate"}, &corev1.Pod{}))
		assert.NoError(c, o.workload.Get(t.Context(), inDefault("plain"), &plain), "one that hangs holds up no other")
	})
	assert.Equal(t, "{{ .Values }}", plain.Data["text"])

	o.Kill(t)
	require.Equal(t, []string{"pending-install"}, o.history(t))
	require.NoError(t, o.workload.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: named("open")}))
	o.Up(t)
	o.change(t, "apply", "-f", file)

	history, deployment := o.history(t), o.idle(t)
	assert.Equal(t, "deployed", history[len(history)-1])
	assert.EqualValues(t, 1, deployment.Status.AvailableReplicas)
	assert.Equal(t, optionsMirror+"/quay.io/team/idle:1", deployment.Spec.Template.Spec.Containers[0].Image)
	assert.Regexp(t, `idle +Ready +1\.0\.0`, o.Must(t, "describe", o.name).Stdout)
}

func (o *optioned) upgradesChart(t *testing.T) {
	before := o.history(t)
	o.change(t, "apply", "-f", o.withChart(t, "version: 1.0.0, after: [plain]"))
	require.Equal(t, before, o.history(t), "nothing that reaches the cluster has changed")

	assert.Contains(t, o.change(t, "apply", "-f", o.withChart(t, "version: 1.1.0")).Stderr, "upgrade add-on idle 1.0.0 to 1.1.0")
	deployment := o.idle(t)
	assert.Contains(t, deployment.Spec.Template.Spec.Containers[0].Env, corev1.EnvVar{Name: "CHART", Value: "1.1.0"})
	assert.Equal(t, []int32{1, 1}, []int32{deployment.Status.Replicas, deployment.Status.UpdatedReplicas})
	require.ErrorContains(t, o.workload.Get(t.Context(), client.ObjectKey{Namespace: "idle", Name: "old"}, &corev1.ConfigMap{}), "not found")

	o.Must(t, "apply", "-f", o.withChart(t, "version: 1.1.0, values: {tag: 404}"))
	o.await(t, v1.ReasonWaitingForAddons, `add-on idle is not ready: Deployment idle/idle .* cannot pull .*/idle:404`)
}

func (o *optioned) handsOverAndRemoves(t *testing.T) {
	before := o.history(t)
	o.change(t, "apply", "-f", o.withChart(t, "version: 1.0.0, unmanaged: true"))
	require.Equal(t, before, o.history(t))

	o.change(t, "apply", "-f", o.withChart(t, "version: 1.1.0"))
	o.change(t, "apply", "-f", o.file(t, o.spec("")))
	assert.Empty(t, o.history(t))
	assert.Empty(t, o.status(t).Addons)
	require.ErrorContains(t, o.workload.Get(t.Context(), client.ObjectKey{Namespace: "idle", Name: "idle"}, &appsv1.Deployment{}), "not found")
	require.ErrorContains(t, o.workload.Get(t.Context(), inDefault("plain"), &corev1.ConfigMap{}), "not found")
}
