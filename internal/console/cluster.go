package console

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/operate"
)

const maxEvents = 30

type clusterPage struct {
	summary
	Lanes    []lane
	Held     *shownPlan
	Events   []event
	Document []line

	MayEdit, MayAdminister, MayObtainAccess bool
}

type event struct {
	When            time.Time
	Reason, Message string
	IsWarning       bool
}

func (c *Console) cluster(w http.ResponseWriter, r *http.Request, m *operate.Manager, cluster *v1.ManagedCluster) error {
	ctx := r.Context()
	machines, machinesErr := m.Machines(ctx, cluster)
	events, eventsErr := m.Events(ctx, cluster)
	images, _, imagesErr := c.images(ctx)
	document, err := documentOf(cluster)
	if err := cmp.Or(machinesErr, eventsErr, imagesErr, err); err != nil {
		return err
	}
	content := clusterPage{
		summary: summarize(cluster, images, c.Catalogue, time.Now()), Lanes: lanesOf(cluster, machines),
		Events: newestOf(events), Document: compare(document, document),
	}
	if held := cluster.Status.HeldPlan; held != nil {
		content.Held = showPlan(held.PlanSummary, held.Changes)
	}
	for right, has := range map[operate.Right]*bool{
		operate.MayEdit: &content.MayEdit, operate.MayAdminister: &content.MayAdminister, operate.MayObtainAccess: &content.MayObtainAccess,
	} {
		if *has, err = m.Has(ctx, right, cluster.Name); err != nil {
			return err
		}
	}
	c.render(w, http.StatusOK, page{Template: "cluster", Section: "fleet", Title: cluster.Name, Content: content})
	return nil
}

func newestOf(stored []corev1.Event) []event {
	events := make([]event, len(stored))
	for i, e := range stored {
		// The two APIs for events, and a repeated one, each keep the time elsewhere.
		times := []time.Time{e.EventTime.Time, e.LastTimestamp.Time, e.CreationTimestamp.Time}
		if e.Series != nil {
			times = append(times, e.Series.LastObservedTime.Time)
		}
		events[i] = event{slices.MaxFunc(times, time.Time.Compare), e.Reason, e.Message, e.Type == corev1.EventTypeWarning}
	}
	slices.SortStableFunc(events, func(a, b event) int { return b.When.Compare(a.When) })
	return events[:min(len(events), maxEvents)]
}

func addonTone(state v1.AddonState) tone {
	switch state {
	case v1.AddonReady:
		return good
	case v1.AddonFailed:
		return bad
	case v1.AddonUnmanaged:
		return quiet
	}
	return busy
}
