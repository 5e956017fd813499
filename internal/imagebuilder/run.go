package imagebuilder

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/slipway-k8s/slipway/internal/apart"
)

// tidyTimeout is how long Packer gets, after an interrupt, to delete the machine that it made.
const tidyTimeout = 5 * time.Minute

var colours = regexp.MustCompile("\x1b\\[[0-9;]*m")

// Engine returns the program that runs containers here. The error says what is missing.
func Engine() (string, error) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		return "docker", errors.New("image-builder runs only on Linux on amd64; run this on such a host")
	}
	for _, engine := range []string{"docker", "podman"} {
		if _, err := exec.LookPath(engine); err == nil {
			return engine, nil
		}
	}
	return "docker", errors.New("neither docker nor podman is installed, and image-builder runs in a container; run: sudo apt-get install podman")
}

// Run tells progress each line that the build prints, without its secrets.
func (b Build) Run(ctx context.Context, engine string, progress func(line string)) error {
	dir, err := os.MkdirTemp("", "slipway-build-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	// The container has a user of its own, so only the outer folder is closed.
	shared := filepath.Join(dir, "files")
	err = errors.Join(os.Mkdir(shared, 0o700), os.Chmod(shared, 0o755))
	for name, content := range b.files() {
		path := filepath.Join(shared, name)
		err = errors.Join(err, os.WriteFile(path, content, 0o600), os.Chmod(path, 0o644))
	}
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, engine, b.arguments(shared)...)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, tidyTimeout
	// In the terminal's group it would get Ctrl-C twice, and at the second make stops waiting for Packer.
	apart.Group(cmd)
	cmd.Env = os.Environ()
	var hidden []string
	for _, variable := range set(b.Secrets) {
		cmd.Env, hidden = append(cmd.Env, variable+"="+b.Secrets[variable]), append(hidden, b.Secrets[variable], "[hidden]")
	}
	output, input := io.Pipe()
	cmd.Stdout, cmd.Stderr = input, input
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- errors.Join(cmd.Wait(), input.Close()) }()
	hide, lines := strings.NewReplacer(hidden...), bufio.NewScanner(output)
	for lines.Buffer(nil, 16<<20); lines.Scan(); {
		progress(hide.Replace(colours.ReplaceAllString(lines.Text(), "")))
	}
	// After a line that is too long, the build goes on unseen.
	_, _ = io.Copy(io.Discard, output)
	if err := <-ended; ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return fmt.Errorf("image-builder failed (%w); its last lines above say why", err)
	}
	return nil
}
