package controllers

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
)

func TestASilentClusterIsTriedLessOften(t *testing.T) {
	for _, test := range []struct{ silent, asked, want time.Duration }{
		{5 * time.Second, time.Second, time.Second},
		{time.Minute, time.Second, 3 * time.Second},
		{time.Hour, time.Second, maxReconnect},
		{time.Hour, 0, 0},                             // an event
		{time.Hour, 4 * time.Second, 4 * time.Second}, // a health probe
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			queue := &reconnecting{pause: time.Second, silentSince: func(client.ObjectKey) time.Time { return began.Add(-test.silent) }}
			defer queue.newQueue("", workqueue.DefaultTypedControllerRateLimiter[ctrl.Request]()).ShutDown()
			queue.AddWithOpts(priorityqueue.AddOpts{After: test.asked}, ctrl.Request{})
			queue.Get()
			assert.Equal(t, test.want, time.Since(began), "%+v", test)
		})
	}
}
