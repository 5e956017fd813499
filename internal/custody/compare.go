package custody

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/version"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// maxDifferences keeps a comparison small enough to store.
const maxDifferences = 100

// Evidence is what is known of a cluster's machines. A source that could not be asked is nil.
type Evidence struct {
	Recorded []clusterv1.Machine
	Nodes    *corev1.NodeList
	// AtSite holds the names of the machines that the site has for the cluster.
	AtSite sets.Set[string]
}

// Compare goes by name, which a machine, its VM and its node share.
func Compare(evidence Evidence) (comparison v1.Comparison) {
	machines, nodes := map[string]*clusterv1.Machine{}, map[string]*corev1.Node{}
	for i, machine := range evidence.Recorded {
		machines[machine.Name] = &evidence.Recorded[i]
	}
	if evidence.Nodes != nil {
		for i, node := range evidence.Nodes.Items {
			nodes[node.Name] = &evidence.Nodes.Items[i]
		}
	}
	all := sets.KeySet(machines).Union(evidence.AtSite).Insert(slices.Collect(maps.Keys(nodes))...)
	for _, name := range sets.List(all) {
		if problem, effect := evidence.judge(name, machines[name], nodes[name]); problem != "" {
			comparison.Differences = append(comparison.Differences, v1.Difference{Machine: finding.Printable(name), Problem: problem, Effect: effect})
		} else if evidence.Nodes != nil {
			comparison.Matching++
		}
	}
	if more := len(comparison.Differences) - maxDifferences; more > 0 {
		comparison.Differences = append(comparison.Differences[:maxDifferences], v1.Difference{Problem: fmt.Sprintf("%d more machines differ", more), Effect: "as for the others"})
	}
	return comparison
}

func (e Evidence) judge(name string, machine *clusterv1.Machine, node *corev1.Node) (problem, effect string) {
	const replaced = "healing replaces it"
	switch {
	case machine == nil && node == nil:
		return "the site has it, and there is no record of it", "it is left there, unmanaged, and its address may be given out again"
	case machine == nil && metav1.HasLabel(node.ObjectMeta, "node-role.kubernetes.io/control-plane"):
		return "it is a control-plane node, and there is no record of it", "it is removed from etcd, which may end the cluster"
	case machine == nil:
		return "it is a node, and there is no record of it", "it runs on, unmanaged, and its group is filled without it"
	case metav1.HasAnnotation(machine.ObjectMeta, v1.AnnotationWasDeleting):
		return "it was being deleted", "its deletion goes on"
	case machine.Spec.ProviderID == "":
		return "it was still being made", "it is finished, or else " + replaced
	case e.AtSite != nil && !e.AtSite.Has(name):
		return "the site no longer has it", replaced
	case e.Nodes == nil:
		return "", ""
	case node == nil:
		return "it is no longer a node", replaced
	case node.Spec.ProviderID != "" && node.Spec.ProviderID != machine.Spec.ProviderID:
		return "its node is another machine, " + finding.Quote(node.Spec.ProviderID), replaced
	case !isRelease(node.Status.NodeInfo.KubeletVersion, machine.Spec.Version):
		return fmt.Sprintf("it runs kubelet %s, and is recorded with %s", finding.Quote(node.Status.NodeInfo.KubeletVersion), machine.Spec.Version), "the cluster stalls until it is replaced"
	}
	return "", ""
}

// isRelease overlooks a packager's suffix.
func isRelease(kubelet, recorded string) bool {
	running, err := version.ParseGeneric(kubelet)
	return err == nil && running.String() == strings.TrimPrefix(recorded, "v")
}
