package controllers

import (
	"time"

	"github.com/slipway-k8s/slipway/internal/plane"
)

// pace is how hard Cluster API presses the workload clusters.
type pace struct {
	// connectRetry replaces 30 seconds, which a new cluster would mostly spend
	// waiting with its API server already up.
	connectRetry time.Duration
	// nudgeEvery and drainRetry replace 15 or 20 seconds, while a wait is young.
	nudgeEvery, drainRetry time.Duration

	workloadQPS   float32
	workloadBurst int
}

func paceFor(config plane.Config) pace {
	if config.Simulated {
		// The API servers are in this process, and there is nobody to protect.
		return pace{connectRetry: 500 * time.Millisecond, nudgeEvery: 500 * time.Millisecond, drainRetry: time.Second, workloadQPS: 1000, workloadBurst: 1000}
	}
	// The drain's is kubectl's, and the rate is Cluster API's default.
	return pace{connectRetry: time.Second, nudgeEvery: time.Second, drainRetry: 5 * time.Second, workloadQPS: 20, workloadBurst: 30}
}
