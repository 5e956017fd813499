package cli

import (
	"slices"

	"github.com/spf13/cobra"

	simv1 "github.com/slipway-k8s/slipway/api/simulator/v1alpha1"
	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

func (a *app) faultClear() *cobra.Command {
	return &cobra.Command{
		Use:   "clear CLUSTER [KIND]",
		Short: "Clear the faults of a simulated cluster",
		Long: `Clears the faults of one kind, or all, and returns once they are gone. A machine
that never booted, or that has the wrong kubelet, stays so until it is replaced.`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: a.completeOne(v1.KindManagedCluster),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var kind simv1.FaultKind
			if len(args) == 2 {
				if kind, err = parseFaultKind(args[1]); err != nil {
					return err
				}
			}
			f, err := a.faultsOfKnown(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			var cleared int
			err = f.edit(cmd.Context(), func(faults []simv1.Fault) []simv1.Fault {
				kept := slices.DeleteFunc(faults, func(fault simv1.Fault) bool { return kind == "" || fault.Kind == kind })
				cleared = len(faults) - len(kept)
				return kept
			})
			if err == nil {
				a.sayf("Cleared %s of cluster %s.", finding.Count(cleared, "fault"), args[0])
			}
			return err
		},
	}
}
