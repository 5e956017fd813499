package console

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/spec"
)

type upgradeForm struct {
	operate.Upgrade
	// Targets is empty for a user who may not read the images, and who types a version.
	Targets []target
}

type target struct {
	Version   string
	EndOfLife deadline
	IsCurrent bool
}

func (c *Console) upgrade(w http.ResponseWriter, r *http.Request, m *operate.Manager, cluster *v1.ManagedCluster) error {
	images, _, err := c.images(r.Context())
	if err != nil {
		return err
	}
	typed := fieldsOf(r)
	form := upgradeForm{Upgrade: operate.Upgrade{To: typed.text("version"), Image: typed.text("image"), Group: typed.text("group"), Refresh: typed.values.Has("refresh")}}
	// The spec is ahead of the cluster while a plan is held.
	asked := cmp.Or(cluster.Spec.Version, cluster.Status.Version)
	if upgrades := slices.DeleteFunc(upgradesOf(cluster, images), func(version string) bool { return version == asked }); len(upgrades) > 0 {
		for i, version := range append([]string{asked}, upgrades...) {
			form.Targets = append(form.Targets, target{version, deadlineOf(c.Catalogue.KubernetesEndOfLife(version), endOfLifeNotice, time.Now()), i == 0})
		}
		if r.Method != http.MethodPost {
			form.To = cmp.Or(form.To, upgrades[0])
		}
	}

	return c.serveChange(w, r, page{Template: "upgrade", Title: "Upgrade " + cluster.Name}, changePage{Cluster: cluster, Form: form}, func(ctx context.Context) (proposal, error) {
		if mistakes := form.check(); typed.err != nil || mistakes.Refused() {
			return proposal{answer: operate.NewAnswer(mistakes)}, typed.err
		}
		withdraws := form.Refresh && operate.PendingRequest(cluster).Serial > 0
		proposed, err := proposeEdit(ctx, m, cluster, func(next *v1.ManagedCluster) error {
			if err := form.Edit(next); err != nil || !form.Refresh {
				return err
			}
			return operate.Request(next, v1.Request{Refresh: true})
		})
		if withdraws {
			proposed.answer.Findings.About(spec.Ref(cluster)).Warn("this withdraws an earlier request, which has not begun", "let that finish first, if it is still wanted")
		}
		return proposed, err
	})
}

// check comes before Edit, whose own refusals speak of flags.
func (f upgradeForm) check() (mistakes finding.List) {
	r := mistakes.About(v1.ObjectRef{}).Field("spec.version")
	switch _, ok := spec.ParseVersion(f.To); {
	case f.To != "" && !ok:
		r.Error(finding.Quote(f.To)+" is not a Kubernetes version", "give one such as 1.34 or 1.34.3")
	case f.To == "" && f.Image == "" && !f.Refresh:
		r.Error("there is nothing to upgrade to", "give a version or an image, or take the updates that wait")
	case f.Group != "" && f.Refresh:
		r.Error("updates are taken by the whole cluster", "choose the whole cluster, or leave the updates")
	}
	return mistakes
}
