package review

import (
	"fmt"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/autoscaler"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// pinAutoscalers records a release for each minor that the control plane has on its way.
// One that is recorded stays until a refresh, whatever the catalogue has learnt.
func (c *resolver) pinAutoscalers() {
	recorded, target := c.Revision.Autoscalers, versionOf(c.Revision.ImageOf(names.ControlPlane)).Minor
	first := slices.IndexFunc(c.Revision.Cluster.NodeGroups, func(group v1.NodeGroup) bool { return group.Autoscale != nil })
	if first < 0 {
		c.Revision.Autoscalers = nil
		return
	}
	isPinned := len(recorded) > 0 && autoscaler.MinorOf(recorded[len(recorded)-1]) == target
	if isPinned && !c.refresh {
		return
	}
	at := c.report.Field("spec.nodeGroups").Index(first).Field("autoscale")
	catalogue, err := c.options.Catalogue()
	if err != nil {
		ReportCatalogue(at, err)
		return
	}
	var newest v1.AutoscalerPin
	if newest.Version, newest.Repository = catalogue.Autoscaler(c.pins(), target); newest.Version == "" && !isPinned {
		at.Error(fmt.Sprintf("the catalogue has no cluster-autoscaler without known defects for Kubernetes 1.%d", target),
			`run "slipway versions refresh", or use replicas or another version`)
	}
	if newest.Version == "" {
		return
	} else if isPinned {
		recorded[len(recorded)-1] = newest
		return
	}

	c.Revision.Autoscalers = nil
	from, started := c.oldestMinors()[names.ControlPlane]
	for minor := from; started && minor < target; minor++ {
		var pin v1.AutoscalerPin
		if i := slices.IndexFunc(recorded, func(pin v1.AutoscalerPin) bool { return autoscaler.MinorOf(pin) == minor }); i >= 0 {
			pin = recorded[i]
		} else {
			pin.Version, pin.Repository = catalogue.Autoscaler(c.pins(), minor)
		}
		if pin.Version != "" {
			c.Revision.Autoscalers = append(c.Revision.Autoscalers, pin)
		}
	}
	c.Revision.Autoscalers = append(c.Revision.Autoscalers, newest)
}

// autoscalerUpdates names the release that a refresh would take in place of the one for the same minor.
func autoscalerUpdates(now, refreshed *v1.ClusterRevisionSpec) []string {
	version, _ := spec.ParseVersion(now.Image.Version)
	was, hasOne := autoscaler.PinFor(now, version.Minor)
	if is, keepsOne := autoscaler.PinFor(refreshed, version.Minor); hasOne && keepsOne && is != was && autoscaler.MinorOf(is) == version.Minor {
		return []string{autoscaler.Component + " " + is.Version}
	}
	return nil
}
