package kubeapi

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/slipway-k8s/slipway/internal/simulator/store"
)

type cell struct{ column, value string }

// table is what "kubectl get" prints.
func (c call) table(objects []store.Object, resourceVersion string) *metav1.Table {
	table := &metav1.Table{TypeMeta: metaType("Table"), ListMeta: metav1.ListMeta{ResourceVersion: resourceVersion}, Rows: []metav1.TableRow{}}
	for _, cell := range cellsOf(c.kind.New()) {
		table.ColumnDefinitions = append(table.ColumnDefinitions, metav1.TableColumnDefinition{Name: cell.column, Type: "string"})
	}
	table.ColumnDefinitions[0].Format = "name"
	for _, object := range objects {
		row := metav1.TableRow{Object: runtime.RawExtension{Object: object}}
		for _, cell := range cellsOf(object) {
			row.Cells = append(row.Cells, cmp.Or(cell.value, "<none>"))
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

func cellsOf(object store.Object) []cell {
	name, age := cell{"Name", object.GetName()}, cell{"Age", duration.HumanDuration(time.Since(object.GetCreationTimestamp().Time))}
	switch typed := object.(type) {
	case *corev1.Node:
		return []cell{name, {"Status", nodeState(typed)}, {"Roles", nodeRoles(typed)}, age, {"Version", typed.Status.NodeInfo.KubeletVersion}}
	case *corev1.Pod:
		return []cell{name, {"Status", string(typed.Status.Phase)}, age, {"Node", typed.Spec.NodeName}}
	}
	return []cell{name, age}
}

func nodeState(node *corev1.Node) string {
	state := "NotReady"
	if slices.ContainsFunc(node.Status.Conditions, func(condition corev1.NodeCondition) bool {
		return condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionTrue
	}) {
		state = "Ready"
	}
	if node.Spec.Unschedulable {
		state += ",SchedulingDisabled"
	}
	return state
}

func nodeRoles(node *corev1.Node) string {
	var roles []string
	for label := range node.Labels {
		if role, ok := strings.CutPrefix(label, "node-role.kubernetes.io/"); ok {
			roles = append(roles, role)
		}
	}
	slices.Sort(roles)
	return strings.Join(roles, ",")
}
