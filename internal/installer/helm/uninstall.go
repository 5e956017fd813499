package helm

import (
	"context"
	"errors"
	"slices"

	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/kube"
	"helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/slipway-k8s/slipway/internal/installer"
)

// uninstall keeps the release's record until its objects are gone, since what is removed next may be what finalizes them.
func (w *work) uninstall(ctx context.Context) error {
	c, err := w.connect()
	if err != nil {
		return err
	}
	revisions, err := w.history(c)
	if err != nil || !isOurs(revisions) {
		return err
	}
	for _, revision := range revisions {
		// This job is not told which of them came from Secrets.
		if len(w.Addon.ValuesFrom) > 0 {
			w.secrets = append(w.secrets, textsOf(revision.Config)...)
		}
	}
	if err := w.dismantle(ctx, c, revisions); err != nil {
		return failed("", "cannot uninstall it: "+err.Error(), "mend that, or list it again with unmanaged: true")
	}
	// The newest goes last, since it says whose the release is.
	for _, revision := range slices.Backward(revisions) {
		if _, err := c.helm.Releases.Delete(revision.Name, revision.Version); err != nil {
			return err
		}
	}
	w.result.Changed = true
	return nil
}

func (w *work) dismantle(ctx context.Context, c *cluster, revisions []*release.Release) error {
	last := revisions[0]
	if last.Info.Status != common.StatusUninstalled {
		// The hooks of what never came up tend to wait for it, and those that have run may have lost their rights since.
		cameUp := last.Info.Status == common.StatusUninstalling || slices.ContainsFunc(revisions, func(revision *release.Release) bool {
			return isDeployed(revision) || revision.Info.Status == common.StatusSuperseded
		})
		isDue := func(hook *release.Hook) bool {
			return isPreDelete(hook) && hook.LastRun.Phase != release.HookPhaseSucceeded
		}
		if !cameUp {
			last.Hooks = nil
		} else if !slices.ContainsFunc(last.Hooks, isDue) {
			last.Hooks = slices.DeleteFunc(last.Hooks, isPreDelete)
		}
		if err := c.helm.Releases.Update(last); err != nil {
			return err
		}
	}
	going, err := w.mend(ctx, c, last, inForce(revisions))
	if err != nil {
		return err
	}
	if last.Info.Status != common.StatusUninstalled {
		uninstall := action.NewUninstall(c.helm)
		uninstall.WaitStrategy, uninstall.Timeout, uninstall.DeletionPropagation, uninstall.KeepHistory = kube.HookOnlyStrategy, installer.HookTimeout, "background", true
		if _, err := uninstall.Run(w.Addon.Name); err != nil {
			return err
		}
	}
	return awaitGone(ctx, c, slices.DeleteFunc(going, isKept))
}

func isPreDelete(hook *release.Hook) bool { return slices.Contains(hook.Events, release.HookPreDelete) }

// awaitGone is not left to Helm, whose wait ends as soon as it knows nothing of an object.
func awaitGone(ctx context.Context, c *cluster, going objects) error {
	err := wait.PollUntilContextTimeout(ctx, 2*pollEvery, installer.HookTimeout, true, func(ctx context.Context) (bool, error) {
		for ; len(going) > 0; going = going[1:] {
			// One that is not being deleted has been made again by someone else.
			if live, err := c.find(ctx, going[0]); err != nil || live != nil && live.GetDeletionTimestamp() != nil {
				return false, err
			}
		}
		return true, nil
	})
	if wait.Interrupted(err) {
		return errors.New(describe(going[0]) + " is held by a finalizer")
	}
	return err
}
