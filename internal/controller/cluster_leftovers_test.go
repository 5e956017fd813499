package controller

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/events"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/local"
)

// untidySite has what is left over.
type untidySite struct {
	local.Provider
	left []string
}

func (u untidySite) Connect(site.Login) site.Connection { return u }

func (u untidySite) Leftovers(context.Context, string, *v1.ClusterRevisionSpec) []string {
	return u.left
}

func TestLeftoversAreShownOnceAndHoldADeletionOnlyForAMoment(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		recorder := events.NewFakeRecorder(10)
		r := &clusterReconciler{base: base{events: recorder}}
		look := func(left ...string) (*scope, bool) {
			s := &scope{cluster: &v1.ManagedCluster{Status: v1.ManagedClusterStatus{Remains: []string{"volume 1"}}}, revision: &v1.ClusterRevision{}}
			return s, r.listLeftovers(t.Context(), s, untidySite{left: left})
		}
		_, done := look()
		require.True(t, done)

		var s *scope
		for range 2 {
			s, done = look("VM 100")
			require.False(t, done)
			require.Equal(t, []string{"volume 1", "VM 100"}, s.remains)
		}
		require.Len(t, recorder.Events, 1)

		// The bubble's clock jumps.
		<-time.After(s.again)
		_, done = look("VM 100")
		require.True(t, done)
	})
}
