package controller

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"filippo.io/age"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/backup"
	"github.com/slipway-k8s/slipway/internal/records"
)

const (
	backupTimeout = 15 * time.Minute
	// upgradeSchedule is in the names of the backups that a plane makes for itself. No schedule can be called so.
	upgradeSchedule = "stack.upgrade"
	upgradeKeepFor  = 90 * 24 * time.Hour
)

// LocalBackups is where a manager with a disk, and no schedule, saves itself before an upgrade.
type LocalBackups struct{ Folder, KeyFile string }

// backups makes them, for schedules and for the Stack.
type backups struct {
	config *rest.Config
	live   client.Reader
	local  LocalBackups
}

// destination is a schedule, ready for use.
type destination struct {
	backup.Timing
	name       string
	store      backup.Store
	recipients []age.Recipient
}

func newBackups(mgr ctrl.Manager, local LocalBackups) *backups {
	return &backups{config: mgr.GetConfig(), live: mgr.GetAPIReader(), local: local}
}

func (b *backups) open(ctx context.Context, schedule *v1.BackupSchedule) (to destination, err error) {
	spec := schedule.Spec
	s3 := backup.S3{S3Server: spec.S3}
	switch {
	case backup.IsS3(spec.To):
		login, err := find[corev1.Secret](ctx, b.live, client.ObjectKey{Namespace: v1.CredentialsNamespace, Name: spec.Credentials})
		if err != nil {
			return to, err
		} else if login != nil {
			s3.Login = login.Data
		}
	case b.local.Folder == "":
		return to, errors.New("a manager in Kubernetes has no disk that lasts; give s3://BUCKET/FOLDER")
	case !filepath.IsAbs(spec.To):
		return to, errors.New("spec.to is not an absolute path; give one, or s3://BUCKET/FOLDER")
	}
	to.name = schedule.Name
	to.store, to.recipients, to.Timing, err = backup.OpenSchedule(spec, s3)
	return to, err
}

func (b *backups) snapshot(ctx context.Context) (records.Set, error) {
	api, err := records.Open(ctx, b.config)
	if err != nil {
		return records.Set{}, err
	}
	return api.Snapshot(ctx)
}

func (to destination) save(ctx context.Context, set records.Set) (location string, _ error) {
	name := backup.NameOf(set.Header, to.name)
	if err := backup.Save(ctx, to.store, name, set, to.recipients); err != nil {
		return "", err
	}
	ctrl.LoggerFrom(ctx).Info("Made a backup", "location", to.store.Locate(name), "objects", len(set.Objects))
	return to.store.Locate(name), nil
}

func (to destination) prune(ctx context.Context) error {
	return backup.Prune(ctx, to.store, to.name, time.Now().Add(-to.KeepFor))
}

// beforeUpgrade saves to every schedule, of which one must work. A manager without clusters has nothing to lose.
func (b *backups) beforeUpgrade(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, backupTimeout)
	defer cancel()
	var schedules v1.BackupScheduleList
	set, err := b.snapshot(ctx)
	if err := errors.Join(err, b.live.List(ctx, &schedules)); err != nil || records.Find(set.Objects, records.Cluster) == nil {
		return err
	}
	if len(schedules.Items) == 0 {
		return b.saveLocally(ctx, set)
	}
	var failures []error
	for i, schedule := range schedules.Items {
		to, err := b.open(ctx, &schedules.Items[i])
		if err == nil {
			_, err = to.save(ctx, set)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("schedule %s: %w", schedule.Name, err))
		}
	}
	if len(failures) == len(schedules.Items) {
		return failures[0]
	}
	return nil
}

func (b *backups) saveLocally(ctx context.Context, set records.Set) (err error) {
	if b.local.Folder == "" {
		return errors.New(`there is nowhere to put it; run "slipway backup schedule"`)
	}
	to := destination{name: upgradeSchedule, Timing: backup.Timing{KeepFor: upgradeKeepFor}}
	if to.recipients, err = backup.OwnKey(b.local.KeyFile); err != nil {
		return err
	}
	if to.store, _, err = backup.Open(b.local.Folder, backup.S3{}); err != nil {
		return err
	}
	if _, err := to.save(ctx, set); err != nil {
		return err
	}
	return to.prune(ctx)
}
