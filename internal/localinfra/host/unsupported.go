//go:build !linux

package host

import (
	"context"
	"errors"
	"net/netip"
)

var errNotLinux = errors.New("the local site needs Linux")

func systemProbes() probes { return probes{} }

// EnsureCluster needs Linux.
func (Host) EnsureCluster(context.Context, Cluster) (netip.AddrPort, error) {
	return netip.AddrPort{}, errNotLinux
}

// DeleteCluster needs Linux.
func (Host) DeleteCluster(context.Context, Cluster) error { return errNotLinux }

// EnsureMachine needs Linux.
func (Host) EnsureMachine(context.Context, Machine) (MachineStatus, error) {
	return MachineStatus{}, errNotLinux
}

// DeleteMachine needs Linux.
func (Host) DeleteMachine(context.Context, MachineRef) error { return errNotLinux }

// BootLog needs Linux.
func BootLog(MachineRef) []string { return nil }

// Machines needs Linux.
func Machines(Location) ([]string, error) { return nil, errNotLinux }
