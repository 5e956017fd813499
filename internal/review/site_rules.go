package review

import (
	"fmt"
	"maps"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// checkVariables refuses a site that its provider is not told of, since the machines would be made at another.
func (r *Result) checkVariables(report finding.Report, provider site.Provider, settings *v1.SiteSpec) {
	configurer, ok := site.As[site.Configurer](provider)
	stack := r.options.Held.Stack.Stored
	if len(r.set.Stacks) > 0 {
		stack = r.set.Stacks[0]
	}
	if !ok || stack == nil {
		return
	}
	needed := configurer.Variables(settings)
	for _, component := range slices.Sorted(maps.Keys(needed)) {
		pin, isPinned := stack.Spec.Components[component]
		for _, name := range slices.Sorted(maps.Keys(needed[component])) {
			cure := fmt.Sprintf("set the Stack's spec.components.%s.variables.%s to %s, if no other Site needs it", component, name, finding.Quote(needed[component][name]))
			if value, isSet := pin.Variables[name]; isPinned && !isSet {
				report.Warn(fmt.Sprintf("the Stack does not say which %s the %s provider has", name, component), cure)
			} else if isSet && value != needed[component][name] {
				// The Stack's edit may be in the same commit as the Site.
				r.missing(report).Error(fmt.Sprintf("the %s provider serves one site, and the Stack gives it another %s", component, name), cure)
			}
		}
	}
}

// checkSiteRules holds a changed cluster to what its provider asks of the Stack, and of images
// that have no document here: the cluster's own, and those stored before their Site.
func (c *resolver) checkSiteRules() {
	c.checkVariables(c.report.Field("spec.site"), c.Provider, &c.Revision.Site)
	validator, ok := site.As[site.ImageValidator](c.Provider)
	if !ok {
		return
	}
	for _, image := range c.bootImages() {
		var own finding.List
		if validator.ValidateImage(own.About(v1.ObjectRef{}), spec.DefaultImage(image.Spec)); own.Refused() {
			c.report.Field("spec.version").Error(fmt.Sprintf("image %s does not fit the site: %s", finding.Quote(image.Name), own.Errors()[0].Problem), own.Errors()[0].Cure)
		}
	}
}
