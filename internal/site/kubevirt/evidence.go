package kubevirt

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/kube"
)

// owned lists a cluster's objects in the host cluster, by the label that its templates give them.
func (c *connection) owned(ctx context.Context, revision *v1.ClusterRevisionSpec, resource schema.GroupVersionResource) ([]object, error) {
	host, err := c.reach(ctx, &revision.Site)
	if err != nil {
		return nil, err
	}
	return kube.List[object](ctx, host, resource, kube.Query{Namespace: revision.Site.KubeVirt.Namespace, Labels: v1.LabelClusterID + "=" + revision.ID})
}

// BootLog implements site.Connection. It follows a machine from its VM over its disk to its running instance.
func (c *connection) BootLog(ctx context.Context, revision *v1.ClusterRevisionSpec, machine string) []string {
	all, vmsErr := c.owned(ctx, revision, vms)
	disks, disksErr := c.owned(ctx, revision, dataVolumes)
	running, runningErr := c.owned(ctx, revision, instances)
	if err := cmp.Or(vmsErr, disksErr, runningErr); err != nil {
		return site.NotRead(err)
	}
	vm, exists := kube.Find(all, machine)
	if !exists {
		return []string{"the host cluster has no VM called " + machine}
	}
	lines := []string{fmt.Sprintf("VM %s is %s", vm.Path(), cmp.Or(vm.Status.PrintableStatus, "not yet seen by KubeVirt"))}
	if failure := vm.Status.Conditions.Get("Failure"); failure.IsTrue() {
		lines = append(lines, "it failed"+failure.Because())
	}
	if disk, exists := kube.Find(disks, machine+"-"+rootDisk); exists && disk.Status.Phase != "Succeeded" {
		why := cmp.Or(disk.Status.Conditions.Get("Running").Because(), disk.Status.Conditions.Get("Bound").Because())
		lines = append(lines, "its disk is "+cmp.Or(disk.Status.Phase, "not yet seen by CDI")+why)
	}
	switch instance, exists := kube.Find(running, machine); {
	case !exists:
	case instance.Status.NodeName == "":
		lines = append(lines, "it is on no host node"+instance.Status.Conditions.Get("PodScheduled").Because())
	case len(instance.Status.Interfaces) == 0 || instance.Status.Interfaces[0].IPAddress == "":
		lines = append(lines, "it runs on "+instance.Status.NodeName+", and reports no address: check the network's DHCP, and that the image has qemu-guest-agent")
	default:
		lines = append(lines, fmt.Sprintf("it runs on %s with the address %s; for its console run: virtctl console -n %s %s",
			instance.Status.NodeName, instance.Status.Interfaces[0].IPAddress, vm.Namespace, machine))
	}
	return lines
}

// ListMachines implements site.Census.
func (c *connection) ListMachines(ctx context.Context, _ string, revision *v1.ClusterRevisionSpec) ([]string, error) {
	found, err := c.owned(ctx, revision, vms)
	return kube.Names(found), err
}

// Leftovers implements site.Connection.
func (c *connection) Leftovers(ctx context.Context, _ string, revision *v1.ClusterRevisionSpec) (left []string) {
	for _, kind := range []struct {
		name     string
		resource schema.GroupVersionResource
	}{{"VM", vms}, {"DataVolume", dataVolumes}, {"Service", services}} {
		found, err := c.owned(ctx, revision, kind.resource)
		if err != nil && !errors.Is(err, kube.ErrNotServed) {
			return append(left, site.NotListed(kind.name+"s", err)...)
		}
		for _, one := range found {
			// The provider does not wait for what it has deleted.
			if one.DeletionTimestamp == nil && len(one.OwnerReferences) == 0 {
				left = append(left, kind.name+" "+one.Path())
			}
		}
	}
	return left
}
