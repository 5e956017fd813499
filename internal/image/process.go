package image

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

const (
	// maxMemory is for the process of an import, which needs a tenth of it.
	maxMemory = 2 << 30
	// gracePeriod is its time to clear up, once it is told to stop.
	gracePeriod = clearTimeout + 5*time.Second
	reportEvery = 10 * time.Second
)

// Job is an import for another process to do.
type Job struct {
	Request
	Site        v1.SiteSpec
	Credentials site.Credentials
}

// event is a line of that process's output.
type event struct {
	Progress string
	Result   *Result
	Failure  *site.Problem
	Refused  bool
}

// Processes does each import in a process of its own, since an image is untrusted input.
type Processes struct {
	// Command returns one that runs Serve.
	Command func() *exec.Cmd
	WorkDir string
}

// Import returns once the process has ended.
func (p Processes) Import(ctx context.Context, job Job, progress func(line string)) (Result, error) {
	job.WorkDir = p.WorkDir
	cmd := p.Command()
	complaint := &firstLine{}
	cmd.Stderr = complaint
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return Result{}, err
	}
	if err := cmd.Start(); err != nil {
		return Result{}, fmt.Errorf("starting the import's process: %w", err)
	}
	// The process has a watchdog of its own, which a runaway would not heed.
	watchdog := time.AfterFunc(maxSilence+gracePeriod, func() { _ = cmd.Process.Kill() })
	defer watchdog.Stop()
	// The pipe stays open, so that the process sees this one stop it or die.
	defer context.AfterFunc(ctx, func() { _ = input.Close() })()
	_ = json.NewEncoder(input).Encode(job)

	var last event
	for events := json.NewDecoder(output); events.Decode(&last) == nil && last.Result == nil && last.Failure == nil; {
		watchdog.Reset(maxSilence + gracePeriod)
		progress(last.Progress)
	}
	switch err := cmd.Wait(); {
	case last.Result != nil:
		return *last.Result, nil
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case last.Refused:
		return Result{}, Refusal{*last.Failure}
	case last.Failure != nil:
		return Result{}, *last.Failure
	default:
		return Result{}, site.Problem{
			What: fmt.Sprintf("the import's process ended early (%v) %s", err, site.Said(complaint.String())),
			Cure: `the file may be malformed; try it with "slipway image import"`,
		}
	}
}

// firstLine keeps what a crash says first.
type firstLine struct{ kept []byte }

func (f *firstLine) Write(data []byte) (int, error) {
	const limit = 256
	f.kept = append(f.kept, data[:min(len(data), limit-len(f.kept))]...)
	return len(data), nil
}

func (f *firstLine) String() string {
	line, _, _ := bytes.Cut(f.kept, []byte("\n"))
	return string(line)
}

// Serve is the other process. It does the Job on its input, and gives up when that closes.
func Serve(providers site.Providers, input io.Reader, output io.Writer) error {
	var job Job
	if err := errors.Join(json.NewDecoder(input).Decode(&job), limitMemory()); err != nil {
		return err
	}
	// It clears up also when nobody reads any more.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, input)
		stop()
		time.AfterFunc(gracePeriod, func() { os.Exit(1) })
	}()

	events := json.NewEncoder(output)
	result, err := job.do(ctx, providers, Lines(reportEvery, func(line string) { _ = events.Encode(event{Progress: line}) }))
	if err != nil {
		return events.Encode(event{Failure: new(site.ProblemOf(err)), Refused: errors.As(err, new(Refusal))})
	}
	return events.Encode(event{Result: &result})
}

func (job Job) do(ctx context.Context, providers site.Providers, progress site.Progress) (Result, error) {
	provider, settings := providers.For(&job.Site)
	importer, ok := provider.(site.ImageImporter)
	if !ok {
		return Result{}, refuse("the site takes no imports", "leave the source out")
	}
	open := func(ctx context.Context) (site.ImageStore, error) {
		return importer.OpenImages(ctx, job.Credentials.Login(), settings)
	}
	var findings finding.List
	result, err := Import(ctx, &findings, open, job.Request, progress)
	if errors.Is(err, ErrFindings) {
		first := findings.Errors()[0]
		err = site.Problem{What: first.Problem, Cure: first.Cure}
	}
	return result, err
}
