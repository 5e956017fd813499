package helm

import (
	"errors"
	"runtime/debug"
	"syscall"

	"github.com/slipway-k8s/slipway/internal/installer"
)

// maxMemory is several times what the largest charts take.
const maxMemory = 2 << 30

func limitResources() error {
	debug.SetMemoryLimit(maxMemory / 2)
	// What the process holds is secret, and must not be left in a core file.
	return errors.Join(lower(syscall.RLIMIT_DATA, maxMemory), lower(syscall.RLIMIT_CPU, uint64(installer.ComputeLimit.Seconds())), lower(syscall.RLIMIT_CORE, 0))
}

// lower keeps a limit that is lower already, since only root could raise it.
func lower(resource int, limit uint64) error {
	var now syscall.Rlimit
	if err := syscall.Getrlimit(resource, &now); err != nil {
		return err
	}
	return syscall.Setrlimit(resource, &syscall.Rlimit{Cur: min(limit, now.Cur), Max: min(limit, now.Max)})
}
