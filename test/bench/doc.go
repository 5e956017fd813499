// Package bench measures the built binary. It needs root and the build tag
// bench: run it with "make bench". docs/performance.md explains the method.
package bench
