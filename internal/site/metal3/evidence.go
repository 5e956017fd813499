package metal3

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
)

// BootLog implements site.Connection.
func (c *connection) BootLog(ctx context.Context, revision *v1.ClusterRevisionSpec, machine string) []string {
	namespace, namespaceErr := c.NamespaceOfRunning(ctx, revision)
	all, err := c.hostsIn(ctx, namespace)
	if err := cmp.Or(err, namespaceErr); err != nil {
		return site.NotRead(err)
	}
	i := slices.IndexFunc(all, func(h host) bool { return h.machine() == machine })
	if i < 0 {
		var states []string
		for _, h := range all {
			states = append(states, h.busy())
		}
		return hosts.Unassigned("in its namespace", states)
	}
	h, power := all[i], map[bool]string{true: "on", false: "off"}
	lines := []string{fmt.Sprintf("host %s is %s, and powered %s", h.Name, h.state(), power[h.Status.PoweredOn])}
	if h.Status.ErrorMessage != "" {
		lines = append(lines, fmt.Sprintf("it has a %s: %s", h.Status.ErrorType, site.Said(h.Status.ErrorMessage)))
	}
	return lines
}

// Leftovers implements site.Connection. The provider labels a host with its cluster's name.
func (c *connection) Leftovers(ctx context.Context, cluster string, revision *v1.ClusterRevisionSpec) (left []string) {
	namespace, namespaceErr := c.NamespaceOf(ctx, cluster, revision)
	all, err := c.hostsIn(ctx, namespace)
	if err := cmp.Or(err, namespaceErr); err != nil && !errors.Is(err, kube.ErrNotServed) {
		return site.NotListed("hosts", err)
	}
	for _, h := range all {
		if h.machine() != "" && h.Labels[clusterv1.ClusterNameLabel] == cluster {
			left = append(left, fmt.Sprintf("BareMetalHost %s, which is %s and still given to %s", h.Path(), h.state(), h.machine()))
		}
	}
	return left
}
