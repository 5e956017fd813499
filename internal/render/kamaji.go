package render

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/egress"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const (
	// KonnectivityImages is the folder of proxy-server and proxy-agent.
	KonnectivityImages = kubernetesRegistry + "/kas-network-proxy"

	hostedFolder = "/etc/slipway"
)

// The parts of the Kamaji provider's API that Slipway sets.

type kamajiSpec struct {
	Replicas          *int32          `json:"replicas"`
	Version           string          `json:"version"`
	DataStore         string          `json:"dataStoreName"`
	Registry          string          `json:"registry"`
	Admission         []string        `json:"admissionControllers"`
	APIServer         kamajiComponent `json:"apiServer"`
	ControllerManager kamajiComponent `json:"controllerManager"`
	Scheduler         kamajiComponent `json:"scheduler"`
	Kubelet           struct {
		AddressTypes []corev1.NodeAddressType `json:"preferredAddressTypes"`
		Patches      []operation              `json:"configurationJSONPatches"`
	} `json:"kubelet"`
	Network struct {
		ServiceType corev1.ServiceType `json:"serviceType"`
		Address     string             `json:"serviceAddress,omitempty"`
		Labels      map[string]string  `json:"serviceLabels,omitempty"`
		Annotations map[string]string  `json:"serviceAnnotations,omitempty"`
		CertSANs    []string           `json:"certSANs,omitempty"`
	} `json:"network"`
	Addons     kamajiAddons     `json:"addons"`
	Deployment kamajiDeployment `json:"deployment"`
}

type kamajiComponent struct {
	ExtraArgs []string             `json:"extraArgs"`
	Mounts    []corev1.VolumeMount `json:"extraVolumeMounts,omitempty"`
}

type kamajiAddons struct {
	CoreDNS      kamajiAddon  `json:"coreDNS"`
	KubeProxy    *kamajiAddon `json:"kubeProxy,omitempty"`
	Konnectivity struct {
		Server struct {
			Image string `json:"image"`
			Port  int32  `json:"port"`
		} `json:"server"`
		Agent struct {
			Image       string              `json:"image"`
			Tolerations []corev1.Toleration `json:"tolerations"`
		} `json:"agent"`
	} `json:"konnectivity"`
}

type kamajiAddon struct {
	Repository string `json:"imageRepository,omitempty"`
}

type kamajiDeployment struct {
	Pods struct {
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations,omitempty"`
	} `json:"podAdditionalMetadata"`
	Spread  []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints"`
	Volumes []corev1.Volume                   `json:"extraVolumes,omitempty"`
	Host    struct {
		SecretNamespace string `json:"kubeconfigSecretNamespace"`
		SecretName      string `json:"kubeconfigSecretName"`
		SecretKey       string `json:"kubeconfigSecretKey"`
		Namespace       string `json:"deploymentNamespace"`
	} `json:"externalClusterReference,omitzero"`
}

func (b *builder) hostedControlPlane() {
	cluster, way := &b.Revision.Cluster, egress.Of(b.Revision)
	hosted := kamajiSpec{
		Replicas: cluster.ControlPlane.Replicas, Version: "v" + b.image.Version,
		DataStore: cmp.Or(b.Revision.Site.Kamaji.DataStore, "default"), Registry: kubernetesRegistry,
		// Left out, the list would be one of Kamaji's that lacks NodeRestriction.
		Admission:         asSet(append(slices.Clone(cluster.APIServer.AdmissionPlugins), "NodeRestriction")),
		ControllerManager: kamajiComponent{ExtraArgs: commandLine(b.withoutProfiling(), cluster.ControllerManager)},
		Scheduler:         kamajiComponent{ExtraArgs: commandLine(b.withoutProfiling(), cluster.Scheduler)},
		Addons:            b.hostedAddons(way), Deployment: b.hostedDeployment(),
	}
	if way.Mirror != "" {
		hosted.Registry = way.Folder(kubernetesRegistry)
	}
	hosted.Kubelet.AddressTypes = []corev1.NodeAddressType{corev1.NodeInternalIP, corev1.NodeExternalIP, corev1.NodeHostName}
	// Kamaji writes the defaults of its own Kubernetes, and with these an older kubelet does not start.
	hosted.Kubelet.Patches = []operation{{Op: v1.PatchRemove, Path: "/crashLoopBackOff"}, {Op: v1.PatchRemove, Path: "/imagePullCredentialsVerificationPolicy"}}
	network := &hosted.Network
	network.ServiceType, network.CertSANs = corev1.ServiceTypeLoadBalancer, asSet(append(slices.Clone(cluster.APIServer.CertSANs), cluster.Network.EndpointName))
	if network.Address = b.Revision.Reserved.Endpoint; network.Address != "" {
		// Kamaji tells nodes of the address, and leaves it to these to get it for the Service.
		network.Labels = map[string]string{names.HostedEndpointLabel: "true"}
		network.Annotations = map[string]string{"lbipam.cilium.io/ips": network.Address, "metallb.io/loadBalancerIPs": network.Address, "kube-vip.io/loadbalancerIPs": network.Address}
	}
	b.addHostedAPIServer(&hosted)
	kind, name := ControlPlaneOf(b.Key.Name, cluster)
	b.add(kind, name, hosted)
}

func (b *builder) hostedAddons(way egress.Settings) (addons kamajiAddons) {
	var proxy kamajiAddon
	if way.Mirror != "" {
		addons.CoreDNS.Repository, proxy.Repository = way.Folder(kubernetesRegistry+"/coredns"), way.Folder(kubernetesRegistry)
	}
	if !b.Revision.Cluster.Addons.Network.ReplacesKubeProxy() {
		addons.KubeProxy = &proxy
	}
	// Through its tunnel the API server reaches kubelets and webhooks, from outside their network.
	server, agent := &addons.Konnectivity.Server, &addons.Konnectivity.Agent
	server.Image, server.Port = way.Image(KonnectivityImages+"/proxy-server"), 8132
	agent.Image, agent.Tolerations = way.Image(KonnectivityImages+"/proxy-agent"), []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	return addons
}

func (b *builder) hostedDeployment() (deployment kamajiDeployment) {
	deployment.Pods.Labels = map[string]string{v1.LabelClusterID: b.Revision.ID}
	deployment.Spread = []corev1.TopologySpreadConstraint{{
		MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.ScheduleAnyway, LabelSelector: &metav1.LabelSelector{MatchLabels: deployment.Pods.Labels},
	}}
	if host, named := spec.HostOf(&b.Revision.Site); named {
		// Cluster API keeps it, and renews it.
		to := &deployment.Host
		to.SecretNamespace, to.SecretName, to.SecretKey, to.Namespace = host.Namespace, host.Name+"-kubeconfig", "value", names.HostedNamespace
	}
	return deployment
}

// addHostedAPIServer carries files in the pods' annotations. So they need no object in the hosting cluster, and a change restarts the pods.
func (b *builder) addHostedAPIServer(hosted *kamajiSpec) {
	asked, own, files := b.Revision.Cluster.APIServer, b.withoutProfiling(), map[string]string{}
	maps.Copy(own, b.ciphers(asked.TLSCipherSuites))
	if asked.OIDC != nil && signIn(own, asked.OIDC, hostedFolder+"/oidc-ca.crt") {
		files["oidc-ca.crt"] = spec.Bundle(asked.OIDC.CABundle)
	}
	if asked.Audit.IsOn() {
		files["audit-policy.yaml"] = cmp.Or(asked.Audit.Policy, auditPolicy)
		own["audit-policy-file"], own["audit-log-path"] = hostedFolder+"/audit-policy.yaml", "-"
	}
	if hosted.APIServer.ExtraArgs = commandLine(own, asked.Component); len(files) == 0 {
		return
	}
	source, annotations := &corev1.DownwardAPIVolumeSource{}, map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		annotations["slipway.dev/"+name] = files[name]
		source.Items = append(source.Items, corev1.DownwardAPIVolumeFile{Path: name, FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.annotations['slipway.dev/" + name + "']"}})
	}
	hosted.Deployment.Pods.Annotations = annotations
	hosted.Deployment.Volumes = []corev1.Volume{{Name: "slipway", VolumeSource: corev1.VolumeSource{DownwardAPI: source}}}
	hosted.APIServer.Mounts = []corev1.VolumeMount{{Name: "slipway", MountPath: hostedFolder, ReadOnly: true}}
}

func commandLine(own flags, component v1.Component) (line []string) {
	for _, arg := range args(own, component) {
		line = append(line, "--"+arg.Name+"="+*arg.Value)
	}
	return line
}
