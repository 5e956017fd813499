package site

import (
	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// HostedProvider is a Provider that Kamaji's control-plane provider knows, and whose
// Render follows spec.IsHosted. Such a cluster has no control-plane machine, and
// spec.Groups leaves that group out. On one of the Site's networks, its endpoint is the
// reserved address and port 6443. Elsewhere Kamaji writes it into the infrastructure cluster.
type HostedProvider interface {
	// ValidateHosted refuses what the site cannot do for such a cluster, whose revision
	// has its network. The report is about the cluster's spec.
	ValidateHosted(r finding.Report, revision *v1.ClusterRevisionSpec)
}
