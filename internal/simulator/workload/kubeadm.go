package workload

import (
	"encoding/json"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-k8s/slipway/internal/simulator/store"
)

// Images are only named, for Cluster API to upgrade. Nothing pulls them.
const (
	registry     = "registry.k8s.io/"
	coreDNSImage = registry + "coredns/coredns:v1.11.3"
	etcdImage    = registry + "etcd:3.5.21-0"

	corefile = ".:53 {\n    errors\n    kubernetes cluster.local in-addr.arpa ip6.arpa\n    forward . /etc/resolv.conf\n}\n"
)

// initialObjects are those of "kubeadm init" that Cluster API reads or upgrades.
func initialObjects(cluster, version string) []store.Object {
	var objects []store.Object
	for _, name := range []string{metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic, corev1.NamespaceNodeLease} {
		objects = append(objects, &corev1.Namespace{
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelMetadataName: name}},
			Status:     corev1.NamespaceStatus{Phase: corev1.NamespaceActive},
		})
	}
	proxy, dns := podTemplate("kube-proxy", registry+"kube-proxy:"+version), podTemplate("coredns", coreDNSImage)
	return append(objects,
		&corev1.ConfigMap{ObjectMeta: inSystem("kubeadm-config"), Data: map[string]string{"ClusterConfiguration": clusterConfiguration(cluster, version)}},
		&corev1.ConfigMap{ObjectMeta: inSystem("coredns"), Data: map[string]string{"Corefile": corefile}},
		&appsv1.DaemonSet{ObjectMeta: inSystem("kube-proxy"), Spec: appsv1.DaemonSetSpec{Selector: metav1.SetAsLabelSelector(proxy.Labels), Template: proxy}},
		&appsv1.Deployment{ObjectMeta: inSystem("coredns"), Spec: appsv1.DeploymentSpec{Selector: metav1.SetAsLabelSelector(dns.Labels), Template: dns}},
	)
}

func clusterConfiguration(cluster, version string) string {
	// Strings always encode, and JSON is YAML.
	data, _ := json.Marshal(struct {
		metav1.TypeMeta   `json:",inline"`
		ClusterName       string `json:"clusterName"`
		KubernetesVersion string `json:"kubernetesVersion"`
	}{metav1.TypeMeta{APIVersion: "kubeadm.k8s.io/v1beta4", Kind: "ClusterConfiguration"}, cluster, version})
	return string(data)
}

func staticPods(machine Machine) []store.Object {
	var pods []store.Object
	for _, container := range []corev1.Container{
		{Name: "etcd", Image: etcdImage},
		{Name: apiServerName, Image: registry + apiServerName + ":" + machine.Version},
		{Name: "kube-controller-manager", Image: registry + "kube-controller-manager:" + machine.Version},
		{Name: "kube-scheduler", Image: registry + "kube-scheduler:" + machine.Version},
	} {
		metadata := inSystem(container.Name + "-" + machine.Name)
		metadata.Labels = map[string]string{"component": container.Name, "tier": "control-plane"}
		// A drain leaves mirror pods alone.
		metadata.Annotations = map[string]string{corev1.MirrorPodAnnotationKey: "simulated"}
		pods = append(pods, runningPod(metadata, machine.Name, container))
	}
	return pods
}

func podTemplate(name, image string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"k8s-app": name}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: name, Image: image}}},
	}
}

func inSystem(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: name}
}
