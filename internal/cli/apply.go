package cli

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"github.com/spf13/cobra"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/spec"
)

type applyOptions struct {
	paths     *[]string
	output    *format
	wait, yes bool
	timeout   time.Duration
}

// application is the output of "apply -o".
type application struct {
	Findings finding.List    `json:"findings"`
	Changes  []machineChange `json:"changes"`
	Objects  []storedObject  `json:"objects"`
}

type storedObject struct {
	v1.ObjectRef
	Outcome outcome `json:"outcome"`
}

func (a *app) apply() *cobra.Command {
	var o applyOptions
	cmd := &cobra.Command{
		Use:   "apply -f FILE...",
		Short: "Make the manager hold what the files say",
		Long: `Has the manager check all the documents against what it holds and against the
real sites, shows the machines that would be added or removed, and only then
stores them. If anything is refused, nothing is stored.

Removing machines needs a yes: at the prompt, or with --yes.`,
		Example: `  slipway apply -f site.yaml -f cluster.yaml --wait`,
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.runApply(cmd.Context(), o) },
	}
	o.paths, o.output = documentsFlag(cmd), outputFlag(cmd, "print the findings, changes and outcomes as data")
	cmd.Flags().BoolVar(&o.wait, "wait", false, "show each machine's progress until the clusters are ready")
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "remove machines without asking")
	timeoutFlag(cmd, &o.timeout)
	return cmd
}

func (a *app) runApply(ctx context.Context, o applyOptions) error {
	m, unreachable := a.connect()
	var namespace string
	if m != nil {
		namespace = m.namespace
	}
	reader, err := a.read(*o.paths, namespace)
	if err != nil {
		return err
	}

	// The manager knows more, but a mistake in a file is reported without it too.
	_, findings := a.judge(reader, true)
	var answer answer
	if unreachable == nil && !reader.Partial {
		if answer, unreachable = m.ask(ctx, &reader.Set); unreachable == nil {
			findings = reader.With(answer.findings)
		}
	}
	result := application{Findings: orEmpty(findings), Changes: orEmpty(answer.changes), Objects: []storedObject{}}
	if *o.output != "" && findings.Refused() {
		return a.encodeVerdict(*o.output, result, findings)
	}
	if err := a.showFindings(findings); err != nil {
		return err
	}
	if unreachable != nil {
		return unreachable
	}

	if removed := a.showChanges(answer.changes); removed > 0 && !o.yes {
		if err := a.confirm("drain and delete " + finding.Count(removed, "machine")); err != nil {
			return err
		}
		// The question may have been open for a long time.
		if again, err := m.ask(ctx, &reader.Set); err != nil {
			return err
		} else if again.findings.Refused() || !reflect.DeepEqual(again.changes, answer.changes) {
			return refuse("the cluster changed while you were asked, and nothing was stored; run the command again")
		}
	}
	if result.Objects, err = a.storeAll(ctx, m, &reader.Set, *o.output == ""); err != nil {
		return err
	}
	if *o.output != "" {
		if err := a.encode(*o.output, result); err != nil {
			return err
		}
	}
	if !o.wait {
		return nil
	}
	return a.awaitReady(ctx, m, reader.Set.Clusters, o.timeout)
}

// showChanges lists the changes and returns the number of machines removed.
func (a *app) showChanges(changes []machineChange) (removed int32) {
	for _, change := range changes {
		what := "add " + finding.Count(change.Add, "machine")
		if change.Remove > 0 {
			what = "remove " + finding.Count(change.Remove, "machine")
		}
		a.sayf("%s/%s, %s: %s", change.Namespace, change.Cluster, change.Group, what)
		removed += change.Remove
	}
	return removed
}

func (a *app) storeAll(ctx context.Context, m *manager, set *spec.Set, asText bool) ([]storedObject, error) {
	var stored []storedObject
	for _, object := range set.Objects() {
		ref := spec.Ref(object)
		outcome, err := m.store(ctx, object)
		if err != nil {
			return nil, fmt.Errorf("storing %s: %w; it is safe to run the command again", label(ref), err)
		}
		stored = append(stored, storedObject{ref, outcome})
		if asText {
			a.printf("%s %s", label(ref), outcome)
		}
	}
	return stored, nil
}
