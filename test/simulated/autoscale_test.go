package simulated

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	localv1 "github.com/slipway-k8s/slipway/api/local/v1alpha1"
	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/again"
	"github.com/slipway-k8s/slipway/internal/autoscaler"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/test/harness"
)

// scaler makes the requests that cluster-autoscaler makes, as a cluster's own autoscaler.
type scaler struct {
	client.Client
	*testing.T
}

func (c cluster) id() string {
	c.Helper()
	var revision v1.ClusterRevision
	require.NoError(c, c.admin.Get(c.Context(), c.key(), &revision))
	return revision.Spec.ID
}

func (c cluster) scaler() scaler {
	c.Helper()
	config := c.plane.Config(c)
	config.Impersonate.UserName = autoscaler.User(c.name, c.id())
	return scaler{harness.NewClient(c, config), c.T}
}

func inDefault(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: "default", Name: name}
}

func (s scaler) scale(owner client.Object, count int) error {
	return s.SubResource("scale").Patch(s.Context(), owner, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": {"replicas": %d}}`, count)),
		client.WithSubResourceBody(&autoscalingv1.Scale{}))
}

func (s scaler) scaleGroup(of cluster, group string, count int) error {
	return s.scale(&clusterv1.MachineDeployment{ObjectMeta: inDefault(names.Group(of.name, group))}, count)
}

func (s scaler) edit(name string, change func(*clusterv1.Machine), options ...client.UpdateOption) error {
	return again.OnConflict(func() error {
		machine := &clusterv1.Machine{ObjectMeta: inDefault(name)}
		require.NoError(s, s.Get(s.Context(), client.ObjectKeyFromObject(machine), machine))
		change(machine)
		return s.Update(s.Context(), machine, options...)
	})
}

func mark(machine *clusterv1.Machine) {
	metav1.SetMetaDataAnnotation(&machine.ObjectMeta, clusterv1.DeleteMachineAnnotation, "now")
}

func (c cluster) awaitCount(count int32) {
	c.Helper()
	harness.Eventually(c, func(t *assert.CollectT) {
		assert.Equal(t, v1.MachineCounts{Desired: count, Current: count, Ready: count}, c.stored().Status.NodeGroups[0].MachineCounts)
	})
	c.awaitReady()
}

// keeps runs a command that changes machines, and holds it to its plan.
func (c cluster) keeps(command ...string) planned {
	c.Helper()
	before, history := c.names(""), c.record()
	promise := harness.Decode[planned](c, c.must(append(command, "-o", "json", "--yes", "--wait")...))
	c.requireKept(promise, before, c.end(history))
	return promise
}

func TestAutoscaling(t *testing.T) {
	inParallel(t, map[string]func(*testing.T, *harness.Plane){
		"the count outlasts a re-apply and an upgrade": keepsTheCount,
		"the identity reaches only its own workers":    confinesTheIdentity,
		"changes of bounds follow their plans":         followsBounds,
	})
}

func keepsTheCount(t *testing.T, p *harness.Plane) {
	const group = "nodeGroups: [{name: a, autoscale: {min: 0, max: 4}%s}]"
	c := create(t, p, "tide", fmt.Sprintf(group, ""))
	assert.Contains(t, c.await(v1.ConditionReady, v1.ReasonReady).Cause, "a simulated plane runs no autoscaler")
	assert.Equal(t, "v1.33.6", c.stored().Status.Autoscaler.Version)
	require.NoError(t, c.scaler().scaleGroup(c, "a", 2))
	c.awaitCount(2)
	c.refused("change autoscale.min or autoscale.max", "scale", c.name, "--replicas", "3")

	workers := c.names("a")
	assert.Empty(t, c.keeps("apply", "-f", c.file(fmt.Sprintf(group, ""))).Changes)
	assert.Empty(t, c.keeps("apply", "-f", c.file(fmt.Sprintf(group, ", labels: {new: label}")+", revision: refreshed")).Changes)
	require.Equal(t, workers, c.names("a"))

	assert.ElementsMatch(t, workers, c.keeps("upgrade", c.name, "--to", "1.34").Changes[1].Replaced)
	c.awaitCount(2)
	harness.Eventually(t, func(t *assert.CollectT) { assert.Equal(t, "v1.34.5", c.stored().Status.Autoscaler.Version) })
}

func confinesTheIdentity(t *testing.T, p *harness.Plane) {
	// The one name ends in the other.
	own, other := clusterOn(t, p, "own"), clusterOn(t, p, "not-own")
	other.must("apply", "-f", other.file("nodeGroups: [{name: a, autoscale: {max: 2}}]"))
	own.apply("nodeGroups: [{name: a, autoscale: {max: 2}}, {name: fixed, replicas: 0}]")
	other.awaitReady()
	s, worker, stranger := own.scaler(), own.names("a")[0], other.names("a")[0]

	// The API server takes a moment to load a policy.
	harness.Eventually(t, func(t *assert.CollectT) {
		assert.ErrorContains(t, s.edit(stranger, mark, client.DryRunAll), "only the workers of its own cluster")
	})
	for what, err := range map[string]error{
		"scale another cluster":   s.scaleGroup(other, "a", 2),
		"scale a fixed group":     s.scaleGroup(own, "fixed", 1),
		"scale the control plane": s.scale(&controlplanev1.KubeadmControlPlane{ObjectMeta: inDefault(names.Group(own.name, names.ControlPlane))}, 3),
		"mark the control plane":  s.edit(own.names(names.ControlPlane)[0], mark),
		"claim another's machine": s.edit(stranger, func(m *clusterv1.Machine) { m.Labels[clusterv1.ClusterNameLabel] = own.name }),
		"change its worker":       s.edit(worker, func(m *clusterv1.Machine) { m.Spec.ProviderID = "another's" }),
		"relabel its worker":      s.edit(worker, func(m *clusterv1.Machine) { m.Labels["a"] = "b" }),
		"annotate its worker": s.edit(worker, func(m *clusterv1.Machine) {
			metav1.SetMetaDataAnnotation(&m.ObjectMeta, clusterv1.PausedAnnotation, "")
		}),
		"delete a machine":       s.Delete(t.Context(), &clusterv1.Machine{ObjectMeta: inDefault(stranger)}),
		"raise its bounds":       s.Patch(t.Context(), &clusterv1.MachineDeployment{ObjectMeta: inDefault(names.Group(own.name, "a"))}, client.RawPatch(types.MergePatchType, []byte("{}"))),
		"read a Secret":          s.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: other.name + "-kubeconfig"}, &corev1.Secret{}),
		"look beyond its tenant": s.List(t.Context(), &clusterv1.MachineList{}),
	} {
		assert.True(t, apierrors.IsForbidden(err), "%s: %v", what, err)
	}
	// Without any of these, the real one waits for ever.
	for _, list := range []client.ObjectList{&clusterv1.MachineList{}, &clusterv1.MachineSetList{}, &clusterv1.MachineDeploymentList{}, &localv1.LocalMachineTemplateList{}} {
		require.NoError(t, s.List(t.Context(), list, client.InNamespace("default")))
	}
	require.NoError(t, s.edit(worker, mark))
	require.NoError(t, s.edit(worker, func(m *clusterv1.Machine) { delete(m.Annotations, clusterv1.DeleteMachineAnnotation) }))

	roles := []string{autoscaler.RoleName(own.id()), autoscaler.RoleName(other.id())}
	own.apply("nodeGroups: [{name: a}]")
	other.must("delete", other.name, "--yes")
	harness.Eventually(t, func(c *assert.CollectT) {
		assert.Nil(c, own.stored().Status.Autoscaler)
		for _, role := range roles {
			assert.True(c, apierrors.IsNotFound(own.admin.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: role}, &rbacv1.Role{})))
		}
	})
}

func followsBounds(t *testing.T, p *harness.Plane) {
	harness.Long(t)
	c := create(t, p, "bounds", "nodeGroups: [{name: a, replicas: 3}]")
	apply := func(count string) planned {
		return c.keeps("apply", "-f", c.file("nodeGroups: [{name: a, "+count+"}]"))
	}
	assert.Empty(t, apply("autoscale: {max: 5}").Changes, "a group keeps its count when it begins to autoscale")
	assert.Equal(t, []v1.Cause{{Field: "spec.nodeGroups[0].autoscale", Change: "3 is outside 1-2"}}, apply("autoscale: {max: 2}").Changes[0].Causes)
	c.awaitCount(2)
	apply("autoscale: {min: 3, max: 4}, size: {cpu: 3}")
	c.awaitCount(3)
	apply("autoscale: {max: 2}, size: {cpu: 4}")
	c.awaitCount(2)

	s, workers := c.scaler(), c.names("a")
	require.NoError(t, s.edit(workers[1], mark))
	require.NoError(t, s.scaleGroup(c, "a", 1))
	c.awaitCount(1)
	assert.Equal(t, workers[:1], c.names("a"), "the machine that the autoscaler chose goes")

	// The group's turn comes after two steps of the control plane.
	c.must("upgrade", c.name, "--to", "1.35", "--yes")
	harness.Eventually(t, func(t *assert.CollectT) { assert.Len(t, c.machines(names.ControlPlane), 2) })
	require.NoError(t, s.scaleGroup(c, "a", 2))
	c.awaitCount(2)
	for _, machine := range c.machines("") {
		assert.Equal(t, "1.35.1", machine.Kubelet)
	}

	require.NoError(t, s.scaleGroup(c, "a", 9))
	harness.Eventually(t, func(t *assert.CollectT) {
		deployment := &clusterv1.MachineDeployment{ObjectMeta: inDefault(names.Group(c.name, "a"))}
		require.NoError(t, c.admin.Get(c.Context(), client.ObjectKeyFromObject(deployment), deployment))
		assert.EqualValues(t, 2, *deployment.Spec.Replicas, "a count beyond the bounds is put back")
	})
	c.awaitCount(2)
}
