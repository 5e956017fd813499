package controller

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/egress"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/stack"
)

// contracts are those that a release may implement, whatever the catalogue says of it.
var contracts = []string{"v1beta1", "v1beta2"}

// begin fetches all that a change needs, and only then starts it. Until then nothing that runs is touched.
func (r stackReconciler) begin(ctx context.Context, object *v1.Stack, wanted []v1.Installed) (explain.Verdict, error) {
	status := &object.Status
	missing := slices.DeleteFunc(slices.Clone(wanted), func(c v1.Installed) bool { return !needsFetch(c) })
	if ready := meta.FindStatusCondition(status.Conditions, v1.ConditionReady); len(missing) > 0 &&
		(ready == nil || ready.Reason != v1.ReasonFetching || ready.ObservedGeneration != object.Generation) {
		// It may take minutes, so it is announced first.
		return explain.Verdict{Reason: v1.ReasonFetching, Message: "fetching " + stack.Describe(missing)}, nil
	}
	status.Attempt = object.Annotations[v1.AnnotationAttempt]
	change := &v1.StackChange{ID: rand.String(8), Generation: object.Generation, From: status.Installed, To: wanted, Proven: status.Installed}
	if stopped := status.Change; stopped != nil {
		change.Proven, change.Problem = stopped.Proven, stopped.Problem
	}
	// What earlier tries left would fill the disk that etcd is on.
	if err := r.runner.Keep(slices.Concat(change.From, change.Proven)); err != nil {
		return explain.Verdict{}, err
	}
	for i := range wanted {
		if !needsFetch(wanted[i]) {
			continue
		}
		was, _ := stack.Find(status.Installed, wanted[i].Name)
		if err := r.fetch(ctx, &wanted[i], was, object.Spec.Components[wanted[i].Name]); err != nil {
			return fail(object, object.Generation, v1.ReasonFetchFailed, fmt.Sprintf("%s %s could not be fetched: %v", wanted[i].Name, wanted[i].Version, err)), nil
		}
	}
	if obstacle, err := r.obstacle(ctx, status.Installed, wanted); err != nil {
		return explain.Verdict{}, err
	} else if obstacle != "" {
		return fail(object, object.Generation, v1.ReasonRefused, obstacle), nil
	}
	if len(stack.Replaced(status.Installed, wanted)) > 0 {
		if err := r.backups.beforeUpgrade(ctx); err != nil {
			return fail(object, object.Generation, v1.ReasonBackupFailed, fmt.Sprintf("no backup could be made first: %v", err)), nil
		}
	}
	status.Change, change.Began = change, metav1.Now()
	return enter(change, v1.PhasePausing), nil
}

func needsFetch(c v1.Installed) bool {
	return c.Release == "" && (c.Mode == v1.RunUpstream || c.Mode == v1.RunSimulated)
}

func (r stackReconciler) fetch(ctx context.Context, wanted *v1.Installed, was v1.Installed, pin v1.StackComponent) error {
	pin.Version = wanted.Version
	var sites v1.SiteList
	if err := r.live.List(ctx, &sites); err != nil {
		return fmt.Errorf("listing Sites: %w", err)
	}
	request := component.Request{Name: wanted.Name, Pin: pin, KindsOnly: wanted.Mode == v1.RunSimulated}
	if at := firstWithMirror(sites.Items); at != nil && !r.simulated {
		request.Mirror = egress.OfSite(at.Spec)
	}
	release, err := r.runner.Prepare(ctx, request)
	if err != nil {
		return err
	}
	for _, part := range release.Parts {
		if part.Contract != "" && !slices.Contains(contracts, part.Contract) {
			return fmt.Errorf("it implements the contract %s, and this Slipway knows %s", finding.Quote(part.Contract), strings.Join(contracts, " and "))
		}
	}
	wanted.Release, wanted.Images = release.ID, release.Images()
	if pin.Image+pin.Manifest != "" && wanted.Overrides == was.Overrides && wanted.Version != was.Version && wanted.Images != nil && slices.Equal(wanted.Images, was.Images) {
		return fmt.Errorf("the pin's image or manifest still leads to the image of %s; change that along with the version", was.Version)
	}
	return nil
}

// obstacle says why a change would strand a stored object, or returns "". It
// passes over the releases that are not yet fetched.
func (b base) obstacle(ctx context.Context, from, to []v1.Installed) (string, error) {
	for _, change := range stack.Changes(from, to) {
		next, _ := stack.Find(to, change.Name)
		if needsFetch(next) {
			continue
		}
		release, err := b.load(next)
		if err != nil {
			return "", err
		}
		if obstacle, err := b.releases.Obstacle(ctx, change.Name, release); obstacle != "" || err != nil {
			return obstacle, err
		}
	}
	return "", nil
}

// load returns nil for a component that has no release of ours.
func (b base) load(c v1.Installed) (*component.Release, error) {
	if c.Release == "" {
		return nil, nil //nolint:nilnil // Absence is an answer.
	}
	return b.runner.Load(c.Release)
}

func fail(object *v1.Stack, generation int64, reason, problem string) explain.Verdict {
	object.Status.Failure = &v1.StackFailure{Generation: generation, Reason: reason, Time: metav1.Now(), Problem: shorten(finding.Printable(problem))}
	return verdictOnStall(&object.Status)
}
