package review

import (
	"cmp"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/internal/stack"
)

// WhyNot gives the field for which a kind of site cannot have a cluster's bootstrap and control plane, and the reason. Both are empty if it can.
func WhyNot(provider site.Provider, cluster *v1.ManagedClusterSpec) (field, reason string) {
	_, bootsTalos := site.As[site.TalosProvider](provider)
	_, takesHosted := site.As[site.HostedProvider](provider)
	only, isOnlyTalos := site.As[site.TalosOnly](provider)
	switch {
	case spec.IsHosted(cluster) && !takesHosted:
		return "controlPlane.type", "Kamaji's provider cannot give its endpoint to a " + provider.Kind() + " cluster"
	case spec.IsTalos(cluster) && !bootsTalos:
		return "bootstrap", "Slipway cannot give Talos its configuration and its provider ID at a " + provider.Kind() + " site"
	case !spec.IsTalos(cluster) && isOnlyTalos:
		return "bootstrap", only.WhyOnlyTalos()
	}
	return "", ""
}

// Components lists the upstream providers that the cluster needs, by their names in the catalogue.
func (c Cluster) Components() []string {
	return slices.Concat(c.Provider.Components(), stack.Uses(&c.Revision.Cluster))
}

// suitsSite reports whether the site can have such a cluster at all. If not, nothing more is worth saying of it.
func (c *resolver) suitsSite() bool {
	r, cluster := c.report.Field("spec"), &c.Revision.Cluster
	field, reason := WhyNot(c.Provider, cluster)
	_, isOnlyTalos := site.As[site.TalosOnly](c.Provider)
	switch {
	case spec.IsTalos(cluster) && spec.IsHosted(cluster):
		// No site has both, and validation has said so.
	case field == "bootstrap" && isOnlyTalos:
		r.Field(field).Error(reason, "set bootstrap: talos")
	case field != "":
		r.Field(field).Error(reason, "leave it out, or use a site of one of these kinds: "+finding.Choices(c.kindsFor(cluster)))
	case spec.IsHosted(cluster) && c.Revision.Site.Kamaji == nil:
		// A hosted control plane runs a tenant's flags in a cluster of the operator's.
		r.Field("controlPlane.type").Error("site "+finding.Quote(cluster.Site)+" hosts no control planes", "have kamaji: {host: NAMESPACE/NAME} added to the Site")
	default:
		return true
	}
	return false
}

func (c *resolver) kindsFor(cluster *v1.ManagedClusterSpec) (kinds []string) {
	for _, provider := range c.options.Providers {
		if field, _ := WhyNot(provider, cluster); field == "" {
			kinds = append(kinds, provider.Kind())
		}
	}
	return kinds
}

// checkCombination is given a revision that is otherwise whole.
func (c *resolver) checkCombination() {
	switch cluster := &c.Revision.Cluster; {
	case spec.IsTalos(cluster):
		c.checkTalos()
	case spec.IsHosted(cluster):
		c.checkHosted()
	}
	c.keepHosting()
}

// keepHost leaves a control plane where it is, whatever its Site has come to say, since it cannot move.
func (c *resolver) keepHost() {
	switch {
	case !spec.IsHosted(&c.Revision.Cluster):
		c.Revision.Site.Kamaji = nil
	case c.Running != nil:
		c.Revision.Site.Kamaji = cmp.Or(c.Running.Site.Kamaji, c.Revision.Site.Kamaji).DeepCopy()
	}
}
