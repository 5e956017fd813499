package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/versions"
)

// upgradePath is the output of "versions path -o".
type upgradePath struct {
	Steps []versions.Step `json:"steps"`
}

func (a *app) versionsPath() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "path --from NAME@VERSION,... --to NAME[@VERSION],...",
		Short: "List the steps of an upgrade",
		Long: `Orders an upgrade so that each step keeps to the skip limits and the served API
versions, and ends in versions that fit together. Components move one at a time
wherever they can.

--to takes what "solve" takes. A component that only --from names stays where it
is, or moves as little as it must. If there is no path, it exits with 2 and says
what blocks it.`,
		Example: `  slipway versions path --from cluster-api@v1.8.4,openstack@v0.11.2 --to cluster-api,openstack`,
		Args:    cobra.NoArgs,
	}
	from := cmd.Flags().StringArray("from", nil, "the exact `NAME@VERSION,...` that run now")
	to := cmd.Flags().StringArray("to", nil, "the `NAME[@VERSION],...` to reach")
	_, _ = cmd.MarkFlagRequired("from"), cmd.MarkFlagRequired("to")
	policy, output := policyFlag(cmd), outputFlag(cmd, "print the steps as data")
	cmd.RunE = func(*cobra.Command, []string) error {
		start, err := parseComponents(*from)
		if err != nil {
			return err
		}
		goal, err := parseComponents(*to)
		if err != nil {
			return err
		}
		catalogue, err := a.localCatalogue()
		if err != nil {
			return err
		}
		steps, err := catalogue.Path(start, goal, policy.Policy)
		if err != nil {
			return refuseUnsolved(err)
		}
		if *output != "" {
			return a.encode(*output, upgradePath{orEmpty(steps)})
		}
		a.printSteps(steps)
		return nil
	}
	return cmd
}

func (a *app) printSteps(steps []versions.Step) {
	if len(steps) == 0 {
		a.sayf("Nothing to do: these versions are the ones asked for.")
	}
	for i, step := range steps {
		var moves []string
		for _, move := range step.Moves {
			if move.From == "" {
				moves = append(moves, "install "+move.Name+" "+move.To)
			} else {
				moves = append(moves, move.Name+" "+move.From+" -> "+move.To)
			}
		}
		a.printf("%2d. %s", i+1, strings.Join(moves, ", "))
		for _, note := range step.Notes {
			a.printf("      %s", finding.Printable(note))
		}
	}
}
