//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/slipway-k8s/slipway/test/harness"
)

// probe calls a Service from the host, as a load balancer's client would. A
// node is in its pool from its first answer on, for as long as it is Ready, not
// cordoned and not excluded from load balancers. A request to a node in the pool
// is never tried again: any error, wrong answer or wait of answerWithin is a
// failure, and so is an empty pool.
type probe struct {
	workload harness.Workload
	stop     func()

	mutex      sync.Mutex
	pool       []string
	lastAnswer time.Time
	seen       probed
}

type probed struct {
	requests   int
	failures   []string
	longestGap time.Duration
	// pods holds the different answers.
	pods map[string]bool
}

func (p probed) String() string {
	return fmt.Sprintf("%d requests, %d failures, longest gap between answers %s, %d pods answered",
		p.requests, len(p.failures), p.longestGap.Round(time.Millisecond), len(p.pods))
}

// startProbe returns once so many nodes are in the pool.
func startProbe(t *testing.T, workload harness.Workload, nodes int) *probe {
	t.Helper()
	p := &probe{workload: workload, seen: probed{pods: map[string]bool{}}}
	harness.Eventually(t, func(c *assert.CollectT) {
		p.refresh(t.Context())
		assert.Len(c, p.members(), nodes)
	})
	p.lastAnswer = time.Now()
	stopRefreshing, stopCalling := repeat(t, 500*time.Millisecond, p.refresh), repeat(t, 100*time.Millisecond, p.call)
	p.stop = func() { stopCalling(); stopRefreshing() }
	return p
}

// refresh keeps the pool as it is while the API does not answer.
func (p *probe) refresh(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	var nodes corev1.NodeList
	if p.workload.List(ctx, &nodes) != nil {
		return
	}
	var pool []string
	for _, node := range nodes.Items {
		if _, excluded := node.Labels[corev1.LabelNodeExcludeBalancers]; excluded || node.Spec.Unschedulable || !isReady(node) {
			continue
		}
		for _, address := range node.Status.Addresses {
			if address.Type == corev1.NodeInternalIP && p.admits(ctx, address.Address) {
				pool = append(pool, address.Address)
			}
		}
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.pool = pool
}

// admits checks a new node, since one is Ready before its kube-proxy runs.
func (p *probe) admits(ctx context.Context, address string) bool {
	if slices.Contains(p.members(), address) {
		return true
	}
	_, err := greeting(ctx, address)
	return err == nil
}

func (p *probe) members() []string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.pool
}

func (p *probe) call(ctx context.Context) {
	pool := p.members()
	if len(pool) == 0 {
		p.note("", errEmptyPool)
	}
	for _, address := range pool {
		p.note(greeting(ctx, address))
	}
}

var errEmptyPool = errors.New("no node is in the pool")

func (p *probe) note(answer string, err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	now := time.Now()
	p.seen.requests++
	p.seen.longestGap = max(p.seen.longestGap, now.Sub(p.lastAnswer))
	if err != nil {
		p.seen.failures = append(p.seen.failures, now.Format(time.TimeOnly)+" "+err.Error())
		return
	}
	p.lastAnswer, p.seen.pods[answer] = now, true
}

func (p *probe) read() probed {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	seen := p.seen
	seen.pods = maps.Clone(seen.pods)
	return seen
}

// repeat runs work in the background until stop or the test's end. Stop lets a round finish.
func repeat(t *testing.T, every time.Duration, work func(context.Context)) (stop func()) {
	stopping, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		for tick := time.Tick(every); stopping.Err() == nil; <-tick {
			work(t.Context())
		}
	})
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return stop
}
