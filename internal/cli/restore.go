package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/slipway-k8s/slipway/internal/backup"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/records"
)

type restoreOptions struct {
	identity string
	dryRun   bool
	s3       *s3Options
	timeout  time.Duration
}

func (a *app) restore() *cobra.Command {
	var o restoreOptions
	cmd := &cobra.Command{
		Use:   "restore (FILE.age | FOLDER | s3://BUCKET/FOLDER) -i KEYFILE",
		Short: "Put a backup into a manager, paused",
		Long: `Checks a backup whole, and writes what the manager lacks. From a folder it takes
the newest. A cluster that has changed since is brought up to date from the journal
that it keeps. Each is then compared with its real nodes and machines, and stays
paused until "slipway restore resume". If it is cut short, run it again.`,
		Example: `  slipway up --detach
  slipway restore /mnt/backups -i backup.key
  slipway restore resume --all`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.runRestore(cmd.Context(), args[0], o) },
	}
	cmd.Flags().StringVarP(&o.identity, "identity", "i", "", "`file` with the private key, or -")
	_ = cmd.MarkFlagRequired("identity")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "only check the backup and list its clusters, which needs no manager")
	o.s3 = s3Flags(cmd)
	timeoutFlag(cmd, &o.timeout)
	cmd.AddCommand(a.restoreStatus(), a.restoreResume())
	return cmd
}

func (a *app) runRestore(ctx context.Context, location string, o restoreOptions) error {
	set, err := a.readBackup(ctx, location, o)
	if err != nil {
		return err
	}
	restore, err := backup.NewRestore(set, a.sayPrintablef)
	if err != nil {
		return err
	}
	if o.dryRun {
		for _, cluster := range restore.Clusters {
			a.printf("%s", finding.Printable(cluster.Key.String()))
		}
		return nil
	}
	m, err := a.connect()
	if err != nil {
		return err
	}
	if err := a.writeRecords(ctx, m, restore, o.timeout); err != nil {
		return err
	}
	revisions, err := m.awaitComparisons(ctx, restore.Held(), o.timeout)
	if err != nil {
		return err
	}
	if a.printHolds(revisions); len(revisions) > 0 {
		a.sayf("\nThe clusters are paused. Stop their old manager if it runs, and go on with: slipway restore resume --all")
	}
	return nil
}

func (a *app) sayPrintablef(format string, args ...any) {
	a.sayf("%s", finding.Printable(fmt.Sprintf(format, args...)))
}

func (a *app) readBackup(ctx context.Context, location string, o restoreOptions) (set records.Set, _ error) {
	keyFile, err := a.readLoginFile("--identity", o.identity)
	if err != nil {
		return set, err
	}
	identities, err := backup.ParseIdentities(keyFile)
	if err != nil {
		return set, err
	}
	archive, location, err := a.openBackup(ctx, location, o.s3)
	if errors.Is(err, fs.ErrNotExist) {
		return set, refuse("there is no %s; check the path", finding.Printable(location))
	} else if err != nil {
		return set, err
	}
	defer archive.Close()
	if set, err = backup.Unseal(archive, identities); err == nil {
		a.sayPrintablef("%s is sound. It is of %s, and holds %s.", location, operate.WithAges(set.Time.Format(time.RFC3339)), contentsOf(set))
	}
	return set, err
}

// openBackup also returns where the backup is, which for a folder is that of its newest.
func (a *app) openBackup(ctx context.Context, location string, s3 *s3Options) (io.ReadCloser, string, error) {
	// A download or a pipe may have any name.
	if info, err := os.Stat(location); err == nil && !info.IsDir() {
		file, err := os.Open(location)
		return file, location, err
	}
	store, name, err := a.openStore(location, s3)
	if err != nil {
		return nil, location, err
	}
	if name == "" {
		entries, err := backup.List(ctx, store)
		if err != nil {
			return nil, location, err
		} else if len(entries) == 0 {
			return nil, location, refuse("%s has no backup with a name that Slipway gave it; name the file", finding.Printable(location))
		}
		newest := entries[len(entries)-1]
		if name = newest.Name; slices.ContainsFunc(entries, func(entry backup.Entry) bool { return entry.Manager != newest.Manager }) {
			a.sayf("Several managers have backups there, and the newest is of %s. \"slipway backup list\" shows them all.", newest.Manager)
		}
	}
	archive, err := store.Get(ctx, name)
	return archive, store.Locate(name), err
}

// writeRecords takes a restore up to where its clusters are held in a manager.
func (a *app) writeRecords(ctx context.Context, m *manager, restore *backup.Restore, timeout time.Duration) error {
	api, err := m.records(ctx)
	if err != nil {
		return err
	}
	if err := restore.Check(ctx, api); err != nil {
		return err
	}
	restore.CatchUp(ctx)
	for _, cluster := range restore.Clusters {
		if remark := cluster.Remark(); remark != "" {
			a.sayPrintablef("%s %s.", cluster.Key, remark)
		}
	}
	hasStack, err := restore.WriteFoundation(ctx, api)
	if err == nil && hasStack {
		if err := a.awaitStack(ctx, m, true, timeout); err != nil {
			return fmt.Errorf("no cluster is written yet, since %w; cure that, and run this again", err)
		}
	}
	if err == nil {
		api, err = m.records(ctx)
	}
	if err != nil {
		return err
	}
	return restore.WriteClusters(ctx, api)
}
