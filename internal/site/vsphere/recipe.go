package vsphere

import (
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

// Recipe implements site.Recipes.
func (Provider) Recipe(r finding.Report, at *v1.SiteSpec, credentials site.Credentials, system, name string) site.Recipe {
	settings, network := at.VSphere, at.VSphere.Network
	if len(at.Networks) > 0 {
		network = portGroupOf(settings, at.Networks[0])
	}
	if len(credentials[KeyCA]) == 0 && len(credentials[KeyThumbprint]) > 0 {
		r.Warn("Packer cannot trust a thumbprint, so this fails unless a public authority signed vCenter's certificate", `run "slipway site login" again with --ca-file`)
	}
	// Packer takes each of these from its own folder of the datacenter.
	below := func(k kind, reference string) string {
		return strings.TrimPrefix(strings.TrimPrefix(k.spell(settings, reference), k.root(settings)), "/")
	}
	recipe := site.Recipe{
		Target: "build-node-ova-vsphere-" + system, Authority: credentials[KeyCA],
		Variables: map[string]string{
			"build_version": name, "convert_to_template": "true", "vcenter_server": settings.Server, "datacenter": datacenterPath(settings),
			"datastore": settings.Datastore, "folder": below(folderKind, settings.Folder), "network": network,
		},
		FromEnvironment: map[string]string{"username": "VSPHERE_USERNAME", "password": "VSPHERE_PASSWORD"},
		Environment:     map[string]string{"VSPHERE_USERNAME": string(credentials[KeyUsername])},
		Secrets:         map[string]string{"VSPHERE_PASSWORD": string(credentials[KeyPassword])},
	}
	if cluster, pool, isPath := strings.Cut(below(poolKind, settings.ResourcePool)+"/", "/Resources/"); isPath {
		recipe.Variables["cluster"], recipe.Variables["resource_pool"] = cluster, strings.TrimSuffix(pool, "/")
	} else {
		recipe.Variables["resource_pool"], recipe.Required = settings.ResourcePool, map[string]string{"cluster": "the compute cluster that has the Site's resource pool"}
	}
	return recipe
}
