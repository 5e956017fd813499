package console

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/internal/versions"
)

const maxDocumentSize = 256 << 10

// createForm has the fields that most clusters need. Any other is written in YAML.
type createForm struct {
	Name, Namespace, Site, Version, Template string
	ControlPlane, Workers                    machinesForm
	NeedsApproval                            bool

	// Document takes the place of the fields, if AsYAML is set.
	Document string
	AsYAML   bool

	// These are suggestions, as far as the user may read them.
	Sites, Versions, Templates []string
}

type machinesForm struct {
	// Prefix starts the inputs' names, and Field is the machines' place in the document.
	Legend, Prefix, Field               string
	Replicas, CPU, Memory, Disk, Flavor string
}

func (f *fields) machines(legend, prefix, field string) machinesForm {
	return machinesForm{
		legend, prefix, field,
		f.text(prefix + "-replicas"), f.text(prefix + "-cpu"), f.text(prefix + "-memory"), f.text(prefix + "-disk"), f.text(prefix + "-flavor"),
	}
}

// Machines lists the two alike parts of the form.
func (f *createForm) Machines() []machinesForm { return []machinesForm{f.ControlPlane, f.Workers} }

func (c *Console) create(w http.ResponseWriter, r *http.Request) error {
	typed := fieldsOf(r)
	form := &createForm{
		Name: typed.text("name"), Namespace: cmp.Or(typed.text("namespace"), c.Manager.Namespace), Site: typed.text("site"),
		Version: typed.text("version"), Template: typed.text("template"),
		ControlPlane: typed.machines("Control plane", "control-plane", "spec.controlPlane"), Workers: typed.machines("Workers", "worker", "spec.nodeGroups[0]"),
		NeedsApproval: typed.values.Has("approval"), Document: r.PostFormValue("document"), AsYAML: r.PostForm.Has("document"),
	}
	// Suggestions are not worth losing a filled-in form for.
	if err := c.suggest(r.Context(), form); err != nil && r.Method != http.MethodPost {
		return err
	}
	if r.Method != http.MethodPost && len(form.Sites) == 1 {
		form.Site = cmp.Or(form.Site, form.Sites[0])
	}
	return c.serveChange(w, r, page{Template: "create", Title: "New cluster"}, changePage{Form: form}, func(ctx context.Context) (proposal, error) {
		if !form.AsYAML {
			var mistakes finding.List
			document, err := documentOf(form.cluster(mistakes.About(v1.ObjectRef{})))
			if err := cmp.Or(typed.err, err); err != nil || mistakes.Refused() {
				return proposal{answer: operate.NewAnswer(mistakes)}, err
			}
			form.Document, form.AsYAML = document, typed.values.Has("as-yaml")
		}
		proposed, err := c.proposeNew(ctx, form.Document)
		if !form.AsYAML {
			// The lines are those of a document that is not on the page.
			for i := range proposed.answer.Findings {
				proposed.answer.Findings[i].Line = 0
			}
		}
		return proposed, err
	})
}

func (c *Console) suggest(ctx context.Context, form *createForm) error {
	images, _, imagesErr := c.images(ctx)
	for _, image := range slices.Backward(images) {
		if image.Spec.Version != "" {
			form.Versions = append(form.Versions, versions.Minor(image.Spec.Version))
		}
	}
	form.Versions = slices.Compact(form.Versions)
	var sitesErr, templatesErr error
	form.Sites, sitesErr = c.Manager.Names(ctx, v1.KindSite, "")
	form.Templates, templatesErr = c.Manager.Names(ctx, v1.KindClusterTemplate, c.Manager.Namespace)
	_, err := unlessForbidden(cmp.Or(imagesErr, sitesErr, templatesErr))
	return err
}

// cluster leaves out what was left empty, so that a template's value or the default holds.
func (f *createForm) cluster(r finding.Report) *v1.ManagedCluster {
	cluster := &v1.ManagedCluster{
		ObjectMeta: metav1.ObjectMeta{Name: f.Name, Namespace: f.Namespace},
		Spec:       v1.ManagedClusterSpec{Site: f.Site, Version: f.Version, ClusterTemplate: f.Template},
	}
	cluster.Spec.ControlPlane.Replicas, cluster.Spec.ControlPlane.Size = f.ControlPlane.parse(r)
	// A group that is listed would set the template's aside.
	if replicas, size := f.Workers.parse(r); f.Template == "" || replicas != nil || size != (v1.MachineSize{}) {
		cluster.Spec.NodeGroups = []v1.NodeGroup{{Name: "default", Replicas: replicas, Size: size}}
	}
	if f.NeedsApproval {
		cluster.Spec.Approval = v1.ApprovalManual
	}
	return cluster
}

func (m machinesForm) parse(r finding.Report) (replicas *int32, size v1.MachineSize) {
	r = r.Field(m.Field)
	return parseCount(r.Field("replicas"), m.Replicas), v1.MachineSize{Flavor: m.Flavor, CPU: parseCount(r.Field("size.cpu"), m.CPU), Memory: m.Memory, Disk: m.Disk}
}

// proposeNew reads and plans a document as "slipway apply" does, but never changes a cluster that exists.
func (c *Console) proposeNew(ctx context.Context, document string) (p proposal, err error) {
	if len(document) > maxDocumentSize {
		return p, operate.Refuse("the document is larger than %d KiB; put it in a file, and use slipway apply", maxDocumentSize>>10)
	}
	reader := &spec.Reader{Namespace: c.Manager.Namespace}
	reader.ReadFile("cluster.yaml", []byte(document))
	if len(reader.Set.Clusters) != 1 || len(reader.Set.Objects()) != 1 {
		if p.answer.Findings = reader.With(nil); p.answer.Findings.Refused() {
			return p, nil
		}
		return p, operate.Refuse("this form takes one ManagedCluster; use slipway apply for anything else")
	}
	p.next = reader.Set.Clusters[0]
	m := c.Manager.In(p.next.Namespace)
	if len(validation.IsDNS1123Label(m.Namespace)) > 0 {
		p.answer.Findings.About(spec.Ref(p.next)).Field("metadata.namespace").Error(finding.Quote(m.Namespace)+" is not a legal name", "use at most 63 lower-case letters, digits and dashes")
	} else if _, err = m.Cluster(ctx, p.next.Name); err == nil {
		p.answer.Findings.About(spec.Ref(p.next)).Field("metadata.name").Error("the namespace has a cluster of this name", "choose another name")
	} else if errors.As(err, new(operate.MissingError)) {
		p.answer, err = m.Ask(ctx, &reader.Set)
	}
	p.answer.Findings = reader.With(p.answer.Findings)
	p.store = func(ctx context.Context) error { return m.Create(ctx, p.next, operate.FieldOwner) }
	return p, err
}
