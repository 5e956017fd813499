// Package e2e drives the built binary against real nodes of the local site.
// It needs root and the build tag e2e: run it with "make e2e".
package e2e
