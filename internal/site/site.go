// Package site is the boundary between Slipway and a place where machines run.
// Each kind of site is one package below this one. Nothing outside that
// package knows the kind's name or its fields.
package site

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// StaleCure ends the cure for a choice that a cluster's record of its Site does not allow.
const StaleCure = `; a running cluster sees a changed Site after "slipway upgrade --refresh"`

// LeastWithoutSurge is the smallest control plane that can give up a machine before it has the next.
const LeastWithoutSurge = 3

// Provider is one kind of site. Apart from Handles and Default, its methods
// are given defaulted specs. None does I/O: that is the job of a Connection.
type Provider interface {
	// Kind is the name of the provider's block in a Site.
	Kind() string
	// Components lists the upstream providers that the kind needs, by their names in the catalogue.
	Components() []string
	// Handles reports whether a Site has that block.
	Handles(site *v1.SiteSpec) bool
	// Default fills in the block's defaults.
	Default(site *v1.SiteSpec)

	// Refresh returns the settings that a running cluster, made with the recorded
	// ones, can take from a Site as it now is.
	Refresh(recorded, current *v1.SiteSpec) v1.SiteSpec

	// ValidateSite checks the block. The report is about the Site's spec.
	ValidateSite(r finding.Report, site *v1.SiteSpec)
	// ValidateCluster checks that a valid site can honour a cluster, which may
	// have other mistakes. The report is about the cluster's spec.
	ValidateCluster(r finding.Report, site *v1.SiteSpec, cluster *v1.ManagedClusterSpec)

	// MachineIDs returns the numbers from which each cluster takes its own for
	// its machines, and how many it takes. That is 0 where machines have none.
	MachineIDs(site *v1.SiteSpec) (pool spec.IDRange, each int)

	// Credentials takes the data of the Secret that a Site names, and returns
	// what a cluster's own copy holds. It refuses a Secret that was made for
	// another server, since anyone who may plan can submit a Site.
	Credentials(site *v1.SiteSpec, secret Credentials) (Credentials, error)
	// Connect returns a connection for one round of questions.
	Connect(login Login) Connection

	// Render returns the provider's part of a cluster. The same revision must
	// give the same result for ever, or machines are replaced.
	Render(revision *v1.ClusterRevisionSpec) Infrastructure

	// Addons returns what ties a valid cluster to its cloud. That is nil for a site
	// whose machines come with a network, and whose clusters get no add-on unasked.
	Addons(revision *v1.ClusterRevisionSpec) *Addons

	// IsDeadEnd reports whether the provider, in giving this reason and message for a
	// machine or cluster that is not ready, waits for a person and not for time to pass.
	IsDeadEnd(reason, message string) bool
}

// Infrastructure is a provider's part of a rendered cluster.
type Infrastructure struct {
	// Cluster is the infrastructure cluster.
	Cluster Object
	// ManagedBy, if set, names who fills that in, and keeps its provider away from it.
	ManagedBy string
	// Endpoint is for a provider that takes the API's address from the Cluster, and has no field for it.
	Endpoint clusterv1.APIEndpoint
	// More holds other objects that the cluster's machines refer to, by their names.
	More []NamedObject
	// Trust, if set, is a setting that follows the cluster's credentials, and not its revision.
	Trust *Trust
	// ZoneOf, if set, returns a group's zone at a site whose zones are no failure domains of its provider.
	ZoneOf func(group string) string
	// MachineTemplateKind is the kind of the provider's machine templates.
	MachineTemplateKind schema.GroupVersionKind
	// MachineSpec returns the spec.template.spec of a group's machine template.
	MachineSpec func(group string, size v1.MachineSize) any
	// KeepControlPlane says that the cluster would not survive a new control-plane machine, so none comes for new certificates.
	KeepControlPlane bool
	// NoSurge has each machine go before its successor comes, where Cluster API allows that.
	NoSurge bool
	// ProxiedNetwork, if the API is reached through an agent, is the path of its network's ID in the infrastructure cluster.
	ProxiedNetwork []string

	// Registration is how kubeadm registers every node.
	Registration bootstrapv1.NodeRegistrationOptions
	// ControlPlaneFiles and ControlPlaneCommands prepare a control-plane machine for kubeadm.
	ControlPlaneFiles    []bootstrapv1.File
	ControlPlaneCommands []string
	// Images are the container images that those files name. The renderer points them at the mirror, if there is one.
	Images []string
	// ControlPlaneFinalCommands run there after kubeadm.
	ControlPlaneFinalCommands []string
	// Commands run first on every machine.
	Commands []string
	// Prepare, if set, returns more files, and the commands that follow those, for one group's machines.
	Prepare func(group string) ([]bootstrapv1.File, []string)
	// Ignition, if set, is a Container Linux Config, and makes the bootstrap data Ignition's and not cloud-init's.
	Ignition string
}

// Kinds lists those of the cluster's own objects, which may come from several providers.
func (i Infrastructure) Kinds() []schema.GroupVersionKind {
	kinds := []schema.GroupVersionKind{i.Cluster.Kind}
	for _, object := range i.More {
		kinds = append(kinds, object.Kind)
	}
	return kinds
}

// Object is a provider's object, less the metadata that the renderer gives it.
type Object struct {
	Kind schema.GroupVersionKind
	// Spec is nil for a kind that has none.
	Spec any
}

// NamedObject is an Object that is not named after its cluster.
type NamedObject struct {
	Object
	Name string
	// NamesCluster has the renderer fill in spec.clusterName.
	NamesCluster bool
}

// Trust is for a provider that reads whom to trust from its objects, and not from its Secret.
type Trust struct {
	// Key is that of the credentials, and also the field in the infrastructure
	// cluster's spec. While the credentials have none, the rendered value holds.
	Key string
	// Copies is the kind of the provider's own objects that have the field too.
	Copies schema.GroupVersionKind
}

// Providers holds the kinds of site that a build of Slipway has.
type Providers []Provider

// Kinds lists the providers' names.
func (p Providers) Kinds() []string {
	kinds := make([]string, len(p))
	for i, provider := range p {
		kinds[i] = provider.Kind()
	}
	return kinds
}

// For returns a Site's provider and a defaulted copy of its spec. The provider
// is nil unless the Site has exactly one provider's block.
func (p Providers) For(site *v1.SiteSpec) (Provider, *v1.SiteSpec) {
	var found []Provider
	for _, provider := range p {
		if provider.Handles(site) {
			found = append(found, provider)
		}
	}
	if len(found) != 1 {
		return nil, nil
	}
	defaulted := site.DeepCopy()
	found[0].Default(defaulted)
	return found[0], defaulted
}

// IsDeadEnd reports whether any provider takes a reason for one.
func (p Providers) IsDeadEnd(reason, message string) bool {
	return slices.ContainsFunc(p, func(provider Provider) bool { return provider.IsDeadEnd(reason, message) })
}

// Variables returns, by component, what some Sites ask of the Stack. It is nil if they ask nothing.
func (p Providers) Variables(sites ...*v1.Site) (variables map[string]map[string]string) {
	for _, at := range sites {
		provider, settings := p.For(&at.Spec)
		if configurer, ok := provider.(Configurer); ok {
			if variables == nil {
				variables = map[string]map[string]string{}
			}
			maps.Copy(variables, configurer.Variables(settings))
		}
	}
	return variables
}

// Named returns the provider of a kind, or nil.
func (p Providers) Named(kind string) Provider {
	for _, provider := range p {
		if provider.Kind() == kind {
			return provider
		}
	}
	return nil
}
