package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	simv1 "github.com/slipway-k8s/slipway/api/simulator/v1alpha1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func (a *app) faultAdd() *cobra.Command {
	var fault simv1.Fault
	cmd := &cobra.Command{
		Use:   "add KIND CLUSTER",
		Short: "Add a fault to a simulated cluster",
		Long: `Adds a fault, and returns once it is in effect. The kinds are:

  never-boots      machines made from now on never boot, even once it is cleared
  wrong-kubelet    machines made from now on report the version in --kubelet
  dead-node        the node of --machine stops answering
  blocked-drain    --machine gets a pod whose budget allows no eviction
  unreachable      the API server stops answering
  deprecated-api   the API server reports calls to an API that the next minor removes

The first two take --group, and may be added before the cluster is applied.`,
		Example: `  slipway fault add never-boots demo --group default
  slipway fault add dead-node demo --machine demo-cp-x7k2p`,
		Args: cobra.ExactArgs(2),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return faultKinds, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if fault.Kind, err = parseFaultKind(args[0]); err != nil {
				return err
			}
			return a.addFault(cmd.Context(), args[1], fault)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&fault.Group, "group", "", "only the machines of this node `group`, or of control-plane")
	flags.StringVar(&fault.Machine, "machine", "", "`name` of the machine, as \"slipway describe\" shows it")
	flags.StringVar(&fault.Kubelet, "kubelet", "", "exact `version` that the kubelets report, such as 1.33.0")
	return cmd
}

func (a *app) addFault(ctx context.Context, cluster string, fault simv1.Fault) error {
	if err := checkFaultFlags(&fault); err != nil {
		return err
	}
	f, err := a.faultsOf(ctx, cluster)
	if err != nil {
		return err
	}
	target, err := f.target(ctx)
	if err != nil {
		return err
	}
	if err := target.check(fault); err != nil {
		return err
	}
	err = f.edit(ctx, func(faults []simv1.Fault) []simv1.Fault {
		// Another version for the same machines replaces the last.
		return append(slices.DeleteFunc(faults, func(old simv1.Fault) bool {
			old.Kubelet = fault.Kubelet
			return old == fault
		}), fault)
	})
	switch {
	case err != nil:
		return err
	case target.missing != nil:
		a.sayf("There is no cluster %s yet. The fault %s waits for it.", cluster, describeFault(fault))
	default:
		a.sayf("Cluster %s has the fault %s.", cluster, describeFault(fault))
	}
	return nil
}

func strikesAtBoot(kind simv1.FaultKind) bool {
	return kind == simv1.NeverBoots || kind == simv1.WrongKubelet
}

// checkFaultFlags also drops a version's leading v.
func checkFaultFlags(fault *simv1.Fault) error {
	needsMachine := fault.Kind == simv1.DeadNode || fault.Kind == simv1.BlockedDrain
	version, _ := spec.ParseVersion(fault.Kubelet)
	switch {
	case needsMachine && fault.Machine == "":
		return refuse("%s needs --machine; \"slipway describe\" lists a cluster's machines", fault.Kind)
	case !needsMachine && fault.Machine != "":
		return refuse("%s is not about one machine; leave out --machine", fault.Kind)
	case !strikesAtBoot(fault.Kind) && fault.Group != "":
		return refuse("%s is not about a group; leave out --group", fault.Kind)
	case fault.Group != "" && len(validation.IsDNS1123Label(fault.Group)) > 0:
		return refuse("--group %s is not a group's name; give a node group's, or %s", finding.Quote(fault.Group), names.ControlPlane)
	case fault.Kind != simv1.WrongKubelet && fault.Kubelet != "":
		return refuse("%s is not about a version; leave out --kubelet", fault.Kind)
	case fault.Kind == simv1.WrongKubelet && !version.Exact:
		return refuse("%s needs an exact version; give one such as --kubelet 1.33.0", fault.Kind)
	case version.Exact:
		fault.Kubelet = version.String()
	}
	return nil
}
