// Package autoscaler says how a cluster's cluster-autoscaler is run, and with which rights. It is pure.
package autoscaler

import (
	"fmt"
	"regexp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const (
	// Component is its name in the catalogue.
	Component = "cluster-autoscaler"
	// Program is where its image has it.
	Program = "/cluster-autoscaler"
	// HealthPath fails once its loop has stood still for ten minutes.
	HealthPath = "/health-check"
)

// Report is the ConfigMap in which it says, inside its cluster, how it is.
var Report = types.NamespacedName{Namespace: "kube-system", Name: "cluster-autoscaler-status"}

var running = regexp.MustCompile(`(?m)^autoscalerStatus: Running$`)

// IsRunning reports whether it has come through its loop. Its health check passes long before that, even if it never does.
func IsRunning(report *corev1.ConfigMap) bool { return running.MatchString(report.Data["status"]) }

// MinorOf returns the Kubernetes minor that a release serves.
func MinorOf(pin v1.AutoscalerPin) int {
	version, _ := spec.ParseVersion(pin.Version)
	return version.Minor
}

// PinFor returns a revision's newest release that is not too new for an API server, or else its oldest.
// A newer one would wait for ever for kinds that the server lacks.
func PinFor(revision *v1.ClusterRevisionSpec, minor int) (chosen v1.AutoscalerPin, found bool) {
	for _, pin := range revision.Autoscalers {
		if !found || MinorOf(pin) <= minor {
			chosen, found = pin, true
		}
	}
	return chosen, found
}

// Args returns its flags, given where it finds its kubeconfigs and serves its health check. All releases from 1.30 on have them.
func Args(cluster types.NamespacedName, managerKubeconfig, clusterKubeconfig, address string) []string {
	return []string{
		"--cloud-provider=clusterapi",
		"--cloud-config=" + managerKubeconfig, "--clusterapi-cloud-config-authoritative=true", "--kubeconfig=" + clusterKubeconfig,
		fmt.Sprintf("--node-group-auto-discovery=clusterapi:namespace=%s,clusterName=%s", cluster.Namespace, cluster.Name),
		"--address=" + address, "--leader-elect=false",
		"--expander=least-waste", "--enforce-node-group-min-size=true",
		// With one of these, a new node would seem to be of no use to the pods that it was made for.
		"--startup-taint=" + clusterv1.NodeUninitializedTaint.Key, "--startup-taint=node.cilium.io/agent-not-ready",
	}
}
