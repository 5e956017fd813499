//go:build !linux

package image

import "runtime/debug"

// limitMemory can only ask the collector, where the kernel does not count mapped memory.
func limitMemory() error {
	debug.SetMemoryLimit(maxMemory)
	return nil
}
