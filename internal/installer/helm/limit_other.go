//go:build !linux

package helm

// limitResources does nothing where the kernel does not count a Go program's heap against a limit.
func limitResources() error { return nil }
