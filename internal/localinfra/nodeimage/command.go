package nodeimage

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

type networkAccess int

const (
	noNetwork networkAccess = iota
	hostNetwork
)

// ask runs a program that should answer at once, and returns its answer.
func ask(ctx context.Context, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var stdout, stderr tail
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.WaitDelay = time.Second
	if err := cmd.Run(); err != nil {
		if ctx.Err() != nil {
			err = ctx.Err()
		} else if complaint := stderr.String(); complaint != "" {
			err = fmt.Errorf("%w: %s", err, complaint)
		}
		return "", fmt.Errorf("running %s %s: %w", filepath.Base(program), strings.Join(args, " "), err)
	}
	return stdout.String(), nil
}

// tail is a writer that keeps only the end of what it is given.
type tail struct {
	data []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const keep = 4 << 10
	t.data = append(t.data, p...)
	t.data = t.data[max(0, len(t.data)-keep):]
	return len(p), nil
}

func (t *tail) String() string {
	return strings.TrimSpace(string(t.data))
}
