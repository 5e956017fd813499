package workload

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
)

func TestKubeProxyLag(t *testing.T) {
	rolled := appsv1.DaemonSetStatus{DesiredNumberScheduled: 3, UpdatedNumberScheduled: 3, NumberAvailable: 3}
	for name, test := range map[string]struct {
		tag    string
		status appsv1.DaemonSetStatus
		lag    string
	}{
		"rolled":             {"v1.34.3", rolled, ""},
		"pinned by digest":   {"v1.34.3@sha256:00", rolled, ""},
		"on no node":         {"v1.33.4", appsv1.DaemonSetStatus{}, ""},
		"not yet begun":      {"v1.33.4", rolled, "Cluster API has yet to give kube-proxy the image of 1.34.3"},
		"of a longer patch":  {"v1.34.30", rolled, "Cluster API has yet to give kube-proxy the image of 1.34.3"},
		"between two pods":   {"v1.34.3", appsv1.DaemonSetStatus{DesiredNumberScheduled: 3, UpdatedNumberScheduled: 1, NumberAvailable: 3}, "DaemonSet kube-system/kube-proxy is rolling out"},
		"the last one lacks": {"v1.34.3", appsv1.DaemonSetStatus{DesiredNumberScheduled: 3, UpdatedNumberScheduled: 3, NumberAvailable: 2}, "DaemonSet kube-system/kube-proxy has 2 of 3 pods available"},
	} {
		t.Run(name, func(t *testing.T) {
			set := &appsv1.DaemonSet{ObjectMeta: metav1.ObjectMeta{Namespace: "kube-system", Name: "kube-proxy"}, Status: test.status}
			set.Spec.Template.Spec.Containers = []corev1.Container{{Name: "kube-proxy", Image: "mirror.test:5000/kube-proxy:" + test.tag}}
			lag, err := KubeProxyLag(t.Context(), fake.NewClientBuilder().WithObjects(set).Build(), "1.34.3")
			require.NoError(t, err)
			assert.Equal(t, test.lag, lag)
		})
	}

	lag, err := KubeProxyLag(t.Context(), fake.NewFakeClient(), "1.34.3")
	require.NoError(t, err)
	assert.Empty(t, lag, "a cluster may do without kube-proxy")
}
