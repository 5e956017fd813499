package helm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/action"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/kube"
	helmrelease "helm.sh/helm/v4/pkg/release"
	"helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage/driver"

	"github.com/slipway-k8s/slipway/internal/installer"
)

// ownerLabel is on the releases that Slipway made. Helm carries it through anyone's upgrades.
const ownerLabel = "slipway.dev/addon"

func asRelease(made helmrelease.Releaser, err error) (*release.Release, error) {
	if err != nil {
		return nil, err
	}
	typed, ok := made.(*release.Release)
	if !ok {
		return nil, fmt.Errorf("a release of the form %T is not known", made)
	}
	return typed, nil
}

// history lists the release's revisions, newest first.
func (w *work) history(c *cluster) ([]*release.Release, error) {
	stored, err := c.helm.Releases.History(w.Addon.Name)
	if err != nil && !errors.Is(err, driver.ErrReleaseNotFound) {
		return nil, &installer.Failure{Kind: installer.Unreachable, What: "cannot read the cluster's releases: " + err.Error(), Cure: "see whether its API answers"}
	}
	revisions := make([]*release.Release, len(stored))
	for i := range stored {
		if revisions[i], err = asRelease(stored[i], nil); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(revisions, func(a, b *release.Release) int { return b.Version - a.Version })
	return revisions, nil
}

func isOurs(revisions []*release.Release) bool {
	return slices.ContainsFunc(revisions, func(revision *release.Release) bool { return revision.Labels[ownerLabel] != "" })
}

// description marks the revision that has all of the job. Another tool's upgrade would write its own.
func (w *work) description() string { return "Installed by Slipway from " + w.Digest() }

func (w *work) install(ctx context.Context) error {
	c, err := w.connect()
	if err != nil {
		return err
	}
	revisions, err := w.history(c)
	if err != nil {
		return err
	}
	if len(revisions) > 0 {
		switch last := revisions[0]; {
		case !isOurs(revisions):
			return failed("", fmt.Sprintf("namespace %s has a release %s that Slipway did not make", w.Addon.Namespace, w.Addon.Name), "uninstall that, or set unmanaged: true")
		case last.Info.Status == common.StatusDeployed && last.Info.Description == w.description() && !w.Repair:
			return w.noteWorkloads(last.Manifest)
		case last.Info.Status.IsPending() || last.Info.Status == common.StatusUninstalling:
			// Only one job works on a release at a time, so whoever began this has died.
			last.SetStatus(common.StatusFailed, "Interrupted")
			if err := c.helm.Releases.Update(last); err != nil {
				return fmt.Errorf("clearing an interrupted release: %w", err)
			}
		}
	}
	loaded, all, err := w.load(ctx)
	if err != nil {
		return err
	}
	if err := w.ensureNamespace(ctx, c); err != nil {
		return err
	}
	var made *release.Release
	// An upgrade of what never came up would leave out the hooks of an installation.
	if slices.ContainsFunc(revisions, func(revision *release.Release) bool { return revision.Info.Status == common.StatusDeployed }) {
		made, err = w.upgrade(ctx, c, loaded, all)
	} else {
		install := w.newInstall(c.helm, w.postRenderer(func(definitions objects) error { return w.define(ctx, c, definitions) }))
		made, err = asRelease(install.RunWithContext(ctx, loaded, all))
	}
	if err != nil {
		if _, missing, found := strings.Cut(err.Error(), "no matches for kind "); found {
			kind, _, _ := strings.Cut(missing, "\n")
			return &installer.Failure{Kind: installer.TooEarly, What: "the cluster has no kind " + kind, Cure: "install what defines it, and name that in after"}
		}
		return err
	}
	w.result.Changed = true
	return w.noteWorkloads(made.Manifest)
}

// newInstall waits only for hooks. Whether pods come up is watched from outside, and blocks nothing.
func (w *work) newInstall(config *action.Configuration, post postRenderer) *action.Install {
	install := action.NewInstall(config)
	install.ReleaseName, install.Namespace, install.Description = w.Addon.Name, w.Addon.Namespace, w.description()
	install.Labels, install.PostRenderer = map[string]string{ownerLabel: "true"}, post
	install.WaitStrategy, install.Timeout = kube.HookOnlyStrategy, installer.HookTimeout
	install.Replace, install.ForceConflicts, install.SkipSchemaValidation, install.DisableOpenAPIValidation = true, true, true, true
	return install
}

// upgrade also applies the chart's crds folder, which Helm leaves as it was first installed.
func (w *work) upgrade(ctx context.Context, c *cluster, loaded *chart.Chart, all values) (*release.Release, error) {
	upgrade := action.NewUpgrade(c.helm)
	upgrade.Namespace, upgrade.Description, upgrade.MaxHistory = w.Addon.Namespace, w.description(), maxHistory
	upgrade.WaitStrategy, upgrade.Timeout, upgrade.ServerSideApply = kube.HookOnlyStrategy, installer.HookTimeout, "true"
	upgrade.ResetValues, upgrade.ForceConflicts, upgrade.SkipSchemaValidation, upgrade.DisableOpenAPIValidation = true, true, true, true
	upgrade.PostRenderer = w.postRenderer(func(definitions objects) error {
		// By now, the chart has only the subcharts that are switched on.
		for _, file := range loaded.CRDObjects() {
			more, err := parse(file.File.Data)
			if err != nil {
				return fmt.Errorf("%s: %w", file.Filename, err)
			}
			for _, object := range more {
				if isDefinition(object) {
					definitions = append(definitions, object)
				}
			}
		}
		return w.define(ctx, c, definitions)
	})
	return asRelease(upgrade.RunWithContext(ctx, w.Addon.Name, loaded, all))
}

// uninstall waits until the objects are gone, since what is removed next may be what finalizes them.
func (w *work) uninstall() error {
	c, err := w.connect()
	if err != nil {
		return err
	}
	revisions, err := w.history(c)
	if err != nil || !isOurs(revisions) {
		return err
	}
	uninstall := action.NewUninstall(c.helm)
	uninstall.WaitStrategy, uninstall.Timeout, uninstall.DeletionPropagation = kube.StatusWatcherStrategy, installer.HookTimeout, "background"
	// The hooks of what never came up tend to wait for it.
	uninstall.DisableHooks = !slices.ContainsFunc(revisions, func(revision *release.Release) bool {
		return slices.Contains([]common.Status{common.StatusDeployed, common.StatusSuperseded, common.StatusUninstalling}, revision.Info.Status)
	})
	w.secrets = append(w.secrets, textsOf(revisions[0].Config)...)
	if _, err := uninstall.Run(w.Addon.Name); err != nil {
		return failed("", "cannot uninstall it: "+err.Error(), "mend that, or list it again with unmanaged: true")
	}
	w.result.Changed = true
	return nil
}
