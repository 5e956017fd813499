package explain

import (
	"fmt"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// Deletion explains what a cluster's deletion waits for.
func Deletion(o Observed) Verdict {
	message := "removing the cluster" + o.because(clusterv1.ClusterDeletingCondition)
	if machine, ok := o.first(Deleting); ok {
		message = fmt.Sprintf("%s left; %s", finding.Count(len(o.Machines), "machine"), machine)
	}
	return Verdict{Reason: v1.ReasonDeleting, Message: message}
}
