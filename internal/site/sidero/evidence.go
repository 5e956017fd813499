package sidero

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/hosts"
	"github.com/slipway-k8s/slipway/internal/site/kube"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// BootLog implements site.Connection. Talos reports each stage to Sidero, which keeps them on the server's binding.
func (c *connection) BootLog(ctx context.Context, revision *v1.ClusterRevisionSpec, machine string) []string {
	in, err := c.installed(ctx)
	namespace, namespaceErr := c.NamespaceOfRunning(ctx, revision)
	if err := cmp.Or(err, namespaceErr); err != nil {
		return site.NotRead(err)
	}
	i := slices.IndexFunc(in.bindings, func(b binding) bool { return b.machineIn(namespace) == machine })
	if i < 0 {
		return hosts.Unassigned("in the cluster's classes", in.statesFor(revision))
	}
	s, _ := kube.Find(in.servers, in.bindings[i].Name)
	lines := []string{fmt.Sprintf("server %s is powered %s", in.bindings[i].Name, cmp.Or(s.Status.Power, "in a way that Sidero does not know"))}
	for _, stage := range []struct{ condition, step string }{
		{"TalosConfigLoaded", "loaded its configuration"}, {"TalosConfigValidated", "accepted its configuration"}, {"TalosInstalled", "installed itself"},
	} {
		if condition := in.bindings[i].Status.Conditions.Get(stage.condition); !condition.IsTrue() {
			return append(lines, "Talos has not said that it has "+stage.step+condition.Because())
		}
	}
	return append(lines, "Talos has installed itself")
}

// statesFor says why each server that a cluster may take is busy.
func (in inventory) statesFor(revision *v1.ClusterRevisionSpec) (states []string) {
	for _, s := range in.servers {
		if slices.ContainsFunc(spec.Groups(&revision.Cluster), func(group string) bool {
			class, _ := kube.Find(in.classes, classOf(revision, group))
			return class.has(s)
		}) {
			states = append(states, in.busy(s))
		}
	}
	return states
}

// Leftovers implements site.Connection. A binding has its machine's labels.
func (c *connection) Leftovers(ctx context.Context, cluster string, revision *v1.ClusterRevisionSpec) (left []string) {
	in, err := c.inventory(ctx)
	namespace, namespaceErr := c.NamespaceOf(ctx, cluster, revision)
	if err := cmp.Or(err, namespaceErr); err != nil && !errors.Is(err, kube.ErrNotServed) {
		return site.NotListed("servers", err)
	}
	for _, b := range in.bindings {
		if machine := b.machineIn(namespace); machine != "" && b.Labels[clusterv1.ClusterNameLabel] == cluster && b.DeletionTimestamp == nil {
			left = append(left, fmt.Sprintf("ServerBinding %s, which keeps that server for %s", b.Name, machine))
		}
	}
	return left
}
