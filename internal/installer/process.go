package installer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/cache"
)

const (
	// HookTimeout bounds each wait for a chart's hooks.
	HookTimeout = 5 * time.Minute

	// ComputeLimit bounds the processor time of a job, which mostly waits.
	ComputeLimit = 2 * time.Minute

	checkTimeout = 45 * time.Second
	jobTimeout   = 3 * HookTimeout
	// checksAtOnce is low since a check only computes.
	checksAtOnce = 4

	cachedCharts   = 32
	maxCachedBytes = 1 << 20
	cacheLifetime  = time.Hour
)

// Processes is the Installer that starts one for each job.
type Processes struct {
	command func() *exec.Cmd
	checks  chan struct{}
	// fetched spares a repository, and the wait for its index, when many clusters have one chart.
	fetched *cache.LRUExpireCache
}

// New takes the way to a command that reads a Job on standard input, writes a Result, and exits when its input closes.
func New(command func() *exec.Cmd) *Processes {
	return &Processes{command: command, checks: make(chan struct{}, checksAtOnce), fetched: cache.NewLRUExpireCache(cachedCharts)}
}

// Do implements Installer.
func (p *Processes) Do(ctx context.Context, job Job) (Result, error) {
	limit := jobTimeout
	if job.Action == Check {
		select {
		case p.checks <- struct{}{}:
			defer func() { <-p.checks }()
		case <-ctx.Done():
			return Result{}, &Failure{Kind: Unreachable, What: "too many charts are being checked", Cure: "try again"}
		}
		limit = checkTimeout
	}
	source := sourceOf(job)
	if known, ok := p.fetched.Get(source); ok {
		job.Fetched = known.([]byte)
	}
	result, err := p.run(ctx, job, limit)
	if err != nil {
		return result, err
	}
	if len(result.Fetched) > 0 && len(result.Fetched) <= maxCachedBytes {
		p.fetched.Add(source, result.Fetched, cacheLifetime)
	}
	if result.Fetched = nil; result.Failure != nil {
		return result, result.Failure
	}
	return result, nil
}

// sourceOf covers all that decides what a job would fetch, so that none is given what it could not have had.
func sourceOf(job Job) string {
	url := ""
	if manifest := job.Addon.Manifest; manifest != nil {
		url = manifest.URL + " " + manifest.SHA256
	}
	pods := job.Addon.Pods
	key, _ := json.Marshal([]any{job.Addon.Chart, url, job.Addon.Pinned, pods.Mirror, pods.PlainHTTP, pods.CABundle, job.Reach, job.Username, job.Password})
	return string(key)
}

func (p *Processes) run(ctx context.Context, job Job, limit time.Duration) (result Result, _ error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var output bytes.Buffer
	var complaint firstBytes
	cmd := p.command()
	cmd.Stdout, cmd.Stderr = &output, &complaint
	// The pipe stays open, so that the process sees this one die.
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return result, fmt.Errorf("starting Helm's process: %w", err)
	}
	defer context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })()
	err = errors.Join(json.NewEncoder(input).Encode(job), cmd.Wait())
	switch text := complaint.String(); {
	case err == nil:
		return result, json.Unmarshal(output.Bytes(), &result)
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return result, &Failure{Kind: Unreachable, What: "it took too long to fetch, render or install", Cure: "check its repository, and the loops in its templates"}
	case ctx.Err() != nil:
		return result, ctx.Err()
	case cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime() > ComputeLimit-time.Second:
		return result, &Failure{What: "the chart computes for longer than it may", Cure: "check the loops in its templates"}
	case strings.Contains(text, "out of memory"), strings.Contains(text, "cannot allocate memory"), strings.Contains(text, "stack overflow"):
		return result, &Failure{What: "the chart needs more memory than it may have", Cure: "check the loops in its templates"}
	}
	// What it wrote could hold a secret value.
	return result, fmt.Errorf("the process that runs Helm ended: %w", err)
}

// firstBytes keeps the start of what is written to it.
type firstBytes struct{ strings.Builder }

func (f *firstBytes) Write(data []byte) (int, error) {
	const limit = 4096
	f.Builder.Write(data[:min(len(data), max(0, limit-f.Len()))])
	return len(data), nil
}
