package builtin

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	tuneEvery = 5 * time.Second
	// busyAbove is in bytes allocated between two looks. A part that makes machines allocates ten times that.
	busyAbove = 100 << 20

	busyPercent, restingPercent = 100, 50
)

// tuneCollector trades memory for speed while a part works, and gives the memory back once it rests.
func tuneCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var before uint64
	wasBusy := true
	for range time.Tick(tuneEvery) {
		metrics.Read(allocated)
		isBusy := allocated[0].Value.Uint64()-before > busyAbove
		if isBusy {
			debug.SetGCPercent(busyPercent)
		} else if wasBusy {
			debug.SetGCPercent(restingPercent)
			// A collection only halves an idle worker's stack, and only ages what pools hold.
			for range 3 {
				runtime.GC()
			}
			debug.FreeOSMemory()
		}
		before, wasBusy = allocated[0].Value.Uint64(), isBusy
	}
}
