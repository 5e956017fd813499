package metal3

import (
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/hosts"
	"github.com/slipway-k8s/slipway/internal/site/kube"
	"github.com/slipway-k8s/slipway/internal/spec"
)

var ironics = schema.GroupVersionResource{Group: "ironic.metal3.io", Version: "v1alpha1", Resource: "ironics"}

// connection implements site.Connection and site.HostCounter.
type connection struct {
	*kube.Cluster
	counter hosts.Counter
}

// Connect implements site.Provider.
func (p Provider) Connect(site.Login) site.Connection {
	return &connection{Cluster: kube.Own(p.Manager, "Metal3 needs the Bare Metal Operator and Ironic in the manager's cluster")}
}

func (c *connection) hostsIn(ctx context.Context, namespace string) ([]host, error) {
	return kube.List[host](ctx, c.Cluster, bareMetalHosts, kube.Query{Namespace: namespace})
}

// CheckSite implements site.Connection.
func (c *connection) CheckSite(ctx context.Context, r finding.Report, at *v1.SiteSpec) {
	const operator, cure = "the Bare Metal Operator", "install it in the manager's cluster, from github.com/metal3-io/baremetal-operator"
	all, err := c.hostsIn(ctx, metav1.NamespaceAll)
	hasHosts := kube.Installed(r, operator, cure, err)
	if found, err := c.Running(ctx, "baremetal-operator"); hasHosts && kube.Checked(r, operator, err) {
		if kube.CheckAvailable(r, operator, found); found == nil {
			r.Error(operator+" has its CRDs, and no Deployment of an image called baremetal-operator", cure)
		}
	}
	c.checkIronic(ctx, r, all)
	selector := labels.SelectorFromValidatedSet(at.Metal3.HostSelector)
	if hasHosts && !slices.ContainsFunc(all, func(h host) bool { return selector.Matches(labels.Set(h.Labels)) }) {
		r.Warn("there is no BareMetalHost"+withLabels(at.Metal3.HostSelector), "enrol some in each cluster's own namespace, as in examples/metal3/hosts")
	}
}

// checkIronic knows three ways to run it: by its operator, as a plain Deployment, and outside the cluster.
func (c *connection) checkIronic(ctx context.Context, r finding.Report, all []host) {
	type ironic struct {
		kube.Object
		Status struct{ Conditions kube.Conditions }
	}
	operated, err := kube.List[ironic](ctx, c.Cluster, ironics, kube.Query{})
	if !errors.Is(err, kube.ErrNotServed) && !kube.Checked(r, "Ironic", err) {
		return
	}
	switch deployed, err := c.Running(ctx, "ironic"); {
	case slices.ContainsFunc(operated, func(one ironic) bool { return one.Status.Conditions.Get("Ready").IsTrue() }):
	case len(operated) > 0:
		r.Error("Ironic is not ready"+operated[0].Status.Conditions.Get("Ready").Because(), "see why: kubectl describe ironic -n "+operated[0].Namespace)
	case !kube.Checked(r, "Ironic", err):
	case deployed != nil:
		kube.CheckAvailable(r, "Ironic", deployed)
	case !slices.ContainsFunc(all, func(h host) bool { return h.Status.Provisioning.ID != "" }):
		r.Error("Ironic is not installed", "install it with github.com/metal3-io/ironic-standalone-operator; if it runs outside the cluster, enrol a host, whose registration shows that")
	}
}

// CheckCluster implements site.Connection. An image's URL is its place, and the rest is a matter of hosts.
func (*connection) CheckCluster(context.Context, finding.Report, site.Cluster) []v1.ImageLocation {
	return nil
}

// CountHosts implements site.HostCounter. The provider looks only in a machine's own namespace.
func (c *connection) CountHosts(ctx context.Context, r finding.Report, cluster site.Cluster) []string {
	all, err := c.hostsIn(ctx, cluster.Namespace)
	if err != nil {
		return hosts.NotCounted(r, cluster, err)
	}
	revision := cluster.Revision
	selector, plug := selectorOf(revision.Site.Metal3), plugOf(revision.Site.Metal3, revision.Site.Networks[0])
	stock := hosts.Stock{Surge: *revision.Site.Metal3.Surge, Describe: func(group string) string {
		return "in namespace " + cluster.Namespace + withLabels(selector.For(&revision.Cluster, group))
	}}
	for _, h := range all {
		counted := hosts.Host{Name: h.Path(), Machine: h.machine(), Busy: h.busy(), Hardware: h.hardware(), Flaws: map[string]site.Problem{}}
		for _, group := range spec.Groups(&revision.Cluster) {
			if labels.SelectorFromValidatedSet(selector.For(&revision.Cluster, group)).Matches(labels.Set(h.Labels)) {
				counted.Groups = append(counted.Groups, group)
			}
			if name := plug.Interface; name != "" && !slices.Contains(h.Status.Hardware.NICs, card{name}) {
				counted.Flaws[group] = site.Problem{What: "on which inspection found no interface " + name, Cure: "have the Site's metal3.interface corrected"}
			}
		}
		stock.Hosts = append(stock.Hosts, counted)
	}
	return c.counter.Count(r, cluster, stock)
}

func withLabels(selector labels.Set) string {
	if len(selector) == 0 {
		return ""
	}
	return " with the labels " + selector.String()
}
