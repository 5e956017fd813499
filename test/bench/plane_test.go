//go:build bench

package bench

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/test/harness"
)

const (
	rounds = 5
	// idleFor is how long a plane is left alone before its memory is read.
	idleFor = 45 * time.Second
)

// contender is a management plane with empty state.
type contender interface {
	// start returns once the plane says that it is ready.
	start(b *testing.B)
	stop(b *testing.B)
	pids(b *testing.B) []int
	client(b *testing.B) client.Client
}

type slipway struct{ *harness.Plane }

func (s slipway) start(b *testing.B)                { s.Up(b) }
func (s slipway) stop(b *testing.B)                 { s.Must(b, "down") }
func (s slipway) pids(b *testing.B) []int           { return s.PIDs(b) }
func (s slipway) client(b *testing.B) client.Client { return s.Client(b) }

type figures struct{ cold, warm, memory []float64 }

func (f *figures) measure(b *testing.B, c contender) {
	f.cold = append(f.cold, timeToServe(b, c))
	c.stop(b)
	f.warm = append(f.warm, timeToServe(b, c))
	time.Sleep(idleFor)
	f.memory = append(f.memory, megabytes(b, c.pids(b)))
	c.stop(b)
}

func BenchmarkPlane(b *testing.B) {
	needRoot(b)
	programs := buildUpstream(b)
	var ours, theirs figures
	// Taking turns spreads any drift in the machine's speed over both.
	for range rounds {
		p := harness.NewPlane(b, harness.Binary(b))
		// Pages that other processes share would not count in full.
		p.OwnBinary(b)
		ours.measure(b, slipway{p})
		theirs.measure(b, newUpstream(b, programs, p))
	}

	fmt.Printf("\nPlane, median of %d   %-24s %-24s ratio  target\n", rounds, "Slipway", "upstream's parts")
	for _, row := range []struct {
		what, format string
		ours, theirs []float64
		target       float64
	}{
		{"cold start, s", "%.2f", ours.cold, theirs.cold, 0.7},
		{"warm start, s", "%.2f", ours.warm, theirs.warm, 0.8},
		{"idle PSS, MiB", "%.0f", ours.memory, theirs.memory, 0.55},
	} {
		ratio := median(row.ours) / median(row.theirs)
		fmt.Printf("%-20s %-24s %-24s %.2f   %.2f %s\n", row.what, spread(row.ours, row.format), spread(row.theirs, row.format),
			ratio, row.target, judge(b, "the ratio for "+row.what, ratio, row.target))
	}
}

// timeToServe ends when an object of each of Cluster API's three components has
// passed its webhooks, so that neither side is taken at its word.
func timeToServe(b *testing.B, c contender) float64 {
	// Otherwise etcd's first fsync waits for whatever the benchmark has just written.
	syscall.Sync()
	started := time.Now()
	c.start(b)
	admin, name := c.client(b), metav1.ObjectMeta{Namespace: "default", Name: "probe"}
	infrastructure := clusterv1.ContractVersionedObjectReference{APIGroup: "infrastructure.cluster.x-k8s.io", Kind: "Probe", Name: "probe"}
	for _, object := range []client.Object{
		&clusterv1.Cluster{ObjectMeta: name, Spec: clusterv1.ClusterSpec{InfrastructureRef: infrastructure}},
		&bootstrapv1.KubeadmConfig{ObjectMeta: name, Spec: bootstrapv1.KubeadmConfigSpec{PreKubeadmCommands: []string{"true"}}},
		&controlplanev1.KubeadmControlPlane{ObjectMeta: name, Spec: controlplanev1.KubeadmControlPlaneSpec{
			Version:         "v" + harness.NodeVersion,
			MachineTemplate: controlplanev1.KubeadmControlPlaneMachineTemplate{Spec: controlplanev1.KubeadmControlPlaneMachineTemplateSpec{InfrastructureRef: infrastructure}},
		}},
	} {
		require.NoError(b, admin.Create(b.Context(), object, client.DryRunAll))
	}
	return time.Since(started).Seconds()
}

// megabytes adds up the processes' proportional set sizes.
func megabytes(b *testing.B, pids []int) (total float64) {
	for _, pid := range pids {
		rollup, err := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
		require.NoError(b, err)
		_, rest, _ := strings.Cut(string(rollup), "\nPss:")
		var kilobytes float64
		_, err = fmt.Sscan(rest, &kilobytes)
		require.NoError(b, err)
		total += kilobytes / 1024
	}
	return total
}
