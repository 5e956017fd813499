package versions

import (
	"fmt"

	"github.com/slipway-k8s/slipway/internal/finding"
)

// Installed is an entry in clusterctl's inventory.
type Installed struct{ Type, Name, Version string }

var rolesOfTypes = map[string]string{
	"CoreProvider": roleCore, "InfrastructureProvider": "infrastructure", "BootstrapProvider": "bootstrap",
	"ControlPlaneProvider": "control-plane", "IPAMProvider": "ipam", "AddonProvider": "addon-provider",
}

// PinsOfInventory gives clusterctl's providers the catalogue's names, and reports those that it cannot.
func (c *Catalogue) PinsOfInventory(r finding.Report, providers []Installed) Pins {
	pins, first := Pins{}, map[string]Installed{}
	for _, provider := range providers {
		name := c.componentOf(provider)
		earlier, twice := first[name]
		switch {
		case name == "":
			r.Warn(fmt.Sprintf("not checked: the %s %s, which the catalogue does not have", provider.Type, finding.Quote(provider.Name)),
				"describe it in catalogue.yaml")
		case !twice:
			pins[name], first[name] = provider.Version, provider
		case !SameRelease(earlier.Version, provider.Version):
			r.Error(fmt.Sprintf("%s has one version, but its %s is at %s and its %s at %s", name, earlier.Type, earlier.Version, provider.Type, provider.Version),
				"upgrade them to the same release")
		}
	}
	return pins
}

// componentOf goes by role too, since clusterctl's names are unique only within a type.
func (c *Catalogue) componentOf(provider Installed) string {
	role, known := rolesOfTypes[provider.Type]
	if !known {
		return ""
	}
	if provider.Name == "kubeadm" && (role == "bootstrap" || role == "control-plane") {
		return clusterAPIName
	}
	for _, name := range []string{provider.Name, provider.Name + "-" + role, role + "-" + provider.Name} {
		if c.Role(name) == role {
			return name
		}
	}
	return ""
}
