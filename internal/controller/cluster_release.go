package controller

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/workload"
)

const (
	// maxRemains keeps the status well within the size of one object.
	maxRemains = 500
	// silenceLimit is Cluster API's own for calling a cluster unreachable.
	silenceLimit = 50 * time.Second
	notChecked   = "any load balancers and volumes: not checked, since the cluster did not answer"
)

// release has a cluster give back what it holds at the site, and reports whether
// its machines can now go. What stays is in the status before they do.
func (r *clusterReconciler) release(ctx context.Context, s *scope) (bool, error) {
	cluster, err := find[clusterv1.Cluster](ctx, r.live, s.key)
	if err != nil {
		return false, err
	}
	if cluster == nil || !cluster.DeletionTimestamp.IsZero() || !ptr.Deref(cluster.Status.Initialization.ControlPlaneInitialized, false) {
		return true, nil
	}
	holdings, err := r.holdings(ctx, s)
	abandon := s.cluster.Annotations[v1.AnnotationAbandon] == "true"
	switch {
	case err != nil && (abandon || r.isOutOfReach(ctx, s, cluster)):
		holdings = workload.Holdings{Kept: []string{notChecked}}
	case err != nil:
		s.releasing = []string{"it does not answer: " + err.Error()}
	case abandon:
		holdings.Kept = append(holdings.Going, holdings.Kept...)
	default:
		s.releasing = holdings.Going
	}
	s.lookAgain(goneCheckEvery)
	if s.remains = listed(holdings.Kept); s.releasing != nil || !slices.Equal(s.remains, s.cluster.Status.Remains) {
		return false, nil
	}
	if len(s.remains) > 0 {
		r.events.Eventf(s.cluster, nil, corev1.EventTypeWarning, "Remains", "Delete", "%s", shorten("left at the site: "+finding.Choices(s.remains)))
	}
	return true, nil
}

// isOutOfReach also goes by the probes themselves, since a paused Cluster's conditions stand still.
func (r *clusterReconciler) isOutOfReach(ctx context.Context, s *scope, cluster *clusterv1.Cluster) bool {
	probes := r.workloads.GetHealthCheckingState(ctx, s.key)
	return meta.IsStatusConditionFalse(cluster.Status.Conditions, clusterv1.ClusterRemoteConnectionProbeCondition) ||
		probes.ConsecutiveFailures > 0 && min(time.Since(probes.LastProbeSuccessTime), time.Since(s.cluster.DeletionTimestamp.Time)) > silenceLimit
}

func (r *clusterReconciler) holdings(ctx context.Context, s *scope) (workload.Holdings, error) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	cluster, err := r.workloads.GetUncachedClient(ctx, s.key)
	if err != nil {
		return workload.Holdings{}, err
	}
	return workload.Release(ctx, cluster, s.cluster.Annotations[v1.AnnotationDeleteVolumes] == "true")
}

// listed bounds a list that a workload cluster wrote. It is never nil.
func listed(items []string) []string {
	lines := []string{}
	for _, item := range items[:min(len(items), maxRemains)] {
		lines = append(lines, shorten(finding.Printable(item)))
	}
	if more := len(items) - maxRemains; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return lines
}
