package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/backup"
	"github.com/slipway-k8s/slipway/internal/finding"
)

var scheduleName = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,38}[a-z0-9])?$`)

type scheduleOptions struct {
	spec    v1.BackupScheduleSpec
	s3      *s3Options
	output  *format
	timeout time.Duration
}

func (a *app) backupSchedule() *cobra.Command {
	var o scheduleOptions
	cmd := &cobra.Command{
		Use:   "schedule NAME (FOLDER | s3://BUCKET/FOLDER) -r KEY",
		Short: "Have the manager make backups by itself",
		Long: `Makes or replaces a schedule, and waits for its first backup. The manager also
makes one when it has a new cluster, and before the Stack is upgraded. A folder is
one on the plane's host. The login for S3 is stored in the manager.`,
		Example: `  slipway backup schedule hourly s3://backups/slipway -r age1... --every 1h --s3-url https://s3.example.org`,
		Args:    cobra.ExactArgs(2),
	}
	keys := recipientsFlag(cmd)
	o.s3, o.output = s3Flags(cmd), outputFlag(cmd, "print the objects for GitOps, and store nothing")
	cmd.Flags().StringVar(&o.spec.Every, "every", "6h", "`time` between backups")
	cmd.Flags().StringVar(&o.spec.KeepFor, "keep-for", "720h", "`age` at which a backup is deleted; the newest always stays")
	timeoutFlag(cmd, &o.timeout)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		o.spec.To, o.spec.Recipients = args[1], *keys
		return a.runSchedule(cmd.Context(), args[0], o)
	}
	return cmd
}

func loginOfSchedule(name string) string { return "backup." + name }

// scheduleOf returns a schedule, and for S3 the Secret that it names.
func (a *app) scheduleOf(name string, o scheduleOptions) (_ *v1.BackupSchedule, login *corev1.Secret, _ error) {
	if !scheduleName.MatchString(name) {
		return nil, nil, refuse("%s is not a legal name; use at most 40 lower-case letters, digits and dashes", finding.Quote(name))
	}
	s3, err := a.s3(o.s3)
	if err != nil {
		return nil, nil, err
	}
	if _, _, _, err := backup.OpenSchedule(o.spec, s3); err != nil {
		return nil, nil, err
	}
	if backup.IsS3(o.spec.To) {
		o.spec.S3, o.spec.Credentials = s3.S3Server, loginOfSchedule(name)
		login = credentialsSecret(siteSecret(o.spec.Credentials), s3.Login)
	} else {
		o.spec.To, err = filepath.Abs(o.spec.To)
	}
	schedule := &v1.BackupSchedule{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: o.spec}
	schedule.SetGroupVersionKind(v1.GroupVersion.WithKind(v1.KindBackupSchedule))
	return schedule, login, err
}

func (a *app) runSchedule(ctx context.Context, name string, o scheduleOptions) error {
	schedule, login, err := a.scheduleOf(name, o)
	switch {
	case err != nil:
		return err
	case *o.output != "" && login != nil:
		return a.encode(*o.output, listOf([]client.Object{login, schedule}))
	case *o.output != "":
		return a.encode(*o.output, schedule)
	}
	m, err := a.connect()
	if err != nil {
		return err
	}
	if login != nil {
		if _, err := m.storeSecret(ctx, login); err != nil {
			return err
		}
	}
	spec := schedule.Spec
	_, err = controllerutil.CreateOrPatch(ctx, m, schedule, func() error {
		schedule.Spec = spec
		// The manager tries at once, with what may be a new login.
		metav1.SetMetaDataAnnotation(&schedule.ObjectMeta, v1.AnnotationAttempt, time.Now().UTC().Format(time.RFC3339Nano))
		return nil
	})
	if err != nil {
		return err
	}
	return a.awaitSchedule(ctx, m, schedule, o.timeout)
}

func (a *app) awaitSchedule(ctx context.Context, m *manager, schedule *v1.BackupSchedule, timeout time.Duration) error {
	var ready *metav1.Condition
	err := poll(ctx, timeout, func(ctx context.Context) (bool, error) {
		err := m.Get(ctx, client.ObjectKeyFromObject(schedule), schedule)
		ready = meta.FindStatusCondition(schedule.Status.Conditions, v1.ConditionReady)
		return ready != nil && schedule.Status.ObservedGeneration == schedule.Generation && schedule.Status.Attempt == schedule.Annotations[v1.AnnotationAttempt], err
	})
	switch {
	case err != nil:
		return fmt.Errorf("the schedule is stored, but has made no backup yet: %w", err)
	case meta.IsStatusConditionTrue(schedule.Status.Conditions, v1.ConditionStalled):
		return errors.New("the schedule is stored, but fails: " + finding.Printable(ready.Message))
	}
	a.printf("backupschedule/%s: %s", schedule.Name, finding.Printable(ready.Message))
	return nil
}

func (a *app) backupUnschedule() *cobra.Command {
	return &cobra.Command{
		Use:   "unschedule NAME",
		Short: "Delete a schedule, and keep its backups",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, name := cmd.Context(), args[0]
			m, err := a.connect()
			if err != nil {
				return err
			}
			if !scheduleName.MatchString(name) {
				return m.Missing(ctx, v1.ObjectRef{Kind: v1.KindBackupSchedule, Name: name})
			}
			if err := m.Delete(ctx, &v1.BackupSchedule{ObjectMeta: metav1.ObjectMeta{Name: name}}); apierrors.IsNotFound(err) {
				return m.Missing(ctx, v1.ObjectRef{Kind: v1.KindBackupSchedule, Name: name})
			} else if err != nil {
				return err
			}
			a.printf("backupschedule/%s deleted", name)
			return client.IgnoreNotFound(m.Delete(ctx, credentialsSecret(siteSecret(loginOfSchedule(name)), nil)))
		},
	}
}
