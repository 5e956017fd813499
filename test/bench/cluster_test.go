//go:build bench

package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	localv1 "github.com/slipway-k8s/slipway/api/local/v1alpha1"
	"github.com/slipway-k8s/slipway/test/harness"
)

const overheadTarget = 0.30

// BenchmarkCluster times "apply --wait" for one control-plane machine and one worker.
func BenchmarkCluster(b *testing.B) {
	needRoot(b)
	p := harness.NewLocalPlane(b, harness.Binary(b))
	var total, kubeadm, settling, overhead, share []float64
	for range rounds {
		started := time.Now()
		p.Must(b, "apply", "-f", "cluster.yaml", "--wait")
		all := time.Since(started).Seconds()

		inKubeadm, lastBootstrap := timeInKubeadm(b, p)
		afterKubeadm := max(0, lastReadiness(b, p.Workload(b, "demo")).Sub(lastBootstrap).Seconds())
		rest := all - inKubeadm - afterKubeadm
		total, kubeadm, settling = append(total, all), append(kubeadm, inKubeadm), append(settling, afterKubeadm)
		overhead, share = append(overhead, rest), append(share, rest/all)
		p.DeleteClusters(b)
	}

	fmt.Printf("\nCluster of 1 + 1 machines, median of %d\n", rounds)
	fmt.Printf("%-46s %s\n", "time to Ready, s", spread(total, "%.1f"))
	fmt.Printf("%-46s %s\n", "  inside the machines: boot and kubeadm, s", spread(kubeadm, "%.1f"))
	fmt.Printf("%-46s %s\n", "  inside the machines: until all is ready, s", spread(settling, "%.1f"))
	fmt.Printf("%-46s %s\n", "  overhead, s", spread(overhead, "%.1f"))
	fmt.Printf("%-46s %s, target %.2f %s\n", "overhead's share", spread(share, "%.2f"), overheadTarget,
		judge(b, "the overhead's share", median(share), overheadTarget))
}

// timeInKubeadm adds up the time in which any machine was between its boot and
// kubeadm's success, and returns the last success.
func timeInKubeadm(b *testing.B, p *harness.Plane) (seconds float64, until time.Time) {
	var machines localv1.LocalMachineList
	require.NoError(b, p.Client(b).List(b.Context(), &machines))
	require.Len(b, machines.Items, 2)
	slices.SortFunc(machines.Items, func(x, y localv1.LocalMachine) int { return x.Status.BootedAt.Compare(y.Status.BootedAt.Time) })
	for _, machine := range machines.Items {
		from, to := later(machine.Status.BootedAt.Time, until), later(machine.Status.BootstrappedAt.Time, until)
		seconds, until = seconds+to.Sub(from).Seconds(), to
	}
	return seconds, until
}

// lastReadiness is when the last node or control-plane pod turned ready, by the
// kubelets' own account. They round down to the second, against Slipway.
func lastReadiness(b *testing.B, workload harness.Workload) (last time.Time) {
	var nodes corev1.NodeList
	require.NoError(b, workload.List(b.Context(), &nodes))
	for _, node := range nodes.Items {
		for _, condition := range node.Status.Conditions {
			if condition.Type == corev1.NodeReady {
				last = later(last, condition.LastTransitionTime.Time)
			}
		}
	}
	var pods corev1.PodList
	require.NoError(b, workload.List(b.Context(), &pods, client.MatchingLabels{"tier": "control-plane"}))
	for _, pod := range pods.Items {
		for _, condition := range pod.Status.Conditions {
			if condition.Type == corev1.PodReady {
				last = later(last, condition.LastTransitionTime.Time)
			}
		}
	}
	return last
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
