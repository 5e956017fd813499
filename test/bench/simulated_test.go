//go:build bench

package bench

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/test/harness"
)

const fleetSite = `
apiVersion: slipway.dev/v1
kind: Site
metadata: {name: local}
spec: {local: {}}
---
apiVersion: slipway.dev/v1
kind: NodeImage
metadata: {name: node}
spec: {site: local, ref: node, version: 1.34.3, os: debian}
`

// fleet is a simulated plane, with the settings that a user's would have.
type fleet struct {
	*harness.Plane
	pids []int
}

func newFleet(b *testing.B) *fleet {
	p := harness.NewPlane(b, harness.Binary(b))
	// Pages that other processes share would not count in full.
	p.OwnBinary(b)
	p.Up(b, "--simulate")
	p.Must(b, "apply", "-f", p.Write(b, "site.yaml", fleetSite))
	// Otherwise etcd's first fsync waits for the copy of the binary.
	syscall.Sync()
	return &fleet{p, p.PIDs(b)}
}

func clusterName(i int) string { return fmt.Sprintf("c%04d", i) }

// apply stores clusters of one control-plane machine and two workers, all in one namespace.
func (f *fleet) apply(b *testing.B, count int, paused bool) {
	var documents strings.Builder
	for i := range count {
		fmt.Fprintf(&documents, "---\n{apiVersion: slipway.dev/v1, kind: ManagedCluster, metadata: {name: %s}, spec: {site: local, version: 1.34.3, "+
			"paused: %t, controlPlane: {replicas: 1}, nodeGroups: [{name: default, replicas: 2}]}}\n", clusterName(i), paused)
	}
	f.Must(b, "apply", "-f", f.Write(b, "fleet.yaml", documents.String()), "--yes")
}

func (f *fleet) create(b *testing.B, count int) {
	f.apply(b, count, false)
	f.await(b, count, v1.ReasonReady)
}

// await returns once so many clusters have a reason, all at one time. It watches, since polling would cost more for each cluster.
func (f *fleet) await(b *testing.B, count int, reason string) {
	admin, err := client.NewWithWatch(f.Config(b), client.Options{Scheme: f.Client(b).Scheme()})
	require.NoError(b, err)
	clusters := &toolscache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
			list := &v1.ManagedClusterList{}
			return list, admin.List(ctx, list)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return admin.Watch(ctx, &v1.ManagedClusterList{}, &client.ListOptions{Raw: &options})
		},
	}
	ctx, cancel := context.WithTimeout(b.Context(), harness.Patience+time.Duration(count)*10*time.Second)
	defer cancel()
	have := sets.New[string]()
	_, err = watchtools.UntilWithSync(ctx, clusters, &v1.ManagedCluster{}, nil, func(event watch.Event) (bool, error) {
		cluster := event.Object.(*v1.ManagedCluster)
		have.Delete(cluster.Name)
		if ready := meta.FindStatusCondition(cluster.Status.Conditions, v1.ConditionReady); ready != nil && ready.Reason == reason {
			have.Insert(cluster.Name)
		}
		return have.Len() == count, nil
	})
	require.NoError(b, err, "%d of %d clusters are %s", have.Len(), count, reason)
}

// silence makes a cluster's API server stop answering. The simulator's would refuse connections,
// which costs a caller no time, so its port goes to a listener that never accepts one.
func (f *fleet) silence(b *testing.B, name string) {
	f.Must(b, "fault", "add", "unreachable", name)
	cluster := harness.Decode[v1.ManagedCluster](b, f.Must(b, "get", name, "-o", "json"))
	listener, err := new(net.ListenConfig).Listen(b.Context(), "tcp", strings.TrimPrefix(cluster.Status.Endpoint, "https://"))
	require.NoError(b, err)
	b.Cleanup(func() { _ = listener.Close() })
}

// idleMemory is in millions of bytes.
func (f *fleet) idleMemory(b *testing.B) float64 {
	time.Sleep(idleFor)
	return megabytes(b, f.pids) * (1 << 20) / 1e6
}

// cpuSeconds adds up the processor time of processes, and of the children that they have waited for.
func cpuSeconds(b *testing.B, pids []int) (total float64) {
	const userTime, ticksInSecond = 11, 100
	for _, pid := range pids {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		require.NoError(b, err, "a part of the plane has died")
		afterName := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		for _, field := range afterName[userTime : userTime+4] {
			ticks, err := strconv.ParseFloat(field, 64)
			require.NoError(b, err)
			total += ticks / ticksInSecond
		}
	}
	return total
}
