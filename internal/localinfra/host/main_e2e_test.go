//go:build e2e && linux

package host

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/vishvananda/netlink"
)

const sandboxedEnv = "SLIPWAY_TEST_SANDBOXED"

// TestMain runs the tests again in new network and mount namespaces. That is
// the "host" of every test: its routes, firewall, resolver and boot ID can be
// changed freely, and nothing in it has a way to the real network.
func TestMain(m *testing.M) {
	switch {
	case os.Getenv(crashEnv) != "":
		runUntilCrash()
	case os.Getenv(sandboxedEnv) != "":
		exitOn(netlink.LinkSetUp(&netlink.Device{LinkAttrs: netlink.LinkAttrs{Name: "lo"}}))
		syscall.Umask(0o077) // as under a careful service manager
	case os.Geteuid() == 0:
		cmd := exec.Command("/proc/self/exe", os.Args[1:]...) //nolint:noctx // the child has the test timeout
		cmd.Env = append(os.Environ(), sandboxedEnv+"=1")
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWNS}
		exitOn(cmd.Run())
		return
	}
	m.Run()
}

func exitOn(err error) {
	if err == nil {
		return
	}
	if _, reported := errors.AsType[*exec.ExitError](err); !reported {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(1)
}
