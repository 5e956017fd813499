package explain

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
)

func deadEnd(reason, _ string) bool { return strings.HasSuffix(reason, "Failed") }

type edit func(*clusterv1.Machine)

// machine is a ready machine, but for the edits.
func machine(name, group string, edits ...edit) clusterv1.Machine {
	m := clusterv1.Machine{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{v1.LabelNodeGroup: group}},
		Spec:       clusterv1.MachineSpec{Version: "v1.34.3"},
		Status: clusterv1.MachineStatus{
			Initialization: clusterv1.MachineInitializationStatus{BootstrapDataSecretCreated: new(true), InfrastructureProvisioned: new(true)},
			NodeRef:        clusterv1.MachineNodeReference{Name: name},
			NodeInfo:       &corev1.NodeSystemInfo{KubeletVersion: "v1.34.3"},
		},
	}
	if group == names.ControlPlane {
		m.Labels = map[string]string{clusterv1.MachineControlPlaneLabel: ""}
	}
	for _, condition := range []string{clusterv1.MachineInfrastructureReadyCondition, clusterv1.MachineNodeReadyCondition, clusterv1.MachineReadyCondition} {
		meta.SetStatusCondition(&m.Status.Conditions, metav1.Condition{Type: condition, Status: metav1.ConditionTrue})
	}
	for _, edit := range edits {
		edit(&m)
	}
	return m
}

func failing(condition, reason, message string) edit {
	return func(m *clusterv1.Machine) {
		meta.SetStatusCondition(&m.Status.Conditions, metav1.Condition{Type: condition, Status: metav1.ConditionFalse, Reason: reason, Message: message})
	}
}

func kubelet(version string) edit {
	return func(m *clusterv1.Machine) { m.Status.NodeInfo.KubeletVersion = version }
}

func unjoined(m *clusterv1.Machine)      { m.Status.NodeRef.Name = "" }
func unprovisioned(m *clusterv1.Machine) { m.Status.Initialization.InfrastructureProvisioned = nil }
func deleting(m *clusterv1.Machine)      { m.DeletionTimestamp = &metav1.Time{Time: metav1.Unix(1, 0).Time} }

func TestMachine(t *testing.T) {
	const infrastructure = clusterv1.MachineInfrastructureReadyCondition
	for _, test := range []struct {
		want  string
		edits []edit
	}{
		{"m is Ready", nil},
		{"m is Ready", []edit{kubelet("v1.34.3+vendor.1")}},
		{"m is Pending: waiting for its bootstrap data", []edit{func(m *clusterv1.Machine) { m.Status = clusterv1.MachineStatus{} }}},
		{"m is Booting: Cloning", []edit{unprovisioned, failing(infrastructure, "Cloning", "")}},
		{"m is Failed: no space", []edit{unprovisioned, failing(infrastructure, "CloningFailed", "no space")}},
		{"m is Joining: waiting for its node to register", []edit{func(m *clusterv1.Machine) { m.Status.NodeInfo = nil }}},
		{"m is WrongKubelet: it runs kubelet 1.34.30, not 1.34.3", []edit{kubelet("v1.34.30")}},
		{"m is NotReady: it is off", []edit{failing(infrastructure, "Stopped", "it is off")}},
		{"m is NotReady: Etcd: no leader", []edit{failing(clusterv1.MachineReadyCondition, "NotReady", "* Etcd:\n  * no leader\n* Other: the same")}},
		{`m is NotReady: \x1b[2Jgone`, []edit{failing(clusterv1.MachineNodeReadyCondition, "NotReady", "\x1b[2Jgone")}},
		{"m is Deleting", []edit{deleting, failing(clusterv1.MachineDeletingCondition, "NotDeleting", "")}},
		{"m is Deleting: draining; pod a", []edit{deleting, failing(clusterv1.MachineDeletingCondition, "Draining", "draining\n* pod a")}},
	} {
		assert.Equal(t, test.want, Machines([]clusterv1.Machine{machine("m", "a", test.edits...)}, deadEnd)[0].String())
	}
}

func observed(machines ...clusterv1.Machine) Observed {
	cluster := &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Name: "c"}}
	cluster.Status.Initialization.InfrastructureProvisioned = new(true)
	return Observed{Name: "c", Cluster: cluster, Machines: Machines(machines, deadEnd), DeadEnd: deadEnd, Revision: &v1.ClusterRevisionSpec{
		ImageName: "debian", Image: v1.NodeImageSpec{Version: "1.34.3"},
		Cluster: v1.ManagedClusterSpec{
			ControlPlane: v1.ControlPlane{Replicas: new(int32(1))},
			NodeGroups:   []v1.NodeGroup{{Name: "a", Replicas: new(int32(1))}},
		},
	}}
}

func TestCluster(t *testing.T) {
	controlPlane, worker := machine("cp", names.ControlPlane), machine("w", "a")
	notReady := failing(clusterv1.MachineNodeReadyCondition, "NotReady", "no network")

	unstarted := observed()
	unstarted.Cluster = nil
	noNetwork := observed()
	noNetwork.Cluster.Status.Conditions = []metav1.Condition{{
		Type: clusterv1.ClusterInfrastructureReadyCondition, Status: metav1.ConditionFalse, Reason: "ProvisioningFailed", Message: "no free subnet",
	}}
	unreachable := observed(controlPlane, worker)
	unreachable.Cluster.Spec.ControlPlaneEndpoint = clusterv1.APIEndpoint{Host: "192.0.2.1", Port: 6443}
	unreachable.Cluster.Status.Conditions = []metav1.Condition{{Type: clusterv1.ClusterRemoteConnectionProbeCondition, Status: metav1.ConditionFalse}}
	booting := unreachable
	booting.Machines = observed(machine("cp", names.ControlPlane, unprovisioned, failing(clusterv1.MachineInfrastructureReadyCondition, "Cloning", ""))).Machines
	lost := observed(machine("new", names.ControlPlane, func(m *clusterv1.Machine) { m.Status = clusterv1.MachineStatus{} }), worker)
	lost.Cluster.Status.Initialization.ControlPlaneInitialized = new(true)
	blocked := observed(controlPlane)
	blocked.Cluster.Status.Conditions = []metav1.Condition{{Type: clusterv1.ClusterScalingUpCondition, Message: "" +
		"* MachineDeployment other: Scaling up from 0 to 1 replicas is blocked because:\n  * not this\n" +
		"* MachineDeployment " + names.Group("c", "a") + ": Scaling up from 0 to 1 replicas is blocked because:\n  * the control plane is upgrading"}}

	for _, test := range []struct {
		name     string
		observed Observed
		state    State
		message  string
	}{
		{"whole", observed(worker, controlPlane), Settled, "2 nodes ready"},
		{"not started", unstarted, Reconciling, "preparing the cluster's network"},
		{"no network", noNetwork, Stalled, "the cluster's network failed: no free subnet"},
		{"unreachable", unreachable, Reconciling, "the manager cannot reach the API server at 192.0.2.1:6443"},
		{"not reachable yet", booting, Reconciling, "cp is Booting: Cloning"},
		{"lost", lost, Stalled, "the last control-plane machine was deleted, and etcd with it; delete the cluster and make it anew"},
		{"a machine short", observed(controlPlane), Reconciling, "a has 0 machines and needs 1"},
		{"blocked", blocked, Reconciling, "a has 0 machines and needs 1: the control plane is upgrading"},
		{"a machine over", observed(controlPlane, worker, machine("x", "a")), Reconciling, "a has 2 machines and needs 1"},
		{"a removed group", observed(controlPlane, worker, machine("x", "old")), Reconciling, "old has 1 machine and needs 0"},
		{"the control plane first", observed(machine("a", "a", notReady), machine("z", names.ControlPlane, notReady)), Reconciling, "z is NotReady: no network"},
		{
			"a wrong kubelet names the image", observed(machine("cp", names.ControlPlane, notReady), machine("w", "a", kubelet("v1.33.4"))), Stalled,
			`node w runs kubelet 1.33.4, but its NodeImage "debian" declares 1.34.3; register an image that holds 1.34.3 and run: slipway upgrade c --to 1.34.3 --image NAME`,
		},
		{
			"a failure", observed(controlPlane, machine("w", "a", unjoined, failing(clusterv1.MachineInfrastructureReadyCondition, "BootstrapFailed", "kubeadm said no"))),
			Stalled, "machine w failed: kubeadm said no; mend that, and run: slipway replace c --node w",
		},
	} {
		verdict := Cluster(test.observed)
		assert.Equal(t, test.state, verdict.State, test.name)
		assert.Equal(t, test.message, verdict.Line(), test.name)
	}
}

func TestDeletionNamesItsBlocker(t *testing.T) {
	stuck := machine("w", "a", deleting, failing(clusterv1.MachineDeletingCondition, "Draining", "pod web cannot be evicted"))
	assert.Equal(t, "2 machines left; w is Deleting: pod web cannot be evicted", Deletion(observed(machine("cp", names.ControlPlane), stuck), time.Time{}, nil).Message)
	assert.Equal(t, "removing the cluster", Deletion(Observed{}, time.Time{}, nil).Message)
}
