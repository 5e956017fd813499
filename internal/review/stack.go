package review

import (
	"maps"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/addon"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/internal/stack"
	"github.com/slipway-k8s/slipway/internal/versions"
)

// ReportCatalogue refuses what could not be judged, because the catalogue could not be read.
func ReportCatalogue(report finding.Report, err error) {
	report.Error("the version was not checked: "+err.Error(), "correct or remove the catalogue.yaml in the plane's folder")
}

func (r *Result) stack(report finding.Report, object *v1.Stack) {
	before := len(r.Findings)
	if spec.ValidateStack(report, object); r.Findings[before:].Refused() {
		return
	}
	catalogue, err := r.options.Catalogue()
	if err != nil {
		ReportCatalogue(report.Field("spec.components"), err)
		return
	}
	r.options.Held.Stack.Judge(report, catalogue, object.Spec, r.options.Today)
}

// pins are those under which a cluster would run: of a Stack among the documents, or else of what is installed.
func (r *Result) pins() versions.Pins {
	if len(r.set.Stacks) > 0 {
		return r.options.Held.Stack.PinsOf(r.set.Stacks[0].Spec)
	}
	return r.options.Held.Stack.Pins()
}

// bindingPins are those whose limits hold for the cluster.
func (c *resolver) bindingPins() versions.Pins {
	pins := stack.Binding(c.pins(), stack.Uses(&c.Revision.Cluster))
	if operator := c.operatorOfHost(); operator != "" {
		pins[addon.KamajiOperator] = operator
	}
	return pins
}

// newVersions maps each version that a cluster takes up to the field that asks
// for it. One that already runs is never held against the cluster.
func (c *resolver) newVersions() map[string]finding.Report {
	var running []string
	if c.Running != nil {
		for _, group := range spec.Parts(&c.Running.Cluster) {
			running = append(running, c.Running.ImageOf(group).Spec.Version)
		}
	}
	fields := map[string]finding.Report{}
	for i, group := range c.Revision.Cluster.NodeGroups {
		fields[c.Revision.ImageOf(group.Name).Spec.Version] = c.report.Field("spec.nodeGroups").Index(i).Field("version")
	}
	fields[c.Revision.ImageOf(names.ControlPlane).Spec.Version] = c.report.Field("spec.version")
	maps.DeleteFunc(fields, func(version string, _ finding.Report) bool { return slices.Contains(running, version) })
	return fields
}
