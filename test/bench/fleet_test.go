//go:build bench

package bench

import (
	"flag"
	"fmt"
	"os"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

const (
	growthTarget      = 12
	megabytesTarget   = 5
	unreachableTarget = 1.5

	changes = 9
)

var (
	fleetSize   = flag.Int("fleet", 100, "clusters in the large fleet, a multiple of ten; the small one has a tenth")
	smallRounds = flag.Int("small-rounds", 3, "runs of the small fleet, which is quick and whose time varies most")
)

// BenchmarkFleet makes simulated clusters, first some and then ten times as many, each time on a new plane.
func BenchmarkFleet(b *testing.B) {
	large, small := *fleetSize, *fleetSize/10
	require.True(b, large%10 == 0 && small > 0, "give -fleet a multiple of ten")

	var few, many, healthy, failing, failed costs
	var memory [2]float64
	for round := range max(*smallRounds, 1) {
		f := newFleet(b)
		if few.measure(b, f, func() { f.create(b, small) }); round == 0 {
			memory[0] = f.idleMemory(b)
		}
		f.Must(b, "down")
	}
	f := newFleet(b)
	many.measure(b, f, func() { f.create(b, large) })
	memory[1] = f.idleMemory(b)

	// These are printed at once, so that a later failure does not lose them.
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	growth := median(many.wall) / median(few.wall)
	each := (memory[1] - memory[0]) / float64(large-small)
	fmt.Fprintf(table, "\nFleet of clusters of 1 + 2 machines\ttime, s\tthe plane's CPU, s\tidle PSS, MB\n")
	fmt.Fprintf(table, "%d clusters\t%s\t%.0f\n", small, few, memory[0])
	fmt.Fprintf(table, "%d clusters\t%s\t%.0f\n", large, many, memory[1])
	fmt.Fprintf(table, "  ratio, and memory for each further one\t%.1f, target %d %s\t%.1f\t%.2f, target %d %s\n",
		growth, growthTarget, judge(b, "the growth in time", growth, growthTarget), median(many.cpu)/median(few.cpu),
		each, megabytesTarget, judge(b, "the memory for each further cluster", each, megabytesTarget))
	require.NoError(b, table.Flush())

	// Each change is to a cluster of its own, so that all start from the same.
	next := small
	change := func(into *costs) {
		for range min(changes, (large-small)/3) {
			into.measure(b, f, func() { f.Must(b, "scale", clusterName(next), "--replicas", "3", "--yes", "--wait") })
			next++
		}
	}
	change(&healthy)
	for i := range small {
		f.silence(b, clusterName(i))
	}
	// Until Cluster API has given a connection up, each of its controllers may wait on it.
	change(&failing)
	f.await(b, small, v1.ReasonUnreachable)
	change(&failed)

	fmt.Fprintf(table, "\nA change to one of %d\ttime, s\tthe plane's CPU, s\t\n", large)
	fmt.Fprintf(table, "one more worker, all clusters healthy\t%s\t\n", healthy)
	beside := func(what string, troubled costs) {
		slowdown := median(troubled.wall) / median(healthy.wall)
		fmt.Fprintf(table, "one more worker, %d others %s\t%s\t\n", small, what, troubled)
		fmt.Fprintf(table, "  ratio\t%.2f, target %.1f %s\t%.2f\t\n",
			slowdown, unreachableTarget, judge(b, "the slowdown beside clusters "+what, slowdown, unreachableTarget), median(troubled.cpu)/median(healthy.cpu))
	}
	beside("just gone silent", failing)
	beside("reported unreachable", failed)
	require.NoError(b, table.Flush())
}

// costs are seconds on the clock, and of the plane's processor time, for each run.
type costs struct{ wall, cpu []float64 }

func (c *costs) measure(b *testing.B, f *fleet, work func()) {
	started, used := time.Now(), cpuSeconds(b, f.pids)
	work()
	c.wall, c.cpu = append(c.wall, time.Since(started).Seconds()), append(c.cpu, cpuSeconds(b, f.pids)-used)
}

// String gives two columns.
func (c costs) String() string {
	if len(c.wall) == 1 {
		return fmt.Sprintf("%.1f\t%.1f", c.wall[0], c.cpu[0])
	}
	return spread(c.wall, "%.2f") + "\t" + spread(c.cpu, "%.2f")
}
