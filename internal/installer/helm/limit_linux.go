package helm

import (
	"runtime/debug"
	"syscall"
)

// maxMemory is several times what the largest charts take.
const maxMemory = 2 << 30

func limitMemory() error {
	debug.SetMemoryLimit(maxMemory / 2)
	return syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: maxMemory, Max: maxMemory})
}
