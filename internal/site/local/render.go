package local

import (
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"

	localv1 "github.com/slipway-k8s/slipway/api/local/v1alpha1"
	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const (
	// hostName is filled in by cloud-init on the machine.
	hostName = "{{ ds.meta_data.local_hostname }}"

	// kube-proxy would otherwise resize the host's connection table. Cluster API
	// has no field for its settings, so they are added to kubeadm's init file,
	// which only the first machine has.
	kubeProxyPath   = "/etc/slipway/kube-proxy.yaml"
	kubeProxyConfig = `---
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
conntrack:
  maxPerCore: 0
`
	addKubeProxyConfig = "[ ! -f /run/kubeadm/kubeadm.yaml ] || cat " + kubeProxyPath + " >> /run/kubeadm/kubeadm.yaml"
)

// Render implements site.Provider.
func (Provider) Render(revision *v1.ClusterRevisionSpec) site.Infrastructure {
	settings := revision.Site.Local
	return site.Infrastructure{
		Cluster: site.Object{
			Kind: localv1.GroupVersion.WithKind("LocalCluster"),
			Spec: localv1.LocalClusterSpec{ID: revision.ID, Directory: settings.Directory, CIDR: settings.CIDR, Egress: settings.Egress},
		},
		MachineTemplateKind: localv1.GroupVersion.WithKind("LocalMachineTemplate"),
		MachineSpec: func(_ string, size v1.MachineSize) any {
			memory, _ := spec.ParseSize(size.Memory)
			return localv1.LocalMachineSpec{Image: revision.Image.Ref, CPU: *size.CPU, Memory: memory}
		},
		Registration: bootstrapv1.NodeRegistrationOptions{
			Name:             hostName,
			ImagePullPolicy:  "IfNotPresent",
			KubeletExtraArgs: []bootstrapv1.Arg{{Name: "provider-id", Value: new("slipway:///" + hostName)}},
			// This check wants the host's /boot, which a machine cannot see.
			// CheckSite has already looked at the kernel.
			IgnorePreflightErrors: []string{"SystemVerification"},
		},
		ControlPlaneFiles:    []bootstrapv1.File{{Path: kubeProxyPath, Permissions: "0644", Content: kubeProxyConfig}},
		ControlPlaneCommands: []string{addKubeProxyConfig},
	}
}

// Addons implements site.Provider.
func (Provider) Addons(*v1.ClusterRevisionSpec) *site.Addons { return nil }
