package pods

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/incluster/inventory"
	"github.com/slipway-k8s/slipway/internal/versions"
)

func runnerAmong(t *testing.T, objects ...client.Object) *Runner {
	t.Helper()
	scheme := runtime.NewScheme()
	require.NoError(t, errors.Join(clientgoscheme.AddToScheme(scheme), clusterctlv1.AddToScheme(scheme), apiextensionsv1.AddToScheme(scheme)))
	return &Runner{Client: fake.NewClientBuilder().WithScheme(scheme).WithObjects(objects...).Build(), BuiltIn: true}
}

// byClusterctl returns the entries of a Cluster API that someone else has installed.
func byClusterctl(version string) (entries []client.Object) {
	for _, entry := range inventory.BuiltIn(version) {
		entry.Namespace = "capi-system"
		entries = append(entries, entry)
	}
	return entries
}

func TestTheBuiltInClusterAPIRunsUnlessThereIsAnother(t *testing.T) {
	builtIn := func(r *Runner) bool {
		runs, err := r.Survey(t.Context())
		require.NoError(t, err)
		return runs
	}
	own := runnerAmong(t)
	require.NoError(t, own.RecordBuiltIn(t.Context(), "v1.14.2"))
	assert.True(t, builtIn(own), "its own entries do not count")
	require.NoError(t, own.Run(nil))
	assert.False(t, builtIn(own), "the Stack has stopped it")
	observed, err := own.Observe()
	require.NoError(t, err)
	assert.False(t, observed.Current, "this process still runs it")

	beside := runnerAmong(t, byClusterctl("v1.12.10")...)
	assert.False(t, builtIn(beside))
	assert.Equal(t, []v1.Installed{{Name: "cluster-api", Version: "v1.12.10", Mode: v1.RunAdopted}}, beside.Host().Adopted)
}

func TestWhatAClusterHasIsUsedOnlyIfItFits(t *testing.T) {
	crd := &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: "clusters.cluster.x-k8s.io"}}
	for says, objects := range map[string][]client.Object{
		"":                                 append(byClusterctl("v1.12.10"), crd.DeepCopy()),
		"does not serve v1beta2":           byClusterctl("v1.10.10"),
		"lacks control-plane-kubeadm":      byClusterctl("v1.12.10")[:2],
		"upgrade them to the same release": append(byClusterctl("v1.12.10")[:2], byClusterctl("v1.12.11")[2]),
		"does not say which release":       {crd.DeepCopy()},
	} {
		c := runnerAmong(t, objects...).Client
		others, err := inventory.Read(t.Context(), c)
		require.NoError(t, err)
		var findings finding.List
		others.JudgeVersions(findings.About(v1.ObjectRef{}), versions.Builtin(), "v1.14.2")
		require.NoError(t, others.JudgeCore(t.Context(), findings.About(v1.ObjectRef{}), c))
		assert.Equal(t, says != "", findings.Refused(), findings.Summary())
		assert.Contains(t, findings.Summary(), says)
	}
}

func TestAPodsTroubleIsNamed(t *testing.T) {
	waiting := func(reason, lastWords string) corev1.PodStatus {
		container := corev1.ContainerStatus{State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: "why"}}}
		if lastWords != "" {
			container.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{Message: lastWords, Reason: "OOMKilled", ExitCode: 137}
		}
		return corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{container}}
	}
	for cause, status := range map[string]corev1.PodStatus{
		"":                              waiting("ContainerCreating", ""),
		"ErrImagePull: why":             waiting("ErrImagePull", ""),
		"last":                          waiting("CrashLoopBackOff", "first\nlast\n"),
		"OOMKilled, with exit code 137": waiting("CrashLoopBackOff", " "),
		"no node":                       {Conditions: []corev1.PodCondition{{Reason: corev1.PodReasonUnschedulable, Message: "no node"}}},
	} {
		var process component.Process
		note(&process, &status)
		assert.Equal(t, component.Process{Cause: cause}, process)
	}
}
