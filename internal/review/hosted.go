package review

import (
	"fmt"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/addon"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Guests lists, as NAMESPACE/NAME, the clusters whose control planes a cluster hosts.
func Guests(host *v1.ClusterRevision, revisions []v1.ClusterRevision) (guests []string) {
	for _, revision := range revisions {
		named, isNamed := spec.HostOf(&revision.Spec.Site)
		if spec.IsHosted(&revision.Spec.Cluster) && (named.Namespace == host.Namespace && named.Name == host.Name || !isNamed && host.HostsManager) {
			guests = append(guests, revision.Namespace+"/"+revision.Name)
		}
	}
	return guests
}

// keepHosting refuses an edit that would take Kamaji from under other clusters.
func (c *resolver) keepHosting() {
	if guests := c.options.Held.Guests[spec.Ref(c.Object)]; guests != nil && !c.Revision.Cluster.Addons.Kamaji.IsOn() {
		c.report.Field("spec.addons.kamaji").Error("the cluster hosts the control planes of "+finding.Choices(guests), "keep it enabled, or first delete those")
	}
}

// checkHosted is given a revision that is otherwise whole.
func (c *resolver) checkHosted() {
	r, cluster := c.report.Field("spec"), &c.Revision.Cluster
	provider, _ := site.As[site.HostedProvider](c.Provider)
	provider.ValidateHosted(r, c.Revision)
	if len(c.Revision.Site.Networks) > 0 && cluster.Network.EndpointName != "" {
		r.Field("network.endpointName").Error("Kamaji gives nodes and kubeconfigs only the endpoint's address", "move the name to apiServer.certSANs")
	}
	if oidc := cluster.APIServer.OIDC; oidc != nil && oidc.CABundle == "" && c.Revision.Site.CABundle != "" {
		r.Field("apiServer.oidc").Warn("a hosted API server does not trust the Site's caBundle", "give oidc.caBundle, unless a public authority has signed the issuer's certificate")
	}
	if slices.Contains(c.request.ReplaceGroups, names.ControlPlane) {
		r.Field("controlPlane").Error("a hosted control plane has no machines to replace", "delete its pods in the hosting cluster, and they are made anew")
	}
	if c.Running == nil {
		c.Revision.HostedVersion = c.Revision.Image.Version
		c.checkHost(r.Field("controlPlane.type"))
	}
}

// checkHost asks whether a new cluster's control plane has somewhere to run.
func (c *resolver) checkHost(r finding.Report) {
	manager, siteName := c.options.Held.Stack, finding.Quote(c.Revision.Cluster.Site)
	ref, named := spec.HostOf(&c.Revision.Site)
	name, host := ref.Namespace+"/"+ref.Name, c.options.Held.Hosts[ref]
	switch {
	case ref == spec.Ref(c.Object):
		r.Error("this is the cluster that site "+siteName+" has for hosting, and it cannot host itself", "give it a control plane of machines")
	case c.options.Held.Hosts == nil:
		// Offline, nothing is known of the manager or its clusters.
	case !named && !manager.Pods:
		r.Error("the embedded plane runs no pods, and site "+siteName+" names no cluster to host control planes", "make one with addons.kamaji, and name it in the Site's kamaji.host")
	case !named && len(c.Revision.Site.Networks) > 0:
		r.Warn("whether the manager's cluster can announce an address of the Site's network is not checked", "see that Cilium, MetalLB or kube-vip there serves its endpointAddresses")
	case !named:
	case host == nil:
		c.missing(r).Error(fmt.Sprintf("site %s has its control planes hosted by %s, which has not started", siteName, name), "apply that cluster first")
	case !host.Cluster.Addons.Kamaji.IsOn():
		c.missing(r).Error("the hosting cluster "+name+" has no Kamaji", "give it addons: {kamaji: {enabled: true}}")
	default:
		if why := whyNoEndpoint(host, c.Revision, c.options.Providers); why != "" {
			r.Error("the hosting cluster "+name+" cannot give the API an address: "+why, "have the Site name another as kamaji.host")
		}
	}
}

func whyNoEndpoint(host, guest *v1.ClusterRevisionSpec, providers site.Providers) string {
	if networks := guest.Site.Networks; len(networks) > 0 {
		switch {
		case !spec.AnnouncesServices(host):
			return "it does not announce Services with Cilium on one of a Site's networks"
		case host.Site.Networks[0].CIDR != networks[0].CIDR:
			return fmt.Sprintf("it is on %s, and the address is from %s", host.Site.Networks[0].CIDR, networks[0].CIDR)
		}
		return ""
	}
	if provider, _ := providers.For(&host.Site); provider != nil && !spec.AnnouncesServices(host) {
		if cloud := provider.Addons(host); cloud == nil || !cloud.Balancers {
			return "its Services of type LoadBalancer get none"
		}
	}
	return ""
}

// operatorOfHost returns the release of Kamaji that would run the cluster's control plane, or "" if that is not known.
func (c *resolver) operatorOfHost() string {
	ref, _ := spec.HostOf(&c.Revision.Site)
	host := c.options.Held.Hosts[ref]
	if host == nil || !spec.IsHosted(&c.Revision.Cluster) || host.Cluster.Addons.Kamaji.IsUnmanaged() {
		return ""
	}
	pin, _ := addon.PinOf(host, addon.KamajiOperator, addon.MinorOf(host.Image.Version))
	return pin.Version
}

// hostedVersions returns the Kubernetes that a running cluster's hosted control plane is known to have reached, and the one that it was last told to.
func (c *resolver) hostedVersions() (reached, told spec.Version, ok bool) {
	if c.Running == nil {
		return reached, told, false
	}
	reached, ok = spec.ParseVersion(c.Running.HostedVersion)
	if steps := c.Running.Steps(); len(steps) > 0 && steps[0].Group == names.ControlPlane {
		return reached, versionOf(c.Running.ImageAt(steps[0])), ok
	}
	return reached, reached, ok
}
