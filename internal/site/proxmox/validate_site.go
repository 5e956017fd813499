package proxmox

import (
	"fmt"
	"slices"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const (
	maxNames      = 64
	maxNameLength = 128
	// Proxmox allows no other VM IDs.
	firstVMID, lastVMID = 100, 999_999_999
	// The provider's webhook refuses a smaller MTU, and Proxmox a larger one.
	minMTU, maxMTU = 1280, 65520

	urlCure = "write the address of Proxmox's web page, such as https://pve.example.org:8006"
)

// ValidateSite implements site.Provider.
func (Provider) ValidateSite(r finding.Report, site *v1.SiteSpec) {
	settings, block := site.Proxmox, r.Field("proxmox")
	if _, err := baseURL(settings.URL); err != nil {
		block.Field("url").Error(err.Error(), urlCure)
	}
	if len(settings.Nodes) == 0 {
		block.Field("nodes").Error("a host is required", "list the Proxmox hosts on which machines may run")
	}
	validateNames(block.Field("nodes"), "host", settings.Nodes)
	validateName(block.Field("storage"), "storage", settings.Storage)
	validateNames(block.Field("allowedStorages"), "storage", settings.AllowedStorages)
	validatePlug(block, settings.ProxmoxNetwork)
	if settings.Pool != "" {
		// Pools nest.
		for part := range strings.SplitSeq(settings.Pool, "/") {
			if !validateName(block.Field("pool"), "pool", part) {
				break
			}
		}
	}
	validateNumber(block.Field("maxMemoryPercent"), settings.MaxMemoryPercent, 10, 1000)
	validateVMIDs(block, settings)

	if site.Credentials == "" {
		r.Field("credentials").Error("a Proxmox site needs credentials", `give a name for the Secret that "slipway site login" makes, such as the Site's own`)
	}
	validateNetworks(r, site)
}

func validateNetworks(r finding.Report, site *v1.SiteSpec) {
	if len(site.Networks) == 0 {
		r.Field("networks").Error("a Proxmox site needs a network, since its machines have static addresses",
			"add one, with name, cidr, gateway, dns, endpointAddresses and nodeAddresses")
	}
	for i, network := range site.Networks {
		at := r.Field("networks").Index(i)
		if len(network.EndpointAddresses) == 0 {
			at.Field("endpointAddresses").Error("each cluster needs a virtual IP for its API", "list addresses that nothing else on the network uses")
		}
		if len(network.NodeAddresses) == 0 {
			at.Field("nodeAddresses").Error("machines need static addresses", "list addresses that nothing else uses, outside any DHCP range")
		}
		if network.DHCP {
			at.Field("dhcp").Error("the Proxmox provider gives only static addresses", "leave it out, and list nodeAddresses")
		}
		if network.Proxmox != nil {
			validatePlug(at.Field("proxmox"), *network.Proxmox)
		}
	}
	if slices.ContainsFunc(site.Networks, func(network v1.SiteNetwork) bool { return plugOf(site.Proxmox, network).Bridge == "" }) {
		r.Field("proxmox.bridge").Error("a bridge is required", "name the one that machines are plugged into, such as vmbr0")
	}
}

func validatePlug(r finding.Report, plug v1.ProxmoxNetwork) {
	if plug.Bridge != "" {
		validateName(r.Field("bridge"), "bridge", plug.Bridge)
	}
	validateNumber(r.Field("vlan"), plug.VLAN, 1, 4094)
	validateNumber(r.Field("mtu"), plug.MTU, minMTU, maxMTU)
}

func validateVMIDs(r finding.Report, settings *v1.ProxmoxSite) {
	ids, ok := spec.ParseIDRange(settings.VMIDs)
	switch each := int(*settings.VMIDsPerCluster); {
	case !ok || ids.First < firstVMID || ids.Last > lastVMID:
		r.Field("vmIDs").Error(finding.Quote(settings.VMIDs)+" is not a range of VM IDs", fmt.Sprintf("write FIRST-LAST, within %d-%d", firstVMID, lastVMID))
	case each < 2:
		r.Field("vmIDsPerCluster").Error("a cluster needs an ID for its control plane, and one for that machine's replacement", "give at least 2")
	case each > ids.Size():
		r.Field("vmIDs").Error(fmt.Sprintf("%s has %d IDs, and each cluster takes %d", ids, ids.Size(), each), "widen it, or lower vmIDsPerCluster")
	case ids.Contains(volumeOwner):
		r.Field("vmIDs").Warn(fmt.Sprintf("the storage driver's volumes belong to VM ID %d, and would be destroyed with a machine that got it", volumeOwner), "use a range without it")
	}
}

func validateNumber(r finding.Report, number *int32, least, most int32) {
	if number != nil && (*number < least || *number > most) {
		r.Error(fmt.Sprintf("%d is out of range", *number), fmt.Sprintf("use %d to %d, or leave it out", least, most))
	}
}

func validateNames(r finding.Report, what string, names []string) bool {
	if len(names) > maxNames {
		r.Error(fmt.Sprintf("there are %d entries", len(names)), fmt.Sprintf("use at most %d", maxNames))
		return false
	}
	valid := true
	for i, name := range names {
		if !validateName(r.Index(i), what, name) {
			valid = false
		} else if slices.Contains(names[:i], name) {
			r.Index(i).Error(finding.Quote(name)+" is listed twice", "remove one")
			valid = false
		}
	}
	return valid
}

func validateName(r finding.Report, what, name string) bool {
	switch {
	case name == "":
		r.Error("the name of a "+what+" is required", "give the one that Proxmox shows")
	case !isName(name):
		r.Error(fmt.Sprintf("%s cannot be the name of a %s", finding.Quote(name), what),
			fmt.Sprintf("use at most %d letters, digits, dashes, dots and underscores, starting with a letter or digit", maxNameLength))
	default:
		return true
	}
	return false
}

// isName holds for what can go unquoted into a URL's path, a VM's options and a shell command.
func isName(text string) bool {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return text != "" && len(text) <= maxNameLength && strings.Contains(alphanumeric, text[:1]) && strings.Trim(text, alphanumeric+"-._") == ""
}
