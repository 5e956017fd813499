package kubevirt

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/kube"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const (
	// launcherMemory is about what KubeVirt adds to a VM's pod, beside its page tables.
	launcherMemory = 256 * mebibyte
	// By KubeVirt's defaults a core asks for a tenth of a processor, and under a quota on limits, memory's is twice the request.
	requestPerCore, memoryLimitRatio = 100, 2

	// Amounts are in thousandths, as a processor's must be.
	whole = 1000
)

func requestedMemory(size v1.MachineSize) int64 {
	return memoryOf(size) + memoryOf(size)/512 + launcherMemory
}

// demandOf is that of one machine, by a quota's names.
func demandOf(revision *v1.ClusterRevisionSpec, group, defaultClass string) map[corev1.ResourceName]int64 {
	size := sizeOf(revision, group)
	cores, memory, disk := int64(*size.CPU), requestedMemory(size)*whole, diskOf(size)*whole
	ofClass := corev1.ResourceName(cmp.Or(classOf(revision, group), defaultClass) + ".storageclass.storage.k8s.io/")
	return map[corev1.ResourceName]int64{
		corev1.ResourceCPU: cores * requestPerCore, corev1.ResourceRequestsCPU: cores * requestPerCore, corev1.ResourceLimitsCPU: cores * whole,
		corev1.ResourceMemory: memory, corev1.ResourceRequestsMemory: memory, corev1.ResourceLimitsMemory: memory * memoryLimitRatio,
		corev1.ResourceRequestsStorage: disk, ofClass + corev1.ResourceRequestsStorage: disk,
		corev1.ResourcePersistentVolumeClaims: whole, ofClass + corev1.ResourcePersistentVolumeClaims: whole,
		corev1.ResourcePods: whole, "count/pods": whole, "count/virtualmachines.kubevirt.io": whole, "count/virtualmachineinstances.kubevirt.io": whole,
	}
}

// checkQuotas leaves out those with a scope, which may not apply to VMs.
func (k clusterCheck) checkQuotas(ctx context.Context, defaultClass string) {
	r := k.report.Field("spec")
	found, err := kube.List[corev1.ResourceQuota](ctx, k.host, quotas, kube.Query{Namespace: k.namespace})
	kube.Checked(r, "the quota", err)
	for _, quota := range found {
		if len(quota.Spec.Scopes) > 0 || quota.Spec.ScopeSelector != nil {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(quota.Spec.Hard)) {
			need := k.Growth(func(revision *v1.ClusterRevisionSpec, group string) int64 {
				return demandOf(revision, group, defaultClass)[name]
			})
			if name == corev1.ResourceServicesLoadBalancers && k.makesBalancer() {
				need = whole
			}
			hard, used := quota.Spec.Hard[name], quota.Status.Used[name]
			left := hard.MilliValue() - used.MilliValue() - k.promised.Add(fmt.Sprint(k.namespace, "/", quota.Name, " ", name), need)
			if need > 0 && need > left {
				spec.ReportShortage(r, &k.Revision.Cluster, spec.CheckQuota,
					fmt.Sprintf("the cluster can take %s more of %s while machines are replaced, and quota %s/%s has %s left", amount(need, hard), name, k.namespace, quota.Name, amount(max(left, 0), hard)),
					"use fewer or smaller machines, or have the quota raised")
			}
		}
	}
}

func (k clusterCheck) makesBalancer() bool {
	return k.Running == nil && !spec.IsHosted(&k.Revision.Cluster) && k.Revision.Site.KubeVirt.ServiceType == string(corev1.ServiceTypeLoadBalancer)
}

// amount words thousandths in the manner of a quota's limit.
func amount(thousandths int64, like resource.Quantity) string {
	if like.Format == resource.BinarySI {
		return site.InGiB(thousandths / whole)
	}
	return resource.NewMilliQuantity(thousandths, resource.DecimalSI).String()
}
