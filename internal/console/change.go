package console

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// The button that applies a plan carries its fingerprint in this field.
const applyField = "apply"

var errPlanChanged = &problem{
	Status: http.StatusConflict, Title: "This is no longer the plan that you saw",
	Cure: "The form, the cluster or its machines have changed, and nothing was stored. Read the new plan before you go on.",
}

// proposal is a change with the manager's answer to it.
type proposal struct {
	// stored is nil for a new cluster.
	stored, next *v1.ManagedCluster
	answer       operate.Answer
	store        func(context.Context) error
}

// fingerprint covers the cluster that was read, what it would become, and the plan.
func (p proposal) fingerprint() (string, error) {
	read := cmp.Or(p.stored, &v1.ManagedCluster{})
	data, err := json.Marshal([]any{
		read.UID, read.Generation, p.next.Namespace, p.next.Name, p.next.Labels, p.next.Annotations, p.next.Spec, p.answer.Clusters, p.answer.Changes,
	})
	return fmt.Sprintf("%x", sha256.Sum256(data)), err
}

// changePage is a form, beside what it would do.
type changePage struct {
	// Cluster is nil for a new one.
	Cluster  *v1.ManagedCluster
	Form     any
	Problem  *problem
	Findings finding.List
	Preview  *preview
}

// Invalid reports whether an error is about a field of the document.
func (p changePage) Invalid(field string) bool {
	return slices.ContainsFunc(p.Findings.Errors(), func(f v1.Finding) bool { return f.Field == field })
}

// preview is what a user says yes to.
type preview struct {
	// Plan is nil if no machine or add-on is touched.
	Plan     *shownPlan
	Document []line
	// Fingerprint is empty if nothing would change.
	Fingerprint                   string
	Disrupts, IsPaused, Simulated bool
}

// serveChange shows a form and, once that is sent, its plan. The console remembers no plan: a yes
// sends the form again with the plan's fingerprint, and is stored only if a new plan has the same.
func (c *Console) serveChange(w http.ResponseWriter, r *http.Request, p page, content changePage, propose func(context.Context) (proposal, error)) error {
	status := http.StatusOK
	if r.Method == http.MethodPost {
		proposed, err := propose(r.Context())
		if content.Findings = proposed.answer.Findings; err == nil && !content.Findings.Refused() {
			content.Preview, err = proposed.preview()
		}
		switch shown := r.PostFormValue(applyField); {
		case content.Preview == nil, shown == "":
		case shown != content.Preview.Fingerprint:
			err = errPlanChanged
		default:
			if err = proposed.store(r.Context()); err == nil {
				http.Redirect(w, r, c.pathOf(proposed.next), http.StatusSeeOther)
				return nil
			}
			content.Preview = nil
		}
		if err != nil {
			content.Problem = problemOf(err)
			status = content.Problem.Status
		} else if content.Findings.Refused() {
			status = http.StatusUnprocessableEntity
		}
	}
	p.Section, p.Content = "fleet", content
	c.render(w, status, p)
	return nil
}

func (p proposal) preview() (*preview, error) {
	before, beforeErr := documentOf(cmp.Or(p.stored, p.next))
	after, afterErr := documentOf(p.next)
	fingerprint, err := p.fingerprint()
	if err := cmp.Or(beforeErr, afterErr, err); err != nil {
		return nil, err
	}
	shown := &preview{Document: compare(before, after), Disrupts: p.answer.Disruption() != "", IsPaused: p.next.Spec.IsPaused(), Simulated: p.answer.Simulated}
	if len(p.answer.Clusters) > 0 {
		shown.Plan = showPlan(p.answer.Clusters[0].PlanSummary, p.answer.ChangesOf(p.answer.Clusters[0]))
	}
	if p.answer.ChangesAnything() {
		shown.Fingerprint = fingerprint
	}
	return shown, nil
}

// proposeEdit takes a stored cluster through an edit and its plan, as the commands do.
func proposeEdit(ctx context.Context, m *operate.Manager, stored *v1.ManagedCluster, edit func(*v1.ManagedCluster) error) (p proposal, err error) {
	p = proposal{stored: stored, next: stored.DeepCopy()}
	if err := edit(p.next); err != nil {
		return p, err
	}
	if p.answer, err = m.Ask(ctx, &spec.Set{Clusters: []*v1.ManagedCluster{p.next}}); err != nil || p.answer.Findings.Refused() {
		return p, err
	}
	owner, err := m.GitOpsOwner(ctx, stored)
	if owner != "" && !spec.SameSpec(stored, p.next) {
		p.answer.Findings.About(spec.Ref(stored)).Warn(owner+" owns this cluster, and may undo this", "make the same change in its source")
	}
	p.store = func(ctx context.Context) error {
		_, err := m.StoreEdit(ctx, stored, p.next, p.answer)
		return err
	}
	return p, cmp.Or(err, operate.CheckRemovals(stored, p.next, p.answer))
}
