package cli

import (
	"context"

	"github.com/spf13/cobra"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

func (a *app) faultList() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "list CLUSTER",
		Short:             "List the faults of a simulated cluster",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeOne(v1.KindManagedCluster),
	}
	output := outputFlag(cmd, "print the faults as data")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		f, err := a.faultsOfKnown(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		faults := f.set.Spec.Faults
		if *output != "" {
			return a.encode(*output, orEmpty(faults))
		}
		if len(faults) == 0 {
			a.sayf("Cluster %s has no faults.", args[0])
			return nil
		}
		rows := [][]string{{"KIND", "GROUP", "MACHINE", "KUBELET"}}
		for _, fault := range faults {
			rows = append(rows, []string{string(fault.Kind), fault.Group, fault.Machine, fault.Kubelet})
		}
		a.printTable(rows)
		return nil
	}
	return cmd
}

// faultsOfKnown refuses a name that has neither a cluster nor faults that wait for one.
func (a *app) faultsOfKnown(ctx context.Context, cluster string) (*clusterFaults, error) {
	f, err := a.faultsOf(ctx, cluster)
	if err != nil || f.set.UID != "" {
		return f, err
	}
	target, err := f.target(ctx)
	if err != nil {
		return nil, err
	}
	return f, target.missing
}
