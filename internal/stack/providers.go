// Package stack decides what a Stack means: which components run and how,
// whether a change is allowed, and what to offer when a provider is missing.
// It is pure. Package component fetches and runs them.
package stack

import "slices"

// Core is the component that holds Cluster API's core and kubeadm providers.
const Core = "cluster-api"

// Type is the kind of a provider, in the words of clusterctl and cluster-api-operator.
type Type string

// The types.
const (
	CoreType       Type = "CoreProvider"
	Bootstrap      Type = "BootstrapProvider"
	ControlPlane   Type = "ControlPlaneProvider"
	Infrastructure Type = "InfrastructureProvider"
	IPAM           Type = "IPAMProvider"
	Addon          Type = "AddonProvider"
)

// Types lists them.
var Types = []Type{CoreType, Bootstrap, ControlPlane, Infrastructure, IPAM, Addon}

// Provider is one manager with its manifest, as clusterctl names it.
type Provider struct {
	Name string
	Type Type
	// URL is set for what is no Cluster API provider: clusterctl does not know it, and it has no metadata.
	URL string
}

// installable is what Slipway knows of a component that it installs.
type installable struct {
	providers []Provider
	// needsPods says what keeps it from running as one process.
	needsPods string
}

func one(name string, kind Type) []Provider { return []Provider{{Name: name, Type: kind}} }

var installables = map[string]installable{
	Core:                  {providers: []Provider{{Name: Core, Type: CoreType}, {Name: "kubeadm", Type: Bootstrap}, {Name: "kubeadm", Type: ControlPlane}}},
	"proxmox":             {providers: one("proxmox", Infrastructure)},
	"openstack":           {providers: one("openstack", Infrastructure)},
	"vsphere":             {providers: one("vsphere", Infrastructure)},
	"kubevirt":            {providers: one("kubevirt", Infrastructure)},
	"libvirt":             {providers: one("libvirt", Infrastructure)},
	"metal3":              {providers: one("metal3", Infrastructure), needsPods: "the Bare Metal Operator and Ironic"},
	"sidero":              {providers: one("sidero", Infrastructure), needsPods: "a second manager with network boot services"},
	"kamaji":              {providers: one("kamaji", ControlPlane)},
	"talos-bootstrap":     {providers: one("talos", Bootstrap)},
	"talos-control-plane": {providers: one("talos", ControlPlane)},
	"ipam-in-cluster":     {providers: one("in-cluster", IPAM)},
	"helm":                {providers: one("helm", Addon)},
	"openstack-resource-controller": {providers: []Provider{{
		Name: "orc", Type: Infrastructure, URL: "https://github.com/k-orc/openstack-resource-controller/releases/latest/install.yaml",
	}}},
}

// Providers lists a component's managers. One that the manager only records, such as cilium, has none.
func Providers(component string) []Provider { return installables[component].providers }

// IsInfrastructure reports whether a component talks to a cloud.
func IsInfrastructure(component string) bool {
	return slices.ContainsFunc(Providers(component), func(p Provider) bool { return p.Type == Infrastructure })
}

// ComponentOf returns the component to which a provider belongs, or "".
func ComponentOf(name string, kind Type) string {
	for component, known := range installables {
		if slices.Contains(known.providers, Provider{Name: name, Type: kind}) {
			return component
		}
	}
	return ""
}
