package controllers

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// lagging is a client whose cache misses a new object a few times.
type lagging struct {
	client.Client
	misses int
}

func (*lagging) Apply(context.Context, runtime.ApplyConfiguration, ...client.ApplyOption) error {
	return nil
}

func (l *lagging) Get(_ context.Context, key client.ObjectKey, _ client.Object, _ ...client.GetOption) error {
	if l.misses == 0 {
		return nil
	}
	l.misses--
	return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
}

func TestAMachineIsInTheCacheOnceItIsMade(t *testing.T) {
	missesLeft := func(kind string, options ...client.ApplyOption) int {
		object, cache := &unstructured.Unstructured{}, &lagging{misses: 3}
		object.SetGroupVersionKind(clusterv1.GroupVersion.WithKind(kind))
		require.NoError(t, seeing{cache}.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(object), options...))
		return cache.misses
	}
	require.Zero(t, missesLeft("Machine"))
	require.Zero(t, missesLeft("MachineSet"))
	require.Equal(t, 3, missesLeft("Machine", client.DryRunAll))
	require.Equal(t, 3, missesLeft("Cluster"))
}
