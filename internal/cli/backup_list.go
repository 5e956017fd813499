package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/backup"
	"github.com/slipway-k8s/slipway/internal/operate"
)

func (a *app) backupList() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list [FOLDER | s3://BUCKET/FOLDER]",
		Short: "List the backups in a place, or else the schedules",
		Args:  cobra.MaximumNArgs(1),
	}
	s3, output := s3Flags(cmd), outputFlag(cmd, "print them as data")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return a.listSchedules(cmd.Context(), *output)
		}
		store, _, err := a.openStore(args[0], s3)
		if err != nil {
			return err
		}
		entries, err := backup.List(cmd.Context(), store)
		if err != nil {
			return err
		} else if *output != "" {
			return a.encode(*output, orEmpty(entries))
		}
		rows := [][]string{{"TIME", "MANAGER", "SCHEDULE", "SIZE", "LOCATION"}}
		for _, entry := range entries {
			rows = append(rows, []string{entry.Time.Format(time.RFC3339), entry.Manager, cmp.Or(entry.Schedule, "-"), humanize.IBytes(uint64(entry.Size)), entry.Location})
		}
		a.printRows(rows, "There are no backups there.")
		return nil
	}
	return cmd
}

func (a *app) listSchedules(ctx context.Context, output format) error {
	m, err := a.connect()
	if err != nil {
		return err
	}
	var schedules v1.BackupScheduleList
	if err := m.List(ctx, &schedules); err != nil {
		return err
	}
	rows := [][]string{{"NAME", "TO", "EVERY", "KEEP FOR", "LAST", "STATUS"}}
	for i, schedule := range schedules.Items {
		last, status := "never", "waiting for the manager"
		if schedule.Status.Last != nil {
			last = operate.WithAges(schedule.Status.Last.Time.UTC().Format(time.RFC3339))
		}
		if ready := meta.FindStatusCondition(schedule.Status.Conditions, v1.ConditionReady); ready != nil && ready.Reason == v1.ReasonReady {
			status = ready.Reason
		} else if ready != nil {
			status = ready.Message
		}
		rows = append(rows, []string{schedule.Name, schedule.Spec.To, schedule.Spec.Every, schedule.Spec.KeepFor, last, status})
		schedules.Items[i].SetGroupVersionKind(v1.GroupVersion.WithKind(v1.KindBackupSchedule))
		schedules.Items[i].ManagedFields = nil
	}
	if output != "" {
		return a.encode(output, listOf(schedules.Items))
	}
	a.printRows(rows, `There are no schedules; "slipway backup schedule" makes one.`)
	return nil
}

// printRows prints a table, or says that it has only its heading.
func (a *app) printRows(rows [][]string, none string) {
	if len(rows) == 1 {
		a.sayf("%s", none)
		return
	}
	a.printTable(rows)
}
