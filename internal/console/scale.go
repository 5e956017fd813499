package console

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/spec"
)

type scaleForm struct {
	Lanes    []lane
	Group    lane
	Replicas string
	Remove   []string
}

// Removes reports whether a machine's box is ticked.
func (f scaleForm) Removes(machine string) bool { return slices.Contains(f.Remove, machine) }

func (c *Console) scale(w http.ResponseWriter, r *http.Request, m *operate.Manager, cluster *v1.ManagedCluster) error {
	machines, err := m.Machines(r.Context(), cluster)
	if err != nil {
		return err
	}
	typed := fieldsOf(r)
	form := scaleForm{Replicas: typed.text("replicas"), Remove: typed.values["remove"]}
	form.Lanes = slices.DeleteFunc(lanesOf(cluster, machines), func(l lane) bool { return !l.IsListed })
	if len(form.Lanes) == 0 {
		return operate.Refuse("cluster %s has no machines yet; its page says why", cluster.Name)
	}
	// The first node group comes after the control plane.
	name := cmp.Or(typed.text("group"), form.Lanes[min(1, len(form.Lanes)-1)].Name)
	i := slices.IndexFunc(form.Lanes, func(l lane) bool { return l.Name == name })
	if i < 0 {
		return cmp.Or(operate.CheckGroup(cluster, name), operate.Refuse("group %s has not begun yet; the cluster's page says why", finding.Quote(name)))
	}
	if form.Group = form.Lanes[i]; r.Method != http.MethodPost {
		form.Replicas = strconv.Itoa(int(form.Group.Desired))
	}

	return c.serveChange(w, r, page{Template: "scale", Title: "Scale " + cluster.Name}, changePage{Cluster: cluster, Form: form}, func(ctx context.Context) (proposal, error) {
		var mistakes finding.List
		report := mistakes.About(spec.Ref(cluster)).Field("replicas")
		scale := operate.Scale{Group: name, Replicas: parseCount(report, form.Replicas), Remove: form.Remove}
		// Edit refuses these too, but speaks of flags.
		switch ticked, left := len(scale.Remove), int(form.Group.Desired)-len(scale.Remove); {
		case scale.Replicas == nil && ticked == 0:
			report.Error("a count is required", "give one, or tick the machines to remove")
		case scale.Replicas != nil && ticked > 0 && int(*scale.Replicas) > left:
			report.Error(fmt.Sprintf("removing %s leaves at most %d", finding.Count(ticked, "machine"), left), "lower the count, or leave it empty")
		}
		if typed.err != nil || mistakes.Refused() {
			return proposal{answer: operate.NewAnswer(mistakes)}, typed.err
		}
		return proposeEdit(ctx, m, cluster, func(next *v1.ManagedCluster) error { return scale.Edit(ctx, m, next) })
	})
}
