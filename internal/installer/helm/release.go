package helm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/action"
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

// isOurs needs only the newest revision, since someone else may have made a release anew under an old history.
func isOurs(revisions []*release.Release) bool {
	return len(revisions) > 0 && revisions[0].Labels[ownerLabel] != ""
}

func isDeployed(revision *release.Release) bool { return revision.Info.Status == common.StatusDeployed }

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
		case last.Info.Status == common.StatusUninstalled:
			// An object that is still on its way out would take the change with it.
			going, _ := parse([]byte(last.Manifest))
			if err := awaitGone(ctx, c, going); err != nil {
				return err
			}
			revisions = nil
		case !isOurs(revisions):
			return failed("", fmt.Sprintf("namespace %s has a release %s that Slipway did not make", w.Addon.Namespace, w.Addon.Name), fmt.Sprintf(
				"set unmanaged: true, or give it to Slipway by running this in the cluster: kubectl label secret -n %s -l owner=helm,name=%s %s=true", w.Addon.Namespace, w.Addon.Name, ownerLabel))
		case isDeployed(last) && last.Info.Description == w.description() && !w.Repair:
			return w.noteWorkloads(last.Manifest)
		case last.Info.Status.IsPending() || last.Info.Status == common.StatusUninstalling:
			// Only one job works on a release at a time, so whoever began this has died.
			last.SetStatus(common.StatusFailed, "Interrupted")
			if err := c.helm.Releases.Update(last); err != nil {
				return fmt.Errorf("clearing an interrupted release: %w", err)
			}
		}
	}
	from, err := w.load(ctx)
	if err != nil {
		return err
	}
	made, err := w.apply(ctx, c, from, revisions)
	if err != nil {
		return explainRefusal(err)
	}
	w.result.Changed = true
	return w.noteWorkloads(made.Manifest)
}

func (w *work) apply(ctx context.Context, c *cluster, from *source, revisions []*release.Release) (*release.Release, error) {
	if err := w.ensureNamespaces(ctx, c); err != nil {
		return nil, err
	}
	// Templates ask which kinds there are, so these come before them.
	if err := w.applyFolder(ctx, c, from.folder); err != nil {
		return nil, err
	}
	post := postRenderer{work: w, plain: from.plain, prepare: func(lasting, next objects) error {
		if err := w.applyLasting(ctx, c, lasting); err != nil {
			return err
		}
		return w.makeWay(ctx, c, revisions, next)
	}}
	deployed := slices.IndexFunc(revisions, isDeployed)
	if deployed < 0 {
		// An upgrade of what never came up would leave out the hooks of an installation.
		return asRelease(w.newInstall(c.helm, post).RunWithContext(ctx, from.chart, from.values))
	}
	if _, err := w.mend(ctx, c, revisions[deployed], revisions[deployed:deployed+1]); err != nil {
		return nil, err
	}
	return asRelease(w.newUpgrade(c.helm, post).RunWithContext(ctx, w.Addon.Name, from.chart, from.values))
}

// newInstall waits only for hooks. Whether pods come up is watched from outside, and blocks nothing.
func (w *work) newInstall(config *action.Configuration, post postRenderer) *action.Install {
	install := action.NewInstall(config)
	install.ReleaseName, install.Namespace, install.Description = w.Addon.Name, w.Addon.Namespace, w.description()
	install.Labels, install.PostRenderer, install.SkipCRDs = map[string]string{ownerLabel: "true"}, post, true
	install.WaitStrategy, install.Timeout = kube.HookOnlyStrategy, installer.HookTimeout
	install.Replace, install.ForceConflicts, install.SkipSchemaValidation, install.DisableOpenAPIValidation = true, true, true, true
	return install
}

func (w *work) newUpgrade(config *action.Configuration, post postRenderer) *action.Upgrade {
	upgrade := action.NewUpgrade(config)
	upgrade.Namespace, upgrade.Description, upgrade.MaxHistory, upgrade.PostRenderer = w.Addon.Namespace, w.description(), maxHistory, post
	upgrade.WaitStrategy, upgrade.Timeout, upgrade.ServerSideApply = kube.HookOnlyStrategy, installer.HookTimeout, "true"
	upgrade.ResetValues, upgrade.ForceConflicts, upgrade.SkipSchemaValidation, upgrade.DisableOpenAPIValidation = true, true, true, true
	return upgrade
}

// explainRefusal goes by the text, since Helm keeps few of its errors' types.
func explainRefusal(err error) error {
	text := strings.TrimPrefix(err.Error(), "error while running post render on files: ")
	if _, missing, found := strings.Cut(text, "no matches for kind "); found {
		kind, _, _ := strings.Cut(missing, "\n")
		return &installer.Failure{Kind: installer.TooEarly, What: "the cluster has no kind " + kind, Cure: "install what defines it, and name that in after"}
	}
	if before, _, found := strings.Cut(text, " exists and cannot be imported"); found {
		_, object, _ := strings.Cut(before, ": ")
		return failed("", strings.TrimSuffix(object, ` in namespace ""`)+" exists, and is not this add-on's", "delete it, or leave it out of the add-on")
	}
	switch {
	case strings.Contains(text, "field is immutable"):
		return failed("", text, "undo that change, or delete the object so that it is made anew")
	case strings.Contains(text, " not ready. status: "):
		return failed("", text, "see the pods and the log of that hook; it is tried again meanwhile")
	}
	return errors.New(text)
}
