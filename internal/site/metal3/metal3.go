// Package metal3 is the site whose machines are BareMetalHosts in the manager's cluster. It renders
// objects for cluster-api-provider-metal3, and changes no host itself.
package metal3

import (
	"k8s.io/client-go/rest"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site/hosts"
	"github.com/slipway-k8s/slipway/internal/site/ippool"
)

// Provider implements site.Provider.
type Provider struct {
	hosts.Site
	// Manager reaches the cluster that the manager runs in. The embedded plane has none.
	Manager *rest.Config
}

// Kind implements site.Provider.
func (Provider) Kind() string { return "metal3" }

// Components implements site.Provider.
func (Provider) Components() []string { return []string{"metal3", ippool.Component} }

// Handles implements site.Provider.
func (Provider) Handles(at *v1.SiteSpec) bool { return at.Metal3 != nil }

// Default implements site.Provider.
func (Provider) Default(at *v1.SiteSpec) { hosts.Default(&at.Metal3.HostUse) }
