package openstack

import (
	"slices"
	"strconv"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

// Recipe implements site.Recipes. Packer boots a stock image, and stores what it has made of it.
func (Provider) Recipe(r finding.Report, at *v1.SiteSpec, credentials site.Credentials, system, name string) site.Recipe {
	c, err := cloudOf(credentials)
	if err != nil {
		r.Error("the Site's credentials cannot be read: "+err.Error(), `run "slipway site login" again`)
	}
	settings, a := at.OpenStack, c.Auth
	recipe := site.Recipe{
		Target: "build-openstack-" + system, Authority: credentials[keyAuthority],
		Variables: map[string]string{
			"image_name": name, "floating_ip_network": settings.ExternalNetwork, "use_floating_ip": strconv.FormatBool(settings.ExternalNetwork != ""), "volume_type": "",
		},
		Required: map[string]string{"source_image": "the ID of a stock cloud image of " + system, "networks": "the ID of a network for the build's server", "flavor": "a flavor for it"},
		Environment: map[string]string{
			"OS_AUTH_URL": a.URL, "OS_REGION_NAME": c.Region, "OS_USER_ID": a.UserID, "OS_USERNAME": a.UserName,
			"OS_USER_DOMAIN_ID": a.UserDomainID, "OS_USER_DOMAIN_NAME": a.UserDomainName, "OS_PROJECT_ID": a.ProjectID, "OS_PROJECT_NAME": a.ProjectName,
			"OS_PROJECT_DOMAIN_ID": a.ProjectDomainID, "OS_PROJECT_DOMAIN_NAME": a.ProjectDomainName,
			"OS_APPLICATION_CREDENTIAL_ID": a.CredentialID, "OS_APPLICATION_CREDENTIAL_NAME": a.CredentialName,
		},
		Secrets: map[string]string{"OS_PASSWORD": a.Password, "OS_APPLICATION_CREDENTIAL_SECRET": a.CredentialSecret},
	}
	if isID(settings.Network) {
		recipe.Variables["networks"] = settings.Network
	}
	if i := slices.IndexFunc(settings.Flavors, func(flavor v1.Flavor) bool { return flavor.CPU >= 2 }); i >= 0 {
		recipe.Variables["flavor"] = settings.Flavors[i].Name
	}
	if settings.BootVolume != nil {
		recipe.Variables["volume_type"] = settings.BootVolume.Type
	}
	if len(settings.SecurityGroups) > 0 {
		recipe.Variables["security_groups"] = strings.Join(settings.SecurityGroups, ",")
	}
	if system == "flatcar" {
		recipe.Variables["ssh_username"] = "core"
	}
	return recipe
}
