package queue

import (
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
)

func numbered(i int) types.NamespacedName { return types.NamespacedName{Name: strconv.Itoa(i)} }

func TestWhoIsLetInFromTheLine(t *testing.T) {
	const first, second, third = places, places + 1, places + 2
	for name, c := range map[string]struct {
		then func(*Intake)
		want []int
	}{
		"nobody while the server is busy":      {func(*Intake) {}, nil},
		"the first, when one comes to rest":    {func(in *Intake) { in.Rest(numbered(0)) }, []int{first}},
		"the first, when one is deleted":       {func(in *Intake) { in.Forget(numbered(0)) }, []int{first}},
		"not one that has left the line":       {func(in *Intake) { in.Forget(numbered(first)); in.Rest(numbered(0)) }, []int{second}},
		"nobody when one in line is paused":    {func(in *Intake) { in.Rest(numbered(first)) }, nil},
		"all, when those before them are slow": {func(*Intake) { time.Sleep(placeFor) }, []int{first, second, third}},
		"all, when the server has time":        {func(*Intake) { unanswered.Store(0) }, []int{first, second, third}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				lastBusy.Store(nil)
				unanswered.Store(busyAt)
				defer unanswered.Store(0)
				var in Intake
				queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[ctrl.Request]())
				defer queue.ShutDown()
				require.NoError(t, in.Start(t.Context(), queue))
				for i := range third + 1 {
					require.Equal(t, i < places, in.Admit(numbered(i)))
					require.Equal(t, i < places, in.Admit(numbered(i)), "asked again")
				}
				c.then(&in)
				time.Sleep(2 * quietFor)
				require.Equal(t, len(c.want), queue.Len())
				for _, i := range c.want {
					request, _ := queue.Get()
					assert.Equal(t, numbered(i), request.NamespacedName)
					assert.True(t, in.Admit(numbered(i)))
				}
				assert.True(t, in.Admit(numbered(1)), "none is sent back")
			})
		})
	}
}
