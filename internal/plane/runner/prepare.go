package runner

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/slipway-k8s/slipway/internal/atomicfile"
	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/plane"
)

const (
	fetchTimeout = 20 * time.Minute
	helpTimeout  = time.Minute
	// maxOutput bounds what is kept of a program's output.
	maxOutput = 128 << 20
)

// Prepare implements component.Runner.
func (r *Runner) Prepare(ctx context.Context, request component.Request) (*component.Release, error) {
	if runtime.GOOS != "linux" && !request.KindsOnly {
		return nil, errors.New("its manager is a Linux program, so the plane has to run on Linux")
	}
	release, err := r.Fetch(ctx, request)
	if err != nil {
		return nil, err
	}
	managers := release.Managers()
	ports, err := plane.FreePorts(ctx, 2*len(managers)+1)
	if err != nil {
		return nil, err
	}
	for i, manager := range managers {
		stdout, stderr, err := run(ctx, r.Home.HelpCommand(manager), nil, helpTimeout)
		// Some exit 2 after their help, and it goes to either stream.
		help := stdout + stderr
		if err != nil && !strings.Contains(strings.ToLower(help), "usage") {
			return nil, fmt.Errorf("the program in %s does not run: %w: %s", manager.Image, err, lastLine(help))
		}
		manager.LeavePod(help, component.Ports{Webhook: ports[2*i], Health: ports[2*i+1]})
	}

	release.ID = fmt.Sprintf("%s-%s-%s", release.Name, release.Version, strings.ToLower(rand.Text()[:8]))
	data, err := json.Marshal(release)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(r.Home.Releases(), 0o700); err != nil {
		return nil, err
	}
	return release, atomicfile.Write(r.file(release.ID), data, 0o600)
}

// Fetch runs in a process of its own, which alone has the shell's proxy, and
// whose memory is gone when it ends.
func (r *Runner) Fetch(ctx context.Context, request component.Request) (*component.Release, error) {
	input, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	stdout, stderr, err := run(ctx, r.Home.FetchCommand(), input, fetchTimeout)
	if err != nil {
		return nil, errors.New(cmp.Or(lastLine(stderr), err.Error()))
	}
	release := &component.Release{}
	return release, json.Unmarshal([]byte(stdout), release)
}

// run keeps a program's input open while it runs, as its lifeline.
func run(ctx context.Context, cmd *exec.Cmd, input []byte, timeout time.Duration) (stdout, stderr string, _ error) {
	var out, errs bounded
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &out, &errs, time.Second
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return "", "", err
	}
	if err := cmd.Start(); err != nil {
		return "", "", err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it took over %s", timeout))
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })()
	// A program that ends before it has read says why in its own output.
	_, _ = stdin.Write(input)
	if err = cmd.Wait(); ctx.Err() != nil {
		return "", "", context.Cause(ctx)
	}
	return out.buffer.String(), errs.buffer.String(), err
}

type bounded struct{ buffer bytes.Buffer }

func (b *bounded) Write(p []byte) (int, error) {
	if b.buffer.Len()+len(p) > maxOutput {
		return 0, io.ErrShortWrite
	}
	return b.buffer.Write(p)
}

func lastLine(output string) string {
	output = strings.TrimSpace(output)
	return output[strings.LastIndex(output, "\n")+1:]
}
