// Package apiproxy lets the manager reach API servers that have only an address on a tenant's network.
//
// The manager lists their routes in a ConfigMap. Each agent says in a Lease which of them it
// can serve, and the manager points each cluster's kubeconfig at one that does.
package apiproxy

import (
	"net/netip"
	"time"

	"github.com/google/uuid"
)

const (
	// Namespace holds the routes and the agents' Leases, and is all that an agent has rights in.
	Namespace = "slipway-api-proxy"

	routesName = "routes"
	// annotationAddress is where an agent listens, and annotationServes lists its clusters' IDs.
	annotationAddress = "slipway.dev/address"
	annotationServes  = "slipway.dev/serves"

	renewEvery = 2 * time.Second
	// staleAfter is how long a Lease counts without being renewed.
	staleAfter = 15 * time.Second
)

// Route leads to one cluster's API.
type Route struct {
	// Cluster is its ID.
	Cluster string `json:"cluster"`
	// Network is the ID of the one that the address is on.
	Network string         `json:"network"`
	Address netip.AddrPort `json:"address"`
}

// isValid insists on a whole ID, since any end of a name would match some namespace.
func (r Route) isValid() bool {
	return r.Cluster != "" && len(r.Network) == len(uuid.Nil.String()) && uuid.Validate(r.Network) == nil && r.Address.IsValid()
}
