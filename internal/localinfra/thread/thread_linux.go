// Package thread runs code that changes its thread's namespaces.
package thread

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// Disposable runs fn on a thread that ends with it, so fn may enter or make
// namespaces and need not find its way back. Processes that fn starts inherit
// those namespaces; goroutines do not.
func Disposable(fn func() error) error {
	result := make(chan error, 1)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() {
			// Go never ends the main thread, and /proc/self describes it.
			// Holding it forces the second attempt onto another.
			defer runtime.UnlockOSThread()
			result <- Disposable(fn)
			return
		}
		result <- fn()
	}()
	return <-result
}
