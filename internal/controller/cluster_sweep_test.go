package controller

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
)

type sweptSite struct {
	untidySite
	sweeps int
	err    error
}

func (s *sweptSite) Connect(site.Login) site.Connection { return s }

func (s *sweptSite) Sweep(context.Context, *v1.ClusterRevisionSpec) error {
	s.sweeps++
	return s.err
}

func TestADeletionSweepsFirstThenNowAndThenAndLast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		recorder, at := events.NewFakeRecorder(10), &sweptSite{err: errors.New("the cloud answers 403")}
		r := &clusterReconciler{base: base{events: recorder}}
		look := func(id string, final bool, sweeps int) string {
			t.Helper()
			s := &scope{
				cluster:  &v1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{DeletionTimestamp: new(metav1.Now())}},
				revision: &v1.ClusterRevision{Spec: v1.ClusterRevisionSpec{ID: id}},
			}
			r.sweep(t.Context(), s, at, final)
			require.Equal(t, sweeps, at.sweeps)
			return verdictOn(s).Message
		}
		require.Contains(t, look("a", false, 1), "is not removed: the cloud answers 403")
		require.Contains(t, look("a", false, 1), "403")
		// The bubble's clock jumps.
		<-time.After(recheckEvery)
		look("a", false, 2)
		require.Len(t, recorder.Events, 1)

		at.err = nil
		require.NotContains(t, look("a", true, 3), "403")
		look("a", true, 3)
		look("a later cluster of that name", false, 4)
	})
}
