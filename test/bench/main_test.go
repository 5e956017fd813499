//go:build bench

package bench

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"

	"github.com/vishvananda/netlink"
)

const isolatedVariable = "SLIPWAY_BENCH_ISOLATED"

// TestMain runs the benchmarks in a network namespace of their own, because
// upstream's managers can only listen on every interface. The fleet's need neither that nor root.
func TestMain(m *testing.M) {
	if os.Getenv(isolatedVariable) != "" {
		if err := netlink.LinkSetUp(&netlink.Device{LinkAttrs: netlink.LinkAttrs{Name: "lo"}}); err != nil {
			log.Fatal(err)
		}
		os.Exit(m.Run())
	}
	if os.Geteuid() != 0 {
		os.Exit(m.Run())
	}
	cmd := exec.CommandContext(context.Background(), os.Args[0], os.Args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), isolatedVariable+"=1"), os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		log.Fatal(err)
	}
	os.Exit(cmd.ProcessState.ExitCode())
}

func needRoot(b *testing.B) {
	if os.Geteuid() != 0 {
		b.Fatal("this benchmark needs root: run make as root, or run: make bench-fleet")
	}
}

func median(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// spread shows a median with the range around it.
func spread(samples []float64, format string) string {
	return fmt.Sprintf(format+" ("+format+" to "+format+")", median(samples), slices.Min(samples), slices.Max(samples))
}

// judge fails the benchmark if a figure is over its target.
func judge(b *testing.B, what string, figure, target float64) string {
	b.Helper()
	if figure > target {
		b.Errorf("%s is %.2f, and the target is at most %.2f", what, figure, target)
		return "MISSED"
	}
	return "met"
}
