package simulator

import (
	"context"

	"github.com/slipway-k8s/slipway/internal/installer"
)

// Installer installs nothing, since a simulated cluster runs no pods. It has the
// real one check what a user wrote, and leaves the catalogue's own charts unfetched.
type Installer struct{ Real installer.Installer }

// Do implements installer.Installer.
func (i Installer) Do(ctx context.Context, job installer.Job) (installer.Result, error) {
	if addon := job.Addon; job.Action == installer.Check && (!addon.Pinned || addon.Values != nil || len(addon.ValuesFrom) > 0) {
		return i.Real.Do(ctx, job)
	}
	return installer.Result{Changed: true}, nil
}
