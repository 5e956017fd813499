package spec

import (
	"cmp"
	"maps"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
)

const (
	leaveOut   = "leave it out"
	noMachines = "a hosted control plane has no machines"
)

// Restriction is an option that Talos or Kamaji cannot honour.
type Restriction struct {
	Field string
	// Talos and Kamaji each give the reason, or are empty where the option works.
	Talos, Kamaji string
	isGiven       func(*v1.ManagedClusterSpec) bool
}

// Restrictions lists them. The docs' table is made from it.
func Restrictions() []Restriction {
	type cluster = *v1.ManagedClusterSpec
	const podLog = "a hosted API server writes its audit log to its pod's own"
	audit := func(c cluster) *v1.Audit { return cmp.Or(c.APIServer.Audit, &v1.Audit{}) }
	return []Restriction{
		{"controlPlane.size", "", noMachines, func(c cluster) bool { return c.ControlPlane.Size != v1.MachineSize{} }},
		{"images", "a Talos image is declared by a NodeImage", "", func(c cluster) bool { return len(c.Images) > 0 }},
		{"sshKeys", "Talos has no SSH", "", func(c cluster) bool { return len(SSHKeys(c)) > 0 }},
		{"apiServer.tlsCipherSuites", "Talos only adds to its own list, which is Slipway's default", "", func(c cluster) bool { return len(c.APIServer.TLSCipherSuites) > 0 }},
		{"kubelet.tlsCipherSuites", "Talos's kubelet speaks only TLS 1.3", "", func(c cluster) bool { return len(c.Kubelet.TLSCipherSuites) > 0 }},
		{"apiServer.audit.maxSize", "", podLog, func(c cluster) bool { return audit(c).MaxSize != "" }},
		{"apiServer.audit.maxBackups", "", podLog, func(c cluster) bool { return audit(c).MaxBackups != nil }},
		{"apiServer.audit.maxAgeDays", "", podLog, func(c cluster) bool { return audit(c).MaxAgeDays != nil }},
		{"healing.renewCertificates", "Talos renews its certificates in place", "Kamaji renews its certificates in place", func(c cluster) bool { return c.Healing.RenewCertificates != nil }},
	}
}

// OwnFlags lists, by a cluster's block, the flags that Talos or Kamaji sets, and would refuse or drop.
func OwnFlags(cluster *v1.ManagedClusterSpec) map[string][]string {
	ofBoth := []string{
		"client-ca-file", "etcd-cafile", "etcd-certfile", "etcd-keyfile", "etcd-servers", "kubelet-client-certificate", "kubelet-client-key",
		"proxy-client-cert-file", "proxy-client-key-file", "requestheader-client-ca-file", "service-account-key-file",
		"service-account-signing-key-file", "tls-cert-file", "tls-private-key-file",
	}
	switch {
	case IsTalos(cluster):
		return map[string][]string{
			"apiServer": append(ofBoth, "authorization-config", "encryption-provider-config", "tls-cipher-suites"),
			"controllerManager": {
				"authentication-kubeconfig", "authorization-kubeconfig", "cluster-signing-cert-file", "cluster-signing-key-file", "root-ca-file", "service-account-private-key-file",
			},
			"scheduler": {"authentication-kubeconfig", "authorization-kubeconfig", "config", "kubeconfig"},
			"kubelet":   {"bootstrap-kubeconfig", "cert-dir", "config", "container-runtime", "container-runtime-endpoint", "kubeconfig"},
		}
	case IsHosted(cluster):
		return map[string][]string{"apiServer": append(ofBoth, "advertise-address", "egress-selector-config-file", "enable-admission-plugins",
			"etcd-compaction-interval", "etcd-prefix", "kubelet-preferred-address-types", "requestheader-allowed-names", "secure-port")}
	}
	return nil
}

// validateCombination refuses each option that a whole cluster's bootstrap or control plane cannot honour.
func validateCombination(r finding.Report, cluster *v1.ManagedClusterSpec) {
	isTalos, isHosted := IsTalos(cluster), IsHosted(cluster)
	if isTalos && isHosted {
		r.Field("controlPlane.type").Error("Talos workers get their certificates from Talos on the control plane, which Kamaji does not run", "use bootstrap: kubeadm, or a control plane of machines")
		return
	}
	for _, option := range Restrictions() {
		if isTalos && option.Talos != "" && option.isGiven(cluster) {
			r.Field(option.Field).Error(option.Talos, leaveOut)
		} else if isHosted && option.Kamaji != "" && option.isGiven(cluster) {
			r.Field(option.Field).Error(option.Kamaji, leaveOut)
		}
	}
	refuseOwnFlags(r, cluster)
	if isTalos {
		validateTalosFiles(r.Field("files"), cluster.Files)
	} else if cluster.Talos != (v1.Talos{}) {
		r.Field("talos").Error("the cluster's machines do not run Talos", "leave it out, or set bootstrap: talos")
	}
	if isHosted {
		validateHosted(r, cluster)
		for i, file := range cluster.Files {
			if j := slices.Index(file.Groups, names.ControlPlane); j >= 0 {
				r.Field("files").Index(i).Field("groups").Index(j).Error(noMachines, leaveOut)
			}
		}
	}
}

func refuseOwnFlags(r finding.Report, cluster *v1.ManagedClusterSpec) {
	given := map[string]v1.Component{
		"apiServer": cluster.APIServer.Component, "controllerManager": cluster.ControllerManager, "scheduler": cluster.Scheduler, "kubelet": cluster.Kubelet.Component,
	}
	own, owner := OwnFlags(cluster), "Kamaji"
	if IsTalos(cluster) {
		owner = "Talos"
	}
	for _, block := range slices.Sorted(maps.Keys(own)) {
		for _, flag := range own[block] {
			if _, isGiven := given[block].ExtraArgs[flag]; isGiven {
				r.Field(block+".extraArgs").Field(flag).Error(owner+" sets this flag", leaveOut)
			}
		}
	}
}
