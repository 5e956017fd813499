package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/duration"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/names"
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
		machines, err := m.machines(cmd.Context(), cluster)
		if err != nil {
			return err
		}
		if *output != "" {
			return a.encode(*output, description{cluster, machines})
		}
		state, message := stateOf(cluster)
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
	cluster, err := m.cluster(ctx, name)
	return m, cluster, err
}

func tree(cluster *v1.ManagedCluster, machines []explain.Machine) [][]string {
	groups := append([]v1.NodeGroupStatus{{Name: names.ControlPlane, MachineCounts: cluster.Status.ControlPlane}}, cluster.Status.NodeGroups...)
	for _, machine := range machines {
		// A group that was removed from the spec still has machines for a while.
		if !slices.ContainsFunc(groups, func(group v1.NodeGroupStatus) bool { return group.Name == machine.Group }) {
			groups = append(groups, v1.NodeGroupStatus{Name: machine.Group})
		}
	}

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
	var events corev1.EventList
	if err := m.List(ctx, &events, client.InNamespace(cluster.Namespace), client.MatchingFields{"involvedObject.uid": string(cluster.UID)}); err != nil {
		return err
	}
	if len(events.Items) == 0 {
		return nil
	}
	slices.SortFunc(events.Items, func(x, y corev1.Event) int { return x.EventTime.Compare(y.EventTime.Time) })
	rows := [][]string{{"AGE", "EVENT", "MESSAGE"}}
	for _, event := range events.Items[max(0, len(events.Items)-maxEvents):] {
		rows = append(rows, []string{duration.HumanDuration(time.Since(event.EventTime.Time)), event.Reason, event.Message})
	}
	a.printf("")
	a.printTable(rows)
	return nil
}
