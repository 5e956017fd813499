package proxmox

import (
	"context"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

// ValidateCluster implements site.Provider. It refuses every cluster, so none is ever rendered.
func (Provider) ValidateCluster(r finding.Report, _ *v1.SiteSpec, _ *v1.ManagedClusterSpec) {
	r.Field("site").Error("this Slipway cannot make clusters on Proxmox", "use a local site")
}

// CheckSite implements site.Provider.
func (Provider) CheckSite(_ context.Context, r finding.Report, _ *v1.SiteSpec) {
	r.Warn("the site is not checked: this Slipway does not call Proxmox", "compare the settings with Proxmox yourself")
}

// CheckImage implements site.Provider.
func (Provider) CheckImage(_ context.Context, r finding.Report, _ *v1.SiteSpec, _ v1.NodeImageSpec) {
	r.Warn("the image is not checked: this Slipway does not call Proxmox", "look for the template in Proxmox yourself")
}

// Render implements site.Provider.
func (Provider) Render(*v1.ClusterRevisionSpec) site.Infrastructure { return site.Infrastructure{} }

// IsDeadEnd implements site.Provider.
func (Provider) IsDeadEnd(string) bool { return false }

// BootLog implements site.Provider.
func (Provider) BootLog(context.Context, *v1.ClusterRevisionSpec, string) []string { return nil }
