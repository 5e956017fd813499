package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// resolver works out one cluster's next revision.
type resolver struct {
	*Result
	Cluster
	report finding.Report
	// request is the zero value unless it is new.
	request v1.Request
	// at is the cluster's Site, if it exists and may be used.
	at *v1.Site
}

func (r *Result) resolver(object *v1.ManagedCluster, report finding.Report) *resolver {
	ref := spec.Ref(object)
	c := &resolver{Result: r, report: report, Cluster: Cluster{Object: object, Running: r.options.Held.Running[ref], Machines: r.options.Held.Machines[ref]}}
	// Validation reports a request that cannot be read.
	c.request = spec.ReadRequest(new(finding.List).About(ref), object)
	if c.Running != nil {
		if c.request.Serial <= c.Running.Request {
			c.request = v1.Request{}
		}
		c.refresh = c.request.Refresh || object.Spec.Revision != "" && object.Spec.Revision != c.Running.Cluster.Revision
	}
	return c
}

func (r *Result) cluster(object *v1.ManagedCluster) {
	var c *resolver
	resolved := false
	accepted := r.judge(object, func(report finding.Report) {
		c = r.resolver(object, report)
		if resolved = c.resolve() && c.reserve(); resolved && c.Changed() {
			routed := c.route()
			c.checkSiteRules()
			resolved = c.checkPatches() && routed
		}
	})
	if accepted && resolved {
		c.Site = c.at
		r.Clusters = append(r.Clusters, c.Cluster)
	}
}

// Updates lists what a cluster that resolved would take on a refresh.
func (r *Result) Updates(cluster Cluster) (updates []string) {
	scratch := *r
	scratch.Findings = nil
	c := scratch.resolver(cluster.Object, scratch.Findings.About(spec.Ref(cluster.Object)))
	c.Running, c.refresh = cluster.Revision, true
	resolved, now := c.resolve(), cluster.Revision
	if c.Revision == nil {
		return nil
	}
	for _, group := range spec.Parts(&now.Cluster) {
		image := c.Revision.ImageOf(group)
		if update := fmt.Sprintf("image %s (Kubernetes %s)", image.Name, image.Spec.Version); resolved && image != now.ImageOf(group) && !slices.Contains(updates, update) {
			updates = append(updates, update)
		}
	}
	if resolved {
		updates = append(updates, newerPins(cluster, c.Cluster)...)
	}
	if !resolved || c.Revision.Renderer != now.Renderer {
		// Their defaults are no template's.
		c.Revision.Cluster.Addons = now.Cluster.Addons
	}
	if !equality.Semantic.DeepEqual(c.Revision.Site, now.Site) {
		updates = append(updates, "new settings of Site "+now.Cluster.Site)
	}
	if !equality.Semantic.DeepEqual(c.Revision.Cluster, now.Cluster) {
		updates = append(updates, "new values of ClusterTemplate "+now.Cluster.ClusterTemplate)
	}
	if c.Revision.Renderer != now.Renderer {
		updates = append(updates, "the defaults of this Slipway")
	}
	return append(updates, autoscalerUpdates(now, c.Revision)...)
}

// resolve fills in the revision, and reports whether it is whole. Each step
// runs even after an earlier one failed, so that one run reports every mistake.
func (c *resolver) resolve() bool {
	template, ok := c.findTemplate()
	if !ok {
		spec.ValidatePartialCluster(c.report, c.Object)
		return false
	}
	merged := &v1.ManagedCluster{ObjectMeta: c.Object.ObjectMeta, Spec: spec.WithTemplate(&c.Object.Spec, template)}
	before := len(c.Findings)
	spec.ValidateCluster(c.report, merged)
	wellFormed := !c.Findings[before:].Refused()

	asked := spec.DefaultCluster(&merged.Spec)
	// A pause must work whatever else is refused or held, so it is read from the object.
	asked.Paused = nil
	c.findAllowedSite(asked.Site)
	switch {
	case c.Running != nil:
		c.Revision, asked.Revision = c.Running.DeepCopy(), cmp.Or(asked.Revision, c.Running.Cluster.Revision)
		if wellFormed {
			spec.ValidateClusterChange(c.report, c.Running, &asked)
		}
	case c.at != nil:
		c.Revision = &v1.ClusterRevisionSpec{ID: names.ClusterID(c.Object.Namespace, c.Object.Name, string(c.Object.UID)), Renderer: render.Revision}
	default:
		return false
	}
	c.Revision.Cluster, c.Revision.Template = asked, template.DeepCopy()
	hasSite := c.takeSite()
	if hasSite && !c.suitsSite() {
		return false
	}
	// At another site, or with another bootstrap, every image would be reported as missing too.
	hasImages := (c.Running == nil || c.Running.Cluster.Site == asked.Site && spec.IsTalos(&c.Running.Cluster) == spec.IsTalos(&asked)) && c.chooseImages()
	if !hasSite {
		return false
	}
	onNetwork := c.takeNetwork()
	spec.WarnOfOtherOverrides(c.report, &asked, c.Provider.Kind())
	c.Provider.ValidateCluster(c.report.Field("spec"), &c.Revision.Site, &asked)
	c.checkOwnCredentials()
	c.checkOverrides()
	c.takeRequest()
	if hasImages {
		c.pinAutoscalers()
	}
	if hasImages && onNetwork && !c.Findings[before:].Refused() {
		c.takeAddons()
		c.checkCombination()
	}
	if validator, ok := site.As[site.ChangeValidator](c.Provider); ok && c.Running != nil && hasImages && !c.Findings[before:].Refused() {
		validator.ValidateChange(c.report.Field("spec"), c.Running, c.Revision)
	}
	return hasImages && onNetwork && !c.Findings[before:].Refused()
}

// findTemplate returns the values of the cluster's template, if it names one.
func (c *resolver) findTemplate() (*v1.ManagedClusterSpec, bool) {
	name := c.Object.Spec.ClusterTemplate
	ref := v1.ObjectRef{Kind: v1.KindClusterTemplate, Namespace: c.Object.Namespace, Name: name}
	switch found := c.templates[ref]; {
	case name == "":
		return nil, true
	case c.Running != nil && c.Running.Cluster.ClusterTemplate == name && (!c.refresh || found == nil):
		return c.Running.Template, true
	case found != nil:
		return &found.Spec, !c.faulty[ref]
	}
	var known []string
	for other := range c.templates {
		if other.Namespace == ref.Namespace {
			known = append(known, other.Name)
		}
	}
	slices.Sort(known)
	spec.ReportMissing(c.missing(c.report).Field("spec.clusterTemplate"), ref.Kind, name, known)
	return nil, false
}

func (c *resolver) findAllowedSite(name string) {
	c.at = c.findSite(c.report, name)
	if c.at != nil && !spec.AllowsNamespace(&c.at.Spec, c.Object.Namespace) {
		// The Site's edit may be in the same commit as the cluster.
		c.missing(c.report).Field("spec.site").Error(
			fmt.Sprintf("site %s does not allow clusters in namespace %s", finding.Quote(name), finding.Quote(c.Object.Namespace)),
			"add the namespace to the Site's spec.allowedNamespaces")
		c.at = nil
	}
}

// takeSite records the Site's settings if the cluster is new or refreshed, and finds the provider.
func (c *resolver) takeSite() bool {
	if c.Running == nil || c.refresh && c.at != nil {
		provider, settings := c.options.Providers.For(&c.at.Spec)
		if !c.usable(c.report.Field("spec.site"), c.at, func(own finding.Report) {
			if provider != nil {
				spec.ValidateSiteNetworks(own.Field("spec.networks"), settings.Networks)
				provider.ValidateSite(own.Field("spec"), settings)
			}
		}) {
			return false
		}
		switch {
		case provider == nil:
		case c.Running == nil:
			c.Revision.Site = machineSettings(settings)
		case provider.Handles(&c.Running.Site):
			c.Revision.Site = machineSettings(new(provider.Refresh(&c.Running.Site, settings)))
		}
		c.keepHost()
		c.Revision.Renderer = max(c.Revision.Renderer, render.Revision)
	}
	if c.Provider, _ = c.options.Providers.For(&c.Revision.Site); c.Provider == nil || c.Revision.Renderer > render.Revision {
		c.report.Error("the cluster or its Site was stored by a newer Slipway", "run that version or a later one")
		return false
	}
	return true
}

// takeRequest records a new request, and forgets what was kept of groups that are gone.
func (c *resolver) takeRequest() {
	next, groups := c.Revision, spec.Groups(&c.Revision.Cluster)
	maps.DeleteFunc(next.Replacements, func(group string, _ int32) bool { return !slices.Contains(groups, group) })
	maps.DeleteFunc(next.Failures, func(group string, _ v1.Failures) bool { return !slices.Contains(groups, group) })
	next.ImageLocations = slices.DeleteFunc(next.ImageLocations, func(at v1.ImageLocation) bool { return !slices.Contains(groups, at.Group) })
	next.Request = max(next.Request, c.request.Serial)
	if c.Running == nil {
		return
	}
	replaceGroups := c.request.ReplaceGroups
	for _, machine := range c.Machines {
		switch {
		case !slices.Contains(c.request.ReplaceMachines, machine.Name):
		case isInEtcd(machine) && !slices.ContainsFunc(c.Machines, func(other explain.Machine) bool { return isInEtcd(other) && other.Name != machine.Name }):
			// It holds the only copy of etcd, so its successor has to come first.
			replaceGroups = append(replaceGroups, machine.Group)
		default:
			c.Replace = append(c.Replace, machine.Name)
		}
	}
	for _, group := range groups {
		if slices.Contains(replaceGroups, group) {
			if next.Replacements == nil {
				next.Replacements = map[string]int32{}
			}
			next.Replacements[group] = next.Request
		}
	}
}

func isInEtcd(machine explain.Machine) bool {
	return machine.Group == names.ControlPlane && machine.Node != "" && machine.Phase != explain.Deleting
}

// usable reports whether a cluster can be built on a Site or NodeImage. One
// that the manager holds may have been stored under older rules, or past the
// webhook, and its mistakes have no document of their own to be reported at.
func (r *Result) usable(report finding.Report, object spec.Object, validate func(finding.Report)) bool {
	ref := spec.Ref(object)
	if r.faulty[ref] {
		return false
	}
	var own finding.List
	validate(own.About(ref))
	if own.Refused() {
		report.Error(fmt.Sprintf("the stored %s %s is not valid: %s", ref.Kind, finding.Quote(ref.Name), own.Summary()), "correct or replace it first")
	}
	return !own.Refused()
}
