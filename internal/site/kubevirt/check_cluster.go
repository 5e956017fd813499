package kubevirt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/kube"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// clusterCheck is the check of one cluster. What the Site itself lacks, CheckSite has reported.
type clusterCheck struct {
	*connection
	site.Cluster
	report finding.Report
	host   *kube.Cluster
	// namespace is that of the VMs.
	namespace string
}

// CheckCluster implements site.Connection. An image's ref is its place.
func (c *connection) CheckCluster(ctx context.Context, r finding.Report, cluster site.Cluster) []v1.ImageLocation {
	at := &cluster.Revision.Site
	host, err := c.reach(ctx, at)
	if err != nil {
		r.Field("spec.site").Error(site.NotChecked("the cluster", err))
		return nil
	}
	k := clusterCheck{connection: c, Cluster: cluster, report: r, host: host, namespace: cmp.Or(at.KubeVirt.Namespace, cluster.Namespace)}
	classes, classesErr := kube.List[kube.Object](ctx, host, storageClasses, kube.Query{})
	hostNodes, err := kube.List[node](ctx, host, nodes, kube.Query{})
	seesNodes := kube.Checked(r.Field("spec.site"), "whether the host's nodes can run the machines", err)
	for _, group := range spec.Groups(&k.Revision.Cluster) {
		if class := classOf(k.Revision, group); classesErr == nil && class != at.KubeVirt.StorageClass {
			checkClass(k.About(r, group), classes, class)
		}
		if seesNodes && spec.Counts(k.Revision)[group] > 0 {
			k.checkFitsANode(group, hostNodes)
		}
	}
	k.checkQuotas(ctx, defaultClass(classes))
	for _, network := range at.Networks {
		if namespace, _ := attachmentOf(network); cmp.Or(namespace, at.KubeVirt.Namespace) == "" {
			checkAttachment(ctx, r.Field("spec.network"), host, network, k.namespace)
		}
	}
	// Neither can change once the cluster runs.
	if k.Running == nil {
		k.checkName(ctx)
		k.checkRanges(ctx, hostNodes)
	}
	return nil
}

func (k clusterCheck) checkFitsANode(group string, all []node) {
	wanted := selectorOf(k.Revision.Site.KubeVirt).For(&k.Revision.Cluster, group)
	wanted[corev1.LabelArchStable], wanted["kubevirt.io/schedulable"] = k.Revision.ImageOf(group).Spec.Arch, "true"
	var largest int64
	for _, node := range all {
		if !node.Spec.Unschedulable && labels.SelectorFromValidatedSet(wanted).Matches(labels.Set(node.Labels)) {
			largest = max(largest, node.Status.Allocatable.Memory().Value(), 1)
		}
	}
	r := k.About(k.report, group)
	if asked := requestedMemory(sizeOf(k.Revision, group)); largest == 0 {
		r.Error("no node of the host cluster is uncordoned and has the labels "+wanted.String(), "label one, or change the group's zone, nodeSelector or image")
	} else if asked > largest {
		spec.ReportShortage(r.Field("size.memory"), &k.Revision.Cluster, spec.CheckMemory,
			fmt.Sprintf("a machine's pod asks for about %s, and the largest host node that may run it has %s", site.InGiB(asked), site.InGiB(largest)), "use less")
	}
}

// checkName matters where tenants share a namespace: the provider's Service would send one cluster's calls to the other.
func (k clusterCheck) checkName(ctx context.Context) {
	found, err := kube.List[kube.Object](ctx, k.host, services, kube.Query{Namespace: k.namespace, Name: k.Name + "-lb"})
	r := k.report.Field("metadata.name")
	isPlanned := k.promised.Add("name "+k.namespace+"/"+k.Name, 1) > 0
	if kube.Checked(r, "whether the name is free", err) && (isPlanned || len(found) > 0 && found[0].Labels[v1.LabelClusterID] != k.Revision.ID) {
		r.Error(fmt.Sprintf("the Service %s-lb in the host's namespace %s belongs to something else, and the provider would take it for this cluster's", k.Name, k.namespace), "give the cluster another name")
	}
}

// checkRanges is for VMs on the host's pod network. They have addresses from there, and use its DNS Service.
func (k clusterCheck) checkRanges(ctx context.Context, hostNodes []node) {
	if len(k.Revision.Site.Networks) > 0 {
		return
	}
	type serviceCIDR struct{ Spec struct{ CIDRs []string } }
	r := k.report.Field("spec.network")
	var podRanges, nodeAddresses, serviceRanges []string
	for _, node := range hostNodes {
		podRanges = append(podRanges, node.Spec.PodCIDRs...)
		for _, address := range node.Status.Addresses {
			nodeAddresses = append(nodeAddresses, address.Address)
		}
	}
	if podRanges == nil {
		r.Warn(site.NotChecked("a clash with the host cluster's pods", site.Problem{What: "its nodes show no range", Cure: "see that the cluster's pods and services lie outside that"}))
	}
	found, err := kube.List[serviceCIDR](ctx, k.host, serviceCIDRs, kube.Query{})
	if errors.Is(err, kube.ErrNotServed) {
		err = site.Problem{What: "before Kubernetes 1.33 it does not show their range", Cure: "see that the cluster's pods and services lie outside that"}
	}
	kube.Checked(r, "a clash with the host cluster's Services", err)
	for _, one := range found {
		serviceRanges = append(serviceRanges, one.Spec.CIDRs...)
	}
	used := slices.Concat(podRanges, nodeAddresses, serviceRanges)
	network := k.Revision.Cluster.Network
	for _, own := range []struct{ field, cidr, instead string }{{"pods", network.Pods, "10.243.0.0/16"}, {"services", network.Services, "10.95.0.0/16"}} {
		if shared := spec.Shared(spec.Addresses(own.cidr), spec.Addresses(used...)); len(shared.Ranges()) > 0 {
			cure := "choose a range that the host cluster does not use"
			if !spec.Addresses(own.instead).Overlaps(spec.Addresses(used...)) {
				cure += ", such as " + own.instead
			}
			r.Field(own.field).Error(fmt.Sprintf("%s holds %s, which the host cluster has for its own pods, Services or nodes", own.cidr, finding.Choices(spec.Prefixes(spec.Entries(shared)...))), cure)
		}
	}
}

func sizeOf(revision *v1.ClusterRevisionSpec, group string) v1.MachineSize {
	_, size := spec.Machines(&revision.Cluster, group)
	return *size
}
