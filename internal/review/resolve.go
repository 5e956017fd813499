package review

import (
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// cluster judges a ManagedCluster. Each step runs even after an earlier one
// failed, so that one run reports every mistake.
func (r *Result) cluster(object *v1.ManagedCluster) {
	cluster := Cluster{Object: object, Running: r.options.Held.Running[spec.Ref(object)]}
	asked := spec.DefaultCluster(&object.Spec)

	wellFormed := r.judge(object, func(report finding.Report) { spec.ValidateCluster(report, object) })
	accepted := r.judge(object, func(report finding.Report) {
		found := r.allowedSite(report, object)
		switch {
		case cluster.Running != nil:
			cluster.Revision = cluster.Running.DeepCopy()
			if wellFormed {
				spec.ValidateClusterChange(report, cluster.Running, &asked)
			}
		case found != nil:
			cluster.Revision = r.firstRevision(report, object, &asked, found)
		}
		if cluster.Revision == nil {
			return
		}
		cluster.Revision.Cluster = asked
		cluster.Provider, _ = r.options.Providers.For(&cluster.Revision.Site)
		if cluster.Provider == nil || cluster.Revision.Renderer > render.Revision {
			report.Error("the cluster or its Site was stored by a newer Slipway", "run that version or a later one")
			return
		}
		cluster.Provider.ValidateCluster(report.Field("spec"), &cluster.Revision.Site, &asked)
	})
	if accepted && cluster.Revision != nil && cluster.Revision.ImageName != "" {
		r.Clusters = append(r.Clusters, cluster)
	}
}

// allowedSite returns the cluster's Site, if its namespace may use it.
func (r *Result) allowedSite(report finding.Report, object *v1.ManagedCluster) *v1.Site {
	found := r.findSite(report, object.Spec.Site)
	if found != nil && !slices.Contains(spec.AllowedNamespaces(&found.Spec), object.Namespace) {
		// The Site's edit may be in the same commit as the cluster.
		r.missing(report).Field("spec.site").Error(
			fmt.Sprintf("site %s does not allow clusters in namespace %s", finding.Quote(found.Name), finding.Quote(object.Namespace)),
			"add the namespace to the Site's spec.allowedNamespaces")
		return nil
	}
	return found
}

// firstRevision resolves a new cluster as far as it can. The result has no
// image if none could be chosen, and is nil if the Site is faulty.
func (r *Result) firstRevision(report finding.Report, object *v1.ManagedCluster, asked *v1.ManagedClusterSpec, found *v1.Site) *v1.ClusterRevisionSpec {
	revision := &v1.ClusterRevisionSpec{
		ID:       names.ClusterID(object.Namespace, object.Name, string(object.UID)),
		Renderer: render.Revision,
	}
	if _, ok := spec.ParseVersion(asked.Version); ok {
		image := spec.ChooseImage(report.Field("spec"), r.missing(report).Field("spec"), asked, slices.Collect(maps.Values(r.images)))
		if image != nil && r.usable(report.Field("spec.version"), image, func(own finding.Report) {
			spec.ValidateImage(own, &v1.NodeImage{ObjectMeta: metav1.ObjectMeta{Name: image.Name}, Spec: image.Spec})
		}) {
			revision.ImageName, revision.Image = image.Name, spec.DefaultImage(image.Spec)
		}
	}
	provider, settings := r.options.Providers.For(&found.Spec)
	if !r.usable(report.Field("spec.site"), found, func(own finding.Report) {
		if provider != nil {
			provider.ValidateSite(own.Field("spec"), settings)
		}
	}) {
		return nil
	}
	if provider != nil {
		revision.Site = machineSettings(settings)
	}
	return revision
}

// usable reports whether a new cluster can be built on a Site or NodeImage. One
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
