package explain

import (
	"fmt"
	"time"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

const maxEvidence = 20

// Deletion explains what a deletion that began at a time waits for. Releasing
// lists what the cluster has yet to give back.
func Deletion(o Observed, since time.Time, releasing []string) Verdict {
	verdict, cure := Verdict{Reason: v1.ReasonDeleting, Message: "removing the cluster" + o.because(clusterv1.ClusterDeletingCondition)}, managerLogCure
	if o.Cluster != nil && o.Cluster.DeletionTimestamp != nil {
		since = o.Cluster.DeletionTimestamp.Time
	}
	if machine, ok := o.first(Deleting); len(releasing) > 0 {
		verdict.Message, verdict.Evidence = "waiting for the release of what the cluster holds: "+releasing[0], releasing[1:min(len(releasing), maxEvidence)]
		cure = "mend the controller in the cluster that releases it, or leave it behind with: slipway delete " + o.Name + " --abandon"
	} else if ok {
		verdict.Message, since = fmt.Sprintf("%s left; %s", finding.Count(len(o.Machines), "machine"), machine), machine.Since
	}
	if o.Revision == nil {
		return verdict
	}
	if verdict = o.waiting(since, verdict, cure); verdict.State == Stalled {
		verdict.Reason = v1.ReasonDeletionStuck
	}
	return verdict
}
