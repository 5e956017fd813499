//go:build bench

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/test/harness"
)

const (
	pausedClusters = 1000
	getTarget      = 1.5
	getRounds      = 5
)

// BenchmarkFleetGet times "slipway get" beside "kubectl get".
func BenchmarkFleetGet(b *testing.B) {
	kubectl, f := findKubectl(b), newFleet(b)
	f.apply(b, pausedClusters, true)
	f.await(b, pausedClusters, v1.ReasonPaused)

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\n%d paused clusters, median of %d\tslipway, s\tkubectl, s\tratio\n", pausedClusters, getRounds)
	for _, flags := range [][]string{nil, {"-o", "json"}, {"-o", "yaml"}} {
		var ours, theirs []float64
		// The first round fills kubectl's cache of the server's kinds, and is not counted.
		for range getRounds + 1 {
			ours = append(ours, timeListing(b, f.Command(append([]string{"get"}, flags...)...)))
			theirs = append(theirs, timeListing(b, exec.CommandContext(b.Context(), kubectl, append([]string{
				"--kubeconfig", f.Home.Kubeconfig(), "--cache-dir", filepath.Join(f.Dir, "cache"), "get", "managedclusters",
			}, flags...)...)))
		}
		what, ratio := strings.Join(append([]string{"get"}, flags...), " "), median(ours[1:])/median(theirs[1:])
		fmt.Fprintf(table, "%s\t%s\t%s\t%.2f, target %.1f %s\n", what, spread(ours[1:], "%.3f"), spread(theirs[1:], "%.3f"),
			ratio, getTarget, judge(b, "the ratio for "+what, ratio, getTarget))
	}
	require.NoError(b, table.Flush())
}

func timeListing(b *testing.B, cmd *exec.Cmd) float64 {
	started := time.Now()
	listing := harness.MustExec(b, cmd).Stdout
	seconds := time.Since(started).Seconds()
	require.Contains(b, listing, clusterName(0))
	require.Contains(b, listing, clusterName(pausedClusters-1))
	return seconds
}

// findKubectl prefers the one that "make node-binaries" builds, whose version is known.
func findKubectl(b *testing.B) string {
	cache, _ := os.UserCacheDir()
	path, err := exec.LookPath(filepath.Join(cache, "slipway", "node-binaries", harness.NodeVersion, "kubectl"))
	if err != nil {
		path, err = exec.LookPath("kubectl")
	}
	require.NoError(b, err, "put kubectl on the PATH, or run: make node-binaries")
	return path
}
