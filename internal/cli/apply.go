package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/spec"
)

type applyOptions struct {
	paths *[]string
	offer *offerName
	changeOptions
}

// application is the output of "apply -o", and of the commands that edit one cluster.
type application struct {
	operate.Answer
	Objects []storedObject `json:"objects"`
}

type storedObject struct {
	v1.ObjectRef
	Outcome operate.Outcome `json:"outcome"`
}

func (a *app) apply() *cobra.Command {
	var o applyOptions
	cmd := &cobra.Command{
		Use:   "apply -f FILE...",
		Short: "Make the manager hold what the files say",
		Long: `Has the manager check all the documents against what it holds and against the
real sites, shows the plan, and only then stores them. If anything is refused,
nothing is stored.

Replacing or removing machines needs a yes: at the prompt, or with --yes. So does
a Stack that pauses clusters. A Site whose providers are missing brings an offer
of them; they are installed, and waited for, before the rest is stored.`,
		Example: `  slipway apply -f site.yaml -f cluster.yaml --wait`,
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.runApply(cmd.Context(), o) },
	}
	o.paths, o.offer = documentsFlag(cmd), offerFlag(cmd)
	o.addFlags(cmd)
	return cmd
}

func (a *app) runApply(ctx context.Context, o applyOptions) error {
	m, set, answer, unanswered := a.planFiles(ctx, *o.paths, a.takeOrAsk(*o.offer, o.yes))
	if err := cmp.Or(a.refuseOrWarn(*o.output, answer), unanswered); err != nil {
		return err
	}
	return a.carryOut(ctx, m, set, answer, o.changeOptions)
}

// carryOut stores documents whose plan refuses nothing, given a yes where it needs one.
func (a *app) carryOut(ctx context.Context, m *manager, set *spec.Set, answer operate.Answer, o changeOptions) error {
	if err := a.consent(ctx, m, set, answer, o.yes); err != nil {
		return err
	}
	for _, cluster := range set.Clusters {
		if err := m.StoreRemovals(ctx, cluster, answer); err != nil {
			return err
		}
	}
	stored, err := a.storeAll(ctx, m, set, o)
	if err != nil {
		return err
	}
	return a.finish(ctx, m, o, application{answer, stored}, set.Clusters...)
}

func (a *app) storeAll(ctx context.Context, m *manager, set *spec.Set, o changeOptions) ([]storedObject, error) {
	var stored []storedObject
	var objects []spec.Object
	for _, object := range set.Objects() {
		// The Stack's providers may come from that mirror.
		if at, isSite := object.(*v1.Site); isSite && at.Spec.Registry != nil {
			objects = slices.Insert(objects, 0, object)
		} else {
			objects = append(objects, object)
		}
	}
	for _, object := range objects {
		ref := spec.Ref(object)
		outcome, err := m.Store(ctx, object)
		if err != nil {
			return nil, fmt.Errorf("storing %s: %w; it is safe to run the command again", label(ref), err)
		}
		stored = append(stored, storedObject{ref, outcome})
		if *o.output == "" {
			a.printf("%s %s", label(ref), outcome)
		}
		// What follows may need its providers.
		if ref.Kind == v1.KindStack {
			if err := a.awaitStack(ctx, m, outcome == operate.Unchanged, o.timeout); err != nil {
				return nil, err
			}
		}
	}
	return stored, nil
}
