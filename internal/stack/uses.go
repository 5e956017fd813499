package stack

import (
	"maps"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/versions"
)

var (
	talosProviders = []string{"talos-bootstrap", "talos-control-plane"}
	kamajiProvider = []string{"kamaji"}
	// perCluster are chosen for each cluster, whatever a Stack records of them.
	perCluster = []string{"talos", "kamaji-operator"}
)

// Uses lists the providers that a cluster needs beside Cluster API and its site's.
func Uses(cluster *v1.ManagedClusterSpec) []string {
	switch {
	case cluster.Bootstrap == v1.BootstrapTalos:
		return slices.Clone(talosProviders)
	case cluster.ControlPlane.Type == v1.ControlPlaneKamaji:
		return slices.Clone(kamajiProvider)
	}
	return nil
}

// Binding keeps the pins whose limits hold for a cluster that uses some of those.
func Binding(pins versions.Pins, uses []string) versions.Pins {
	binding := versions.Pins{}
	maps.Copy(binding, pins)
	for _, name := range slices.Concat(talosProviders, kamajiProvider, perCluster) {
		if !slices.Contains(uses, name) {
			delete(binding, name)
		}
	}
	return binding
}
