package ledger

import (
	"cmp"
	"fmt"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// reserveIDs gives a range for life, since it is part of each machine's template.
func (l *Ledger) reserveIDs(r finding.Report, request Request, next *v1.Reservation) bool {
	ids, has := spec.ParseIDRange(next.MachineIDs)
	cure := "use fewer machines; a cluster keeps its range for life"
	if !has {
		ids, cure = l.lowestFreeIDs(request.IDs.First, request.IDCount), "use fewer machines, or have the Site give each cluster more IDs"
		if ids.Last > request.IDs.Last {
			r.Field("site").Error(fmt.Sprintf("other clusters leave no %d machine IDs in a row of the Site's %s", request.IDCount, request.IDs),
				"widen that range in the Site, or delete a cluster")
			return false
		}
	}
	if ids.Size() < request.Machines {
		r.Field("nodeGroups").Error(fmt.Sprintf("the cluster can reach %d machines while some are replaced, and has IDs for %d", request.Machines, ids.Size()), cure)
		return false
	}
	next.MachineIDs = ids.String()
	return true
}

func (l *Ledger) lowestFreeIDs(first, count int) spec.IDRange {
	var taken []spec.IDRange
	for _, reservation := range l.held {
		if ids, ok := spec.ParseIDRange(reservation.MachineIDs); ok {
			taken = append(taken, ids)
		}
	}
	slices.SortFunc(taken, func(a, b spec.IDRange) int { return cmp.Compare(a.First, b.First) })
	for _, ids := range taken {
		if ids.First >= first+count {
			break
		}
		first = max(first, ids.Last+1)
	}
	return spec.IDRange{First: first, Last: first + count - 1}
}
