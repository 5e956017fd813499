package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/support"
)

func (a *app) supportBundle() *cobra.Command {
	return &cobra.Command{
		Use:   "support-bundle [FILE]",
		Short: "Gather the manager's state and logs, without secrets, to send to someone",
		Long: `Writes a .tar.gz with versions, objects, events and logs. Secrets, files' contents,
charts' values and the like are left out, and their values are struck out of the
rest. Names and addresses stay. It sends nothing, and also works while the plane is down.`,
		Example: `  slipway support-bundle`,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			folder := "slipway-support-" + time.Now().UTC().Format("20060102-150405")
			return a.runSupportBundle(cmd.Context(), append(args, folder+".tar.gz")[0], folder)
		},
	}
}

func (a *app) runSupportBundle(ctx context.Context, path, folder string) error {
	if a.namespace != "" {
		return refuse("a bundle is of the whole manager; leave out -n, or for one cluster run \"slipway describe\"")
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return refuse("%s exists; remove it, or name another file", path)
	} else if err != nil {
		return refuse("the bundle cannot be written: %v; name a file in a folder that you can write", err)
	}
	bundle, err := a.gather(ctx)
	if err == nil {
		err = bundle.Write(file, folder)
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	for _, gap := range bundle.Gaps() {
		a.sayf("missing: %s", finding.Printable(gap))
	}
	a.sayf("The bundle holds names and addresses. Look through it before you send it.")
	a.printf("%s", path)
	return nil
}

// gather fails only if there is neither a plane's folder nor a manager that answers.
func (a *app) gather(ctx context.Context) (*support.Bundle, error) {
	bundle := support.New()
	m, err := a.connect()
	if err == nil {
		err = bundle.AddManager(ctx, m.Config)
	}
	home, elsewhere := a.home()
	if elsewhere == nil {
		_, elsewhere = os.Stat(home.Log("plane"))
	}
	if elsewhere != nil || ctx.Err() != nil {
		return bundle, err
	}
	if err != nil {
		bundle.Miss("all objects", fmt.Errorf("%w; until then, only what looks like a secret is struck out of the logs", err))
	}
	bundle.AddPlane(home)
	return bundle, nil
}
