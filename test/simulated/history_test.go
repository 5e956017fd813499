package simulated

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/test/harness"
)

// happened is what the API server says became of a cluster's Machines.
type happened struct {
	// made holds "GROUP VERSION" for each new machine, and gone each name as its deletion began.
	made, gone []string
	peak       int
	// events counts every change of any kind.
	events int
}

// history follows a cluster's Machines by a watch that outlasts restarts, and so misses none.
type history struct {
	stop  func()
	mutex sync.Mutex
	// live holds each machine that exists, with whether its deletion has yet to begin.
	live map[string]bool
	happened
}

func (c cluster) record() *history {
	c.Helper()
	watcher, err := client.NewWithWatch(c.plane.Config(c), client.Options{Scheme: c.admin.Scheme()})
	require.NoError(c, err)
	list := c.listMachines()
	h := &history{live: map[string]bool{}, happened: happened{peak: len(list.Items)}}
	for _, machine := range list.Items {
		h.live[machine.Name] = machine.DeletionTimestamp == nil
	}
	events, err := watchtools.NewRetryWatcherWithContext(c.Context(), list.ResourceVersion, &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return watcher.Watch(ctx, &clusterv1.MachineList{}, client.MatchingLabels{clusterv1.ClusterNameLabel: c.name}, &client.ListOptions{Raw: &options})
		},
	})
	require.NoError(c, err)
	h.stop = events.Stop
	go func() {
		for event := range events.ResultChan() {
			if machine, ok := event.Object.(*clusterv1.Machine); ok {
				h.note(event.Type, machine)
			}
		}
	}()
	return h
}

func (c cluster) listMachines() *clusterv1.MachineList {
	c.Helper()
	list := &clusterv1.MachineList{}
	require.NoError(c, c.admin.List(c.Context(), list, client.MatchingLabels{clusterv1.ClusterNameLabel: c.name}))
	return list
}

func (h *history) note(event watch.EventType, machine *clusterv1.Machine) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.events++
	if event == watch.Added {
		h.live[machine.Name] = true
		h.made, h.peak = append(h.made, explain.GroupOf(machine)+" "+machine.Spec.Version), max(h.peak, len(h.live))
	}
	if (event == watch.Deleted || machine.DeletionTimestamp != nil) && h.live[machine.Name] {
		h.gone, h.live[machine.Name] = append(h.gone, machine.Name), false
	}
	if event == watch.Deleted {
		delete(h.live, machine.Name)
	}
}

func (h *history) read() (happened, []string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.happened, slices.Collect(maps.Keys(h.live))
}

// end returns what happened, once the watch has caught up.
func (c cluster) end(h *history) (result happened) {
	c.Helper()
	defer h.stop()
	names := c.names("")
	harness.Eventually(c, func(t *assert.CollectT) {
		var live []string
		result, live = h.read()
		assert.ElementsMatch(t, names, live)
	})
	return result
}
