package proxmox

import (
	"strconv"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

// verifyTLS edits image-builder's template, which has no variable for this and would send the token to any server.
const verifyTLS = `sed -i 's/"insecure_skip_tls_verify": true/"insecure_skip_tls_verify": false/' packer/proxmox/packer.json.tmpl && ` +
	`grep -q '"insecure_skip_tls_verify": false' packer/proxmox/packer.json.tmpl`

// Recipe implements site.Recipes. The template is made on the Site's first host.
func (Provider) Recipe(_ finding.Report, at *v1.SiteSpec, credentials site.Credentials, system, name string) site.Recipe {
	settings, plug := at.Proxmox, at.Proxmox.ProxmoxNetwork
	if len(at.Networks) > 0 {
		plug = plugOf(settings, at.Networks[0])
	}
	recipe := site.Recipe{
		Target: "build-proxmox-" + system, Prepare: verifyTLS, Authority: credentials[keyRootCA],
		Variables: map[string]string{
			"artifact_name": name, "node": settings.Nodes[0], "bridge": plug.Bridge, "iso_storage_pool": "local",
			// Unlike qcow2, every kind of storage takes this.
			"storage_pool": settings.Storage, "disk_format": "raw",
		},
		Environment: map[string]string{"PROXMOX_URL": settings.URL + "/api2/json", "PROXMOX_USERNAME": string(credentials[keyTokenID])},
		Secrets:     map[string]string{"PROXMOX_TOKEN": string(credentials[keySecret])},
	}
	for variable, number := range map[string]*int32{"vlan_tag": plug.VLAN, "mtu": plug.MTU} {
		if number != nil {
			recipe.Variables[variable] = strconv.Itoa(int(*number))
		}
	}
	return recipe
}
