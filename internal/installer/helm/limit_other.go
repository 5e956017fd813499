//go:build !linux

package helm

// limitMemory does nothing where the kernel does not count a Go program's heap against a limit.
func limitMemory() error { return nil }
