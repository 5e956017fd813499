package controllers

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// behind stores version 10 of an object, and goes on reading version 9 until a time.
type behind struct {
	client.Client
	until time.Time
}

func (behind) Update(_ context.Context, object client.Object, _ ...client.UpdateOption) error {
	object.SetResourceVersion("10")
	return nil
}

func (l behind) Get(_ context.Context, _ client.ObjectKey, object client.Object, _ ...client.GetOption) error {
	if object.SetResourceVersion("10"); time.Now().Before(l.until) {
		object.SetResourceVersion("9")
	}
	return nil
}

func TestAReconcileReadsItsOwnWrite(t *testing.T) {
	for name, test := range map[string]struct {
		lag         time.Duration
		reconciling bool
		want        string
	}{
		"a reconcile waits":       {time.Second, true, "10"},
		"but not for ever":        {time.Hour, true, "9"},
		"a webhook does not wait": {time.Second, false, "9"},
	} {
		synctest.Test(t, func(t *testing.T) {
			c := fresh{behind{until: time.Now().Add(test.lag)}, &sync.Map{}, func(context.Context) bool { return test.reconciling }}
			require.NoError(t, c.Update(t.Context(), &corev1.Node{}))
			var read corev1.Node
			require.NoError(t, c.Get(t.Context(), client.ObjectKey{}, &read))
			assert.Equal(t, test.want, read.ResourceVersion, name)
		})
	}
}
