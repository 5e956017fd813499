package image

import (
	"fmt"
	"sync"
	"time"

	"github.com/slipway-k8s/slipway/internal/site"
)

// Lines words progress: each step at once, and then at most once an interval.
func Lines(every time.Duration, say func(line string)) site.Progress {
	var (
		mutex   sync.Mutex
		current string
		due     time.Time
	)
	return func(step string, done, total int64) {
		mutex.Lock()
		defer mutex.Unlock()
		if step == current && time.Now().Before(due) {
			return
		}
		current, due = step, time.Now().Add(every)
		switch {
		case total > 0:
			say(fmt.Sprintf("%s: %d%% of %d MB", step, min(100, done*100/total), (total+1e6-1)/1e6))
		case done > 0:
			say(fmt.Sprintf("%s: %d MB", step, done/1e6))
		default:
			say(step)
		}
	}
}
