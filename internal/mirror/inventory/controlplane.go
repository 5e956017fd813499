package inventory

import (
	"fmt"

	"github.com/slipway-k8s/slipway/internal/addon"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/plan"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// stops lists every image that a group has on its way, and at its end.
func (l *list) stops() []plan.Hop {
	stops := l.hops()
	for _, group := range spec.Parts(&l.Revision.Cluster) {
		stops = append(stops, plan.Hop{Group: group, Image: l.Revision.ImageOf(group)})
	}
	return stops
}

// talos takes the place of kubeadm's list.
func (l *list) talos() {
	for _, stop := range l.stops() {
		image := stop.Image.Spec
		if l.image("spec.version", "talos", "ghcr.io/siderolabs/kubelet:v"+image.Version); stop.Group == names.ControlPlane {
			for _, reference := range controlPlaneImages(image.Version) {
				l.image("spec.version", "talos", reference)
			}
		}
		if site.TalosOf(l.Provider, l.Revision).InstallDisk != "" {
			l.image("spec.version", "talos", render.TalosInstaller(image.Talos))
		}
	}
	l.report.Field("spec.bootstrap").Warn("etcd, CoreDNS and pause are not listed, since each release of Talos chooses its own",
		`see what "talosctl image k8s-bundle" of that release prints, and `+alsoCure)
}

// konnectivity has a release for each minor of Kubernetes.
func (l *list) konnectivity() {
	for _, stop := range l.stops() {
		for _, part := range []string{"server", "agent"} {
			if stop.Group == names.ControlPlane {
				l.image("spec.controlPlane.type", "kamaji", fmt.Sprintf("%s/proxy-%s:v0.%d.0", render.KonnectivityImages, part, addon.MinorOf(stop.Image.Spec.Version)))
			}
		}
	}
	l.report.Field("spec.controlPlane.type").Warn("CoreDNS is listed as the cluster's kubeadm has it, and Kamaji takes that of its own", "if the two differ, "+alsoCure)
}

func controlPlaneImages(patch string) (images []string) {
	for _, part := range []string{"apiserver", "controller-manager", "scheduler", "proxy"} {
		images = append(images, kubernetesRegistry+"/kube-"+part+":v"+patch)
	}
	return images
}
