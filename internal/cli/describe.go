package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const maxEvents = 10

// description is the output of "describe -o".
type description struct {
	Cluster  *v1.ManagedCluster `json:"cluster"`
	Machines []explain.Machine  `json:"machines"`
}

func (a *app) describe() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "describe CLUSTER",
		Short:             "Show a cluster's groups and machines as a tree, and its add-ons",
		Example:           `  slipway describe demo`,
		ValidArgsFunction: a.completeOne(v1.KindManagedCluster),
	}
	output := outputFlag(cmd, "print the cluster and its machines as data")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		m, cluster, err := a.namedCluster(cmd.Context(), args)
		if err != nil {
			return err
		}
		machines, err := m.Machines(cmd.Context(), cluster)
		if err != nil {
			return err
		}
		if *output != "" {
			return a.encode(*output, description{cluster, machines})
		}
		state, message := operate.StateOf(cluster)
		a.printTable(append([][]string{
			{"Cluster:", titleOf(cluster)},
			{"State:", state + ": " + message},
			{"Site:", cmp.Or(cluster.Status.Site, cluster.Spec.Site)},
			{"Kubernetes:", cmp.Or(cluster.Status.Version, "not chosen yet")},
			{"Image:", cmp.Or(cluster.Status.Image, "not chosen yet")},
			{"API server:", cmp.Or(cluster.Status.Endpoint, "none yet")},
			{"Certificates expire:", cmp.Or(cluster.Status.CertificatesExpire, "not known yet")},
		}, updateRows(cluster)...))
		if cluster.Status.Nodes != "" {
			a.printf("")
			a.printTable(tree(cluster, machines))
		}
		if len(cluster.Status.Addons) > 0 {
			rows := [][]string{{"ADD-ON", "STATE", "VERSION", "DETAIL"}}
			for _, addon := range cluster.Status.Addons {
				rows = append(rows, []string{addon.Name, string(addon.State), addon.Version, addon.Message})
			}
			a.printf("")
			a.printTable(rows)
		}
		return a.printEvents(cmd.Context(), m, cluster)
	}
	return cmd
}

func titleOf(cluster *v1.ManagedCluster) string {
	if cluster.Status.Simulated {
		return cluster.Namespace + "/" + cluster.Name + " (simulated)"
	}
	return cluster.Namespace + "/" + cluster.Name
}

func updateRows(cluster *v1.ManagedCluster) (rows [][]string) {
	for _, update := range cluster.Status.Updates {
		rows = append(rows, []string{"Update waiting:", update})
	}
	return rows
}

func (a *app) namedCluster(ctx context.Context, args []string) (*manager, *v1.ManagedCluster, error) {
	name, err := clusterName(args)
	if err != nil {
		return nil, nil, err
	}
	m, err := a.connect()
	if err != nil {
		return nil, nil, err
	}
	cluster, err := m.Cluster(ctx, name)
	return m, cluster, err
}

func tree(cluster *v1.ManagedCluster, machines []explain.Machine) [][]string {
	groups := operate.GroupStates(cluster, machines)
	rows := [][]string{{"NAME", "STATE", "ADDRESS", "KUBELET", "DETAIL"}, {cluster.Name, cluster.Status.Nodes + " ready", "", "", ""}}
	for i, group := range groups {
		branch, trunk := branches(i == len(groups)-1)
		detail := ""
		if group.Autoscale != nil {
			detail = "autoscales within " + spec.DescribeBounds(group.Autoscale)
		}
		rows = append(rows, []string{branch + group.Name, fmt.Sprintf("%d/%d ready", group.Ready, group.Desired), "", "", detail})
		members := slices.DeleteFunc(slices.Clone(machines), func(machine explain.Machine) bool { return machine.Group != group.Name })
		for j, machine := range members {
			twig, _ := branches(j == len(members)-1)
			rows = append(rows, []string{trunk + twig + machine.Name, string(machine.Phase), machine.Address, machine.Kubelet, machine.Detail})
		}
	}
	return rows
}

// branches returns what goes before a row, and before the rows below it.
func branches(last bool) (branch, trunk string) {
	if last {
		return "└─ ", "   "
	}
	return "├─ ", "│  "
}

func (a *app) printEvents(ctx context.Context, m *manager, cluster *v1.ManagedCluster) error {
	events, err := m.Events(ctx, cluster)
	if err != nil || len(events) == 0 {
		return err
	}
	rows := [][]string{{"AGE", "EVENT", "MESSAGE"}}
	for _, event := range events[max(0, len(events)-maxEvents):] {
		rows = append(rows, []string{duration.HumanDuration(time.Since(event.EventTime.Time)), event.Reason, event.Message})
	}
	a.printf("")
	a.printTable(rows)
	return nil
}
