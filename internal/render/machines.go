package render

import (
	"cmp"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const renewCertificatesDaysAhead = 30

// machines renders the builder's group, with its own count unless given another.
func (b *builder) machines(replicas *int32) (Objects, error) {
	if b.group == names.ControlPlane && spec.IsHosted(&b.Revision.Cluster) {
		b.hostedControlPlane()
		return b.objects, b.err
	}
	asked, size := spec.Machines(&b.Revision.Cluster, b.group)
	if replicas = cmp.Or(replicas, *asked); spec.Bounds(b.Revision, b.group) != nil {
		// Not even a step has a say: the count may have changed since it was planned.
		replicas = new(b.Scaled.Counts(b.Revision)[b.group])
	}
	healing := spec.HealingOf(b.Revision)
	template := b.template(b.infrastructure.MachineTemplateKind, b.infrastructure.MachineSpec(b.group, *size), b.Revision.Replacements[b.group])

	members := map[string]string{clusterv1.ClusterNameLabel: b.Key.Name}
	if b.group == names.ControlPlane {
		members[clusterv1.MachineControlPlaneLabel] = ""
		b.controlPlane(template, replicas, healing)
	} else {
		members[clusterv1.MachineDeploymentNameLabel], members[v1.LabelNodeGroup] = names.Group(b.Key.Name, b.group), b.group
		b.deployment(template, replicas, healing, members)
	}
	if healing.Enabled {
		b.healthCheck(*replicas, healing, members)
	}
	return b.objects, b.err
}

func (b *builder) controlPlane(template clusterv1.ContractVersionedObjectReference, replicas *int32, healing spec.Healing) {
	if spec.IsTalos(&b.Revision.Cluster) {
		b.talosControlPlane(template, replicas)
		return
	}
	controlPlane := controlplanev1.KubeadmControlPlaneSpec{
		Replicas:      replicas,
		Version:       "v" + b.image.Version,
		MachineNaming: controlplanev1.MachineNamingSpec{Template: names.NodePattern(b.Key.Name, names.ControlPlaneInNode)},
		MachineTemplate: controlplanev1.KubeadmControlPlaneMachineTemplate{Spec: controlplanev1.KubeadmControlPlaneMachineTemplateSpec{
			InfrastructureRef: template,
			Deletion: controlplanev1.KubeadmControlPlaneMachineTemplateDeletionSpec{
				NodeDrainTimeoutSeconds: seconds(healing.DrainTimeout), NodeVolumeDetachTimeoutSeconds: seconds(healing.VolumeDetachTimeout),
			},
		}},
		KubeadmConfigSpec: b.controlPlaneBootstrap(),
	}
	if b.Revision.Renderer >= 2 {
		// Here and below it is the default, but a patch beside it fits the schema only with it.
		controlPlane.Rollout.Strategy.Type = controlplanev1.RollingUpdateStrategyType
	}
	if !b.surges(*replicas) {
		controlPlane.Rollout.Strategy.RollingUpdate.MaxSurge = new(intstr.FromInt32(0))
	}
	if healing.RenewCertificates && !b.infrastructure.KeepControlPlane {
		controlPlane.Rollout.Before.CertificatesExpiryDays = renewCertificatesDaysAhead
	}
	b.add(ControlPlaneKind, names.Group(b.Key.Name, b.group), controlPlane)
	if b.Revision.Cluster.Addons.Network.ReplacesKubeProxy() {
		b.objects.Owner().SetAnnotations(map[string]string{controlplanev1.SkipKubeProxyAnnotation: ""})
	}
}

func (b *builder) deployment(template clusterv1.ContractVersionedObjectReference, replicas *int32, healing spec.Healing, members map[string]string) {
	cluster := &b.Revision.Cluster
	group, surges := cluster.NodeGroups[spec.FindGroup(cluster, b.group)], b.surges(*replicas)
	if group.Autoscale != nil && !b.Scaled.IsOutOfBounds(b.Revision, b.group) {
		// Left out, it stays what the autoscaler set. Cluster API starts a new group at its minimum.
		replicas = nil
	}
	deployment := clusterv1.MachineDeploymentSpec{
		ClusterName:   b.Key.Name,
		Replicas:      replicas,
		MachineNaming: clusterv1.MachineNamingSpec{Template: names.NodePattern(b.Key.Name, b.group)},
		Selector:      metav1.LabelSelector{MatchLabels: members},
		Template: clusterv1.MachineTemplateSpec{
			ObjectMeta: clusterv1.ObjectMeta{Labels: members},
			Spec: clusterv1.MachineSpec{
				ClusterName:       b.Key.Name,
				Version:           "v" + b.image.Version,
				FailureDomain:     b.failureDomain(),
				Bootstrap:         clusterv1.Bootstrap{ConfigRef: b.bootstrapTemplate()},
				InfrastructureRef: template,
				Deletion:          Deletion(healing),
			},
		},
	}
	if b.Revision.Renderer >= 2 {
		deployment.Rollout.Strategy.Type = clusterv1.RollingUpdateMachineDeploymentStrategyType
		// The plan lists machines in this order.
		deployment.Deletion.Order = clusterv1.OldestMachineSetDeletionOrder
	}
	if !surges {
		deployment.Rollout.Strategy.RollingUpdate = clusterv1.MachineDeploymentRolloutStrategyRollingUpdate{MaxSurge: new(intstr.FromInt32(0)), MaxUnavailable: new(intstr.FromInt32(1))}
	}
	b.add(DeploymentKind, names.Group(b.Key.Name, b.group), deployment)

	annotations := b.autoscaling(group)
	own, _ := spec.ParseVersion(b.image.Version)
	if controlPlane, _ := spec.ParseVersion(b.Revision.Image.Version); own.Minor < controlPlane.Minor {
		maps.Copy(annotations, Lagging())
	}
	if len(annotations) > 0 {
		b.objects.Owner().SetAnnotations(annotations)
	}
}

func (b *builder) bootstrapTemplate() clusterv1.ContractVersionedObjectReference {
	if spec.IsTalos(&b.Revision.Cluster) {
		return b.template(TalosTemplateKind, b.talosConfig(), 0)
	}
	return b.template(BootstrapTemplateKind, b.workerBootstrap(), 0)
}

// Lagging returns the annotations without which Cluster API neither grows nor heals a group that is behind its control plane.
func Lagging() map[string]string {
	return map[string]string{clusterv1.MachineSetSkipPreflightChecksAnnotation: string(clusterv1.MachineSetPreflightCheckKubeadmVersionSkew)}
}

// Deletion returns the limits on a worker's deletion.
func Deletion(healing spec.Healing) clusterv1.MachineDeletionSpec {
	return clusterv1.MachineDeletionSpec{NodeDrainTimeoutSeconds: seconds(healing.DrainTimeout), NodeVolumeDetachTimeoutSeconds: seconds(healing.VolumeDetachTimeout)}
}

func (b *builder) healthCheck(replicas int32, healing spec.Healing, members map[string]string) {
	unhealthy := spec.MaxUnhealthy(replicas)
	if b.Revision.Failures[b.group].Count >= spec.MaxFailures {
		// The checks go on, and the last machine stays as evidence.
		unhealthy = 0
	}
	b.add(HealthCheckKind, names.Group(b.Key.Name, b.group), clusterv1.MachineHealthCheckSpec{
		ClusterName: b.Key.Name,
		Selector:    metav1.LabelSelector{MatchLabels: members},
		Checks: clusterv1.MachineHealthCheckChecks{
			NodeStartupTimeoutSeconds: seconds(healing.StartupTimeout),
			UnhealthyNodeConditions: []clusterv1.UnhealthyNodeCondition{
				{Type: corev1.NodeReady, Status: corev1.ConditionFalse, TimeoutSeconds: seconds(healing.UnhealthyAfter)},
				{Type: corev1.NodeReady, Status: corev1.ConditionUnknown, TimeoutSeconds: seconds(healing.UnhealthyAfter)},
			},
		},
		Remediation: clusterv1.MachineHealthCheckRemediation{
			TriggerIf: clusterv1.MachineHealthCheckRemediationTriggerIf{UnhealthyLessThanOrEqualTo: new(intstr.FromInt32(unhealthy))},
		},
	})
}

func seconds(wait time.Duration) *int32 {
	if wait == 0 {
		return nil
	}
	return new(int32(wait / time.Second))
}
