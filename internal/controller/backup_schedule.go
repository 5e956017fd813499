package controller

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// scheduleCheckEvery is how soon a new cluster is saved, and a failure tried again.
const scheduleCheckEvery = time.Minute

// scheduleReconciler makes each schedule's backups.
type scheduleReconciler struct {
	base
	started            time.Time
	lastTime, interval *prometheus.GaugeVec
}

func setupSchedules(mgr ctrl.Manager, b base) error {
	gauge := func(name, help string) *prometheus.GaugeVec {
		return prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, []string{"schedule"})
	}
	r := scheduleReconciler{
		base: b, started: time.Now(),
		lastTime: gauge("slipway_backup_last_success_timestamp_seconds", "When a schedule last stored a backup, or 0 if it never has."),
		interval: gauge("slipway_backup_interval_seconds", "How often a schedule is meant to store one, or 0 if its spec is refused."),
	}
	return errors.Join(metrics.Registry.Register(r.lastTime), metrics.Registry.Register(r.interval),
		ctrl.NewControllerManagedBy(mgr).For(&v1.BackupSchedule{}, builder.WithPredicates(predicate.Or[client.Object](predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{}))).Complete(r))
}

// Reconcile implements reconcile.Reconciler.
func (r scheduleReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	schedule, err := find[v1.BackupSchedule](ctx, r.live, request.NamespacedName)
	if schedule == nil {
		if err == nil {
			r.lastTime.DeleteLabelValues(request.Name)
			r.interval.DeleteLabelValues(request.Name)
		}
		return ctrl.Result{}, err
	}
	before := schedule.DeepCopy()
	verdict := explain.Verdict{State: explain.Stalled, Reason: v1.ReasonRefused}
	to, err := r.backups.open(ctx, schedule)
	if err == nil {
		verdict, err = r.follow(ctx, schedule, to)
	}
	if err != nil {
		verdict.Message = finding.Printable(err.Error())
	}
	schedule.Status.Attempt = schedule.Annotations[v1.AnnotationAttempt]
	r.interval.WithLabelValues(schedule.Name).Set(to.Every.Seconds())
	if gauge, last := r.lastTime.WithLabelValues(schedule.Name), schedule.Status.Last; last != nil {
		gauge.Set(float64(last.Time.Unix()))
	}
	return ctrl.Result{RequeueAfter: scheduleCheckEvery}, r.report(ctx, before, schedule, &schedule.Status.Status, verdict)
}

func (r scheduleReconciler) follow(ctx context.Context, schedule *v1.BackupSchedule, to destination) (explain.Verdict, error) {
	failed, status := explain.Verdict{State: explain.Stalled, Reason: v1.ReasonBackupFailed}, &schedule.Status
	clusters, allHeld, err := r.fleet(ctx)
	if err != nil {
		return failed, err
	}
	if allHeld {
		// What it would save is at best the backup that it came from.
		return explain.Verdict{Reason: v1.ReasonPaused, Message: "no backup is made while every cluster is on hold"}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, backupTimeout)
	defer cancel()
	last := status.Last
	// A manager that has been away first has to find out whether its clusters are still its own.
	isDue := last != nil && time.Since(r.started) > scheduleCheckEvery && (time.Since(last.Time.Time) >= to.Every || last.Clusters != clusters)
	// After a failure, only a backup that works shows that it is over.
	isDue = isDue || meta.IsStatusConditionTrue(status.Conditions, v1.ConditionStalled)
	if !isDue && last != nil && last.Generation == schedule.Generation && status.Attempt == schedule.Annotations[v1.AnnotationAttempt] {
		return saved(last), nil
	}
	set, err := r.backups.snapshot(ctx)
	if err != nil {
		return failed, err
	}
	location, err := to.save(ctx, set)
	if err != nil {
		return failed, err
	}
	status.Last = &v1.StoredBackup{Time: metav1.NewTime(set.Time), Location: location, Generation: schedule.Generation, Clusters: clusters}
	if err := to.prune(ctx); err != nil {
		// A login that may not delete is a fair way to guard backups, and leaves retention to the store.
		r.events.Eventf(schedule, nil, corev1.EventTypeWarning, "PruneFailed", "Prune", "%s", shorten("old backups are not removed: "+finding.Printable(err.Error())))
	}
	return saved(status.Last), nil
}

func saved(last *v1.StoredBackup) explain.Verdict {
	return explain.Verdict{State: explain.Settled, Reason: v1.ReasonReady, Message: "the last backup is " + finding.Printable(last.Location)}
}

// fleet hashes the IDs of the clusters that have a journal, and so need only one backup ever.
func (r scheduleReconciler) fleet(ctx context.Context) (hash string, allHeld bool, _ error) {
	var revisions v1.ClusterRevisionList
	if err := r.client.List(ctx, &revisions, client.UnsafeDisableDeepCopy); err != nil {
		return "", false, err
	}
	var ids []string
	allHeld = len(revisions.Items) > 0
	for i := range revisions.Items {
		revision := &revisions.Items[i]
		allHeld = allHeld && revision.Hold != nil
		// By then its keys exist.
		cluster, _ := find[clusterv1.Cluster](ctx, r.client, client.ObjectKeyFromObject(revision))
		if cluster != nil && ptr.Deref(cluster.Status.Initialization.ControlPlaneInitialized, false) {
			ids = append(ids, revision.Spec.ID)
		}
	}
	slices.Sort(ids)
	sum := sha256.Sum256([]byte(strings.Join(ids, ",")))
	return hex.EncodeToString(sum[:8]), allHeld, nil
}
