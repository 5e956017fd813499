package sitetest

import (
	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// Schematic is that of a Lab's Talos images.
const Schematic = "ce4c980550dd2ab1b17bbf2b08801c7eb59418eafe8f279833297925d67c7515"

// TalosImage returns the image of a release of Talos at the Lab's Site.
func (l *Lab) TalosImage(release string) *v1.NodeImage {
	image := &v1.NodeImage{Spec: v1.NodeImageSpec{
		Site: l.Site.Name, Ref: "talos-v" + release, OS: v1.BootstrapTalos, Talos: v1.TalosImage{Version: release, Schematic: Schematic},
	}}
	image.Name = image.Spec.Ref
	return image
}

// WithTalos has the cluster boot a release of Talos, in place of the Lab's image.
func (l *Lab) WithTalos(release string) *Lab {
	l.Image = l.TalosImage(release)
	if settings := l.Site.Spec.OpenStack; settings != nil {
		settings.Network = "routed"
	}
	return l.Apply(Edit{Cluster: `{bootstrap: talos, version: "1.32"}`})
}

// WithKamaji has the cluster default/hosting run the control plane.
func (l *Lab) WithKamaji() *Lab {
	return l.Apply(Edit{Site: "{kamaji: {host: default/hosting}}", Cluster: "{controlPlane: {type: kamaji, replicas: 2}}"})
}
