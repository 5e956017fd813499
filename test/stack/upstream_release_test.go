//go:build upstream || e2e

package stack

import "github.com/slipway-k8s/slipway/test/releases"

// publishClusterAPIOf builds a Cluster API's managers and manifests, given the folder of its core.
func (m manager) publishClusterAPIOf(module releases.Module, core string) {
	m.Helper()
	for _, part := range []struct{ dir, label, file, image string }{
		{core, "cluster-api", "core-components.yaml", "cluster-api-controller"},
		{"/bootstrap/kubeadm", "bootstrap-kubeadm", "bootstrap-components.yaml", "kubeadm-bootstrap-controller"},
		{"/controlplane/kubeadm", "control-plane-kubeadm", "control-plane-components.yaml", "kubeadm-control-plane-controller"},
	} {
		// The manifests in the module name this tag; a release's name its version.
		m.shop.Push(m.T, "upstream/"+part.image+":main", module.Build(m.T, part.dir, part.image))
		m.shop.Publish(m.T, part.label, module.Version, "v1beta2", part.file, module.Manifest(m.T, part.dir))
	}
}
