// Package review is the one path by which documents are judged. The CLI, the
// admission webhook, the plan and the cluster controller all call it; they
// differ only in what they already hold and in whether they go on to Check.
package review

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/ledger"
	"github.com/slipway-k8s/slipway/internal/plan"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/internal/stack"
	"github.com/slipway-k8s/slipway/internal/versions"
)

// maxFindings is more than are ever shown. Past it, a set that is refused
// anyway is judged no further.
const maxFindings = 10_000

const refreshCure = `run "slipway upgrade --refresh" on each that should take what it can of the new ones`

// Held is what a manager already has. Offline, it is empty.
type Held struct {
	Stack     stack.State
	Sites     []v1.Site
	Images    []v1.NodeImage
	Templates []v1.ClusterTemplate
	// Running holds the revision of each cluster under review that has started.
	Running map[v1.ObjectRef]*v1.ClusterRevisionSpec
	// Machines holds the machines of those clusters.
	Machines map[v1.ObjectRef][]explain.Machine
	// Host is the cluster that the manager runs in, if that is under review.
	Host v1.ObjectRef
	// Hosts holds the revision of each cluster that hosts, or would host, the control plane of one under review. Offline, it is nil.
	Hosts map[v1.ObjectRef]*v1.ClusterRevisionSpec
	// Guests holds what Guests returns for those under review.
	Guests map[v1.ObjectRef][]string
	// Reserved holds what every cluster, under review or not, has of the Sites' pools.
	Reserved map[v1.ObjectRef]v1.Reservation
}

// Schemas checks a rendered object against its CRD.
type Schemas interface {
	Violations(object *unstructured.Unstructured) ([]string, error)
}

// Options say what documents are judged against.
type Options struct {
	Providers site.Providers
	Held      Held
	// Schemas is needed for clusters with patches.
	Schemas Schemas
	// Catalogue, by default the built-in one, judges a Stack and a cluster's new version as of the day Today.
	Catalogue func() (*versions.Catalogue, error)
	Today     string
	// Secret reads a Site's credentials, for Check.
	Secret site.SecretReader
	// OwnSecrets reads those that the clusters of a namespace name.
	OwnSecrets func(namespace string) site.SecretReader
	// Copy, if set, returns a running cluster's copy, or nil if it has none.
	Copy func(ctx context.Context, namespace, clusterID string) (site.Credentials, error)
	// MayArrive makes a missing reference a warning. GitOps tools dry-run a
	// whole commit before they apply any of it, so admission cannot insist.
	MayArrive bool
}

// Result is the verdict on a set of documents.
type Result struct {
	Findings finding.List
	// Clusters holds those that resolved without error.
	Clusters []Cluster

	options   Options
	set       *spec.Set
	sites     map[string]*v1.Site
	images    map[string]*v1.NodeImage
	templates map[v1.ObjectRef]*v1.ClusterTemplate
	// faulty holds documents with errors, on which nothing further is built.
	faulty map[v1.ObjectRef]bool
	// ledger is nil until a cluster needs it.
	ledger *ledger.Ledger
}

// Cluster is a ManagedCluster and what it resolved to.
type Cluster struct {
	Object   *v1.ManagedCluster
	Provider site.Provider
	// Site is as it now is, or nil if it is gone or closed to the cluster.
	Site     *v1.Site
	Revision *v1.ClusterRevisionSpec
	// Running is the revision now in force, or nil for a new cluster.
	Running *v1.ClusterRevisionSpec
	// Machines are those that exist.
	Machines []explain.Machine
	// Hops are the versions at which groups stop on their way to the revision.
	Hops []plan.Hop
	// Replace names the machines that a new request asks to have replaced.
	Replace []string
	// refresh takes everything anew, where the running revision would otherwise stand.
	refresh bool
}

// Renderer returns the renderer of the revision.
func (c Cluster) Renderer() render.Renderer {
	return render.Renderer{Key: types.NamespacedName{Namespace: c.Object.Namespace, Name: c.Object.Name}, Revision: c.Revision, Provider: c.Provider}
}

// Changed reports whether the cluster is new or differs from what runs.
func (c Cluster) Changed() bool {
	return !equality.Semantic.DeepEqual(c.Running, c.Revision)
}

// Documents validates a set and resolves its clusters. It does no I/O.
func Documents(set *spec.Set, options Options) *Result {
	if options.Catalogue == nil {
		options.Catalogue = func() (*versions.Catalogue, error) { return versions.Builtin(), nil }
	}
	r := &Result{
		options: options, set: set,
		sites: byName(options.Held.Sites), images: byName(options.Held.Images), faulty: map[v1.ObjectRef]bool{},
		templates: map[v1.ObjectRef]*v1.ClusterTemplate{},
	}
	for i := range options.Held.Templates {
		r.templates[spec.Ref(&options.Held.Templates[i])] = &options.Held.Templates[i]
	}
	for _, object := range set.Stacks {
		r.judge(object, func(report finding.Report) { r.stack(report, object) })
	}
	for _, object := range set.Sites {
		r.judge(object, func(report finding.Report) { r.site(report, object) })
		r.sites[object.Name] = object
	}
	for _, object := range set.Images {
		r.judge(object, func(report finding.Report) { r.image(report, object) })
		if stored := r.images[object.Name]; stored != nil {
			// Its age decides between images of one version, and its status says whether it is imported.
			object = object.DeepCopy()
			object.CreationTimestamp, object.Status = stored.CreationTimestamp, stored.Status
		}
		r.images[object.Name] = object
	}
	for _, object := range set.Templates {
		r.judge(object, func(report finding.Report) { r.template(report, object) })
		r.templates[spec.Ref(object)] = object
	}
	for _, object := range set.Clusters {
		r.cluster(object)
	}
	return r
}

// judge runs one step on an object and reports whether it found no error.
func (r *Result) judge(object spec.Object, step func(finding.Report)) bool {
	before := len(r.Findings)
	if before > maxFindings && len(r.faulty) > 0 {
		r.faulty[spec.Ref(object)] = true
		return false
	}
	step(r.Findings.About(spec.Ref(object)))
	if r.Findings[before:].Refused() {
		r.faulty[spec.Ref(object)] = true
	}
	return !r.faulty[spec.Ref(object)]
}

func (r *Result) site(report finding.Report, object *v1.Site) {
	spec.ValidateSite(report, object)
	provider, settings := r.options.Providers.For(&object.Spec)
	if provider == nil {
		kinds := r.options.Providers.Kinds()
		report.Field("spec").Error("a Site needs exactly one provider's block",
			fmt.Sprintf("add one of: %s; write %s: {} for its defaults", finding.Choices(kinds), kinds[0]))
		return
	}
	provider.ValidateSite(report.Field("spec"), settings)
	if _, reason := WhyNot(provider, &v1.ManagedClusterSpec{ControlPlane: v1.ControlPlane{Type: v1.ControlPlaneKamaji}}); reason != "" && settings.Kamaji != nil {
		report.Field("spec.kamaji").Error(reason, "leave it out")
	}
	r.checkVariables(report.Field("spec").Field(provider.Kind()), provider, settings)
	spec.WarnOfOtherNetworks(report.Field("spec.networks"), settings.Networks, r.options.Providers.Kinds(), provider.Kind())
	ledger.ValidateNetworks(report.Field("spec.networks"), settings.Networks, r.options.Held.Reserved)

	if stored := r.sites[object.Name]; stored != nil {
		_, was := r.options.Providers.For(&stored.Spec)
		if was != nil && !equality.Semantic.DeepEqual(machineSettings(was), machineSettings(settings)) {
			report.Field("spec").Field(provider.Kind()).Warn("existing clusters keep the settings that they were made with", refreshCure)
		}
	}
}

func (r *Result) image(report finding.Report, object *v1.NodeImage) {
	before := len(r.Findings)
	spec.ValidateImage(report, object)
	wellFormed := !r.Findings[before:].Refused()
	if stored := r.images[object.Name]; stored != nil {
		spec.ValidateImageChange(report, stored, object)
	}
	at := r.findSite(report, object.Spec.Site)
	if at == nil {
		return
	}
	provider, _ := r.options.Providers.For(&at.Spec)
	if provider != nil {
		if _, reason := WhyNot(provider, &v1.ManagedClusterSpec{Bootstrap: spec.DefaultImage(object.Spec).Bootstrap}); reason != "" {
			report.Field("spec.os").Error(reason, "declare an image of another system")
			return
		}
	}
	if validator, ok := site.As[site.ImageValidator](provider); ok {
		if wellFormed {
			validator.ValidateImage(report.Field("spec"), spec.DefaultImage(object.Spec))
		}
	} else if at.Spec.Credentials == "" && object.Spec.Source != (v1.ImageSource{}) {
		report.Field("spec.source").Error("site "+finding.Quote(at.Name)+" is no cloud, and takes no imports", "leave it out, and run: "+spec.BuildCommand(at.Name, object.Spec.Version))
	}
}

func (r *Result) template(report finding.Report, object *v1.ClusterTemplate) {
	spec.ValidateTemplate(report, object)
	if stored := r.templates[spec.Ref(object)]; stored != nil && !spec.SameSpec(stored, object) {
		report.Field("spec").Warn("existing clusters keep the values that they took from the template", refreshCure)
	}
}

func (r *Result) findSite(report finding.Report, name string) *v1.Site {
	found := r.sites[name]
	if found == nil && name != "" {
		spec.ReportMissing(r.missing(report).Field("spec.site"), v1.KindSite, name, slices.Sorted(maps.Keys(r.sites)))
	}
	return found
}

func (r *Result) missing(report finding.Report) finding.Report {
	if r.options.MayArrive {
		return report.Gently()
	}
	return report
}

// machineSettings is the part of a Site that a cluster records. Who may do
// what at the site is always read afresh, and is not for one tenant to see of another.
// So are the credentials, and the pools from which a cluster may take more.
func machineSettings(settings *v1.SiteSpec) v1.SiteSpec {
	recorded := *settings.DeepCopy()
	recorded.AllowedNamespaces, recorded.AllowedPatches, recorded.Credentials = nil, nil, ""
	recorded.AllowedRepositories, recorded.WorkloadCredentials = nil, ""
	recorded.AllowedOverrides, recorded.Magnum = nil, nil
	for i := range recorded.Networks {
		network := &recorded.Networks[i]
		network.EndpointAddresses, network.NodeAddresses, network.ServiceAddresses, network.ServiceAddressesPerCluster = nil, nil, nil, nil
	}
	return recorded
}

func byName[T any, P interface {
	*T
	spec.Object
}](objects []T) map[string]P {
	named := make(map[string]P, len(objects))
	for i := range objects {
		named[P(&objects[i]).GetName()] = &objects[i]
	}
	return named
}
