package cli

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/backup"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/records"
)

// s3Options say how to reach a bucket.
type s3Options struct{ url, region, caFile string }

func s3Flags(cmd *cobra.Command) *s3Options {
	o := &s3Options{}
	cmd.Flags().StringVar(&o.url, "s3-url", "", "`address` of the S3 server (default: $AWS_ENDPOINT_URL)")
	cmd.Flags().StringVar(&o.region, "s3-region", "", "its `region` (default: $AWS_REGION, or what the server says)")
	cmd.Flags().StringVar(&o.caFile, "s3-ca-file", "", "PEM `file` of the authority that signed its certificate")
	return o
}

func recipientsFlag(cmd *cobra.Command) *[]string {
	keys := cmd.Flags().StringArrayP("recipient", "r", nil, "age public `key` whose private key opens the backup; repeatable")
	_ = cmd.MarkFlagRequired("recipient")
	return keys
}

func (a *app) s3(o *s3Options) (backup.S3, error) {
	authority, err := a.readLoginFile("--s3-ca-file", o.caFile)
	return backup.S3{Login: backup.LoginFrom(a.Getenv), S3Server: v1.S3Server{
		URL: cmp.Or(o.url, a.Getenv("AWS_ENDPOINT_URL")), Region: cmp.Or(o.region, a.Getenv("AWS_REGION")), CABundle: string(authority),
	}}, err
}

func (a *app) openStore(location string, o *s3Options) (_ backup.Store, name string, _ error) {
	s3, err := a.s3(o)
	if err != nil {
		return nil, "", err
	}
	return backup.Open(location, s3)
}

// records opens the manager's. A page of them may take longer than other requests.
func (m *manager) records(ctx context.Context) (*records.API, error) {
	config := rest.CopyConfig(m.Config)
	config.Timeout = 4 * operate.RequestTimeout
	return records.Open(ctx, config)
}

func (m *manager) snapshot(ctx context.Context) (*records.API, records.Set, error) {
	api, err := m.records(ctx)
	if err != nil {
		return nil, records.Set{}, err
	}
	set, err := api.Snapshot(ctx)
	return api, set, err
}

func (a *app) backup() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup (FOLDER | FILE.age | s3://BUCKET/FOLDER) -r KEY",
		Short: "Save all that the manager holds, encrypted",
		Long: `Saves the manager's objects and Secrets as of one moment, with every cluster's CA,
and prints where. It saves nothing that is inside a cluster.
For S3, the login is taken from AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.`,
		Example: `  slipway backup keygen backup.key
  slipway backup /mnt/backups -r age1...
  slipway backup s3://backups/slipway -r age1... --s3-url https://s3.example.org`,
		Args: cobra.ExactArgs(1),
	}
	keys, s3 := recipientsFlag(cmd), s3Flags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.runBackup(cmd.Context(), args[0], *keys, s3) }
	cmd.AddCommand(a.backupKeygen(), a.backupList(), a.backupSchedule(), a.backupUnschedule())
	return cmd
}

func (a *app) runBackup(ctx context.Context, location string, keys []string, s3 *s3Options) error {
	recipients, err := backup.ParseRecipients(keys)
	if err != nil {
		return err
	}
	store, name, err := a.openStore(location, s3)
	if err != nil {
		return err
	}
	m, err := a.connect()
	if err != nil {
		return err
	}
	_, set, err := m.snapshot(ctx)
	if err != nil {
		return err
	}
	// From here on, a refused connection is the store's.
	a.server, name = "", cmp.Or(name, backup.NameOf(set.Header, ""))
	if err := backup.Save(ctx, store, name, set, recipients); err != nil {
		return err
	}
	a.sayf("Saved %s.", contentsOf(set))
	a.printf("%s", store.Locate(name))
	return nil
}

func contentsOf(set records.Set) string {
	noun := "cluster"
	if set.Simulated {
		noun = "simulated cluster"
	}
	return finding.Count(len(records.Sort(set.Objects).Clusters), noun) + ", in " + finding.Count(len(set.Objects), "object")
}

func (a *app) backupKeygen() *cobra.Command {
	return &cobra.Command{
		Use:   "keygen FILE",
		Short: "Make a key for backups",
		Long: `Writes a private key as age-keygen does, and prints its public key. Only a
restore needs the private one: keep it away from the manager's host.`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			recipient, err := backup.WriteKey(filepath.Clean(args[0]))
			if err != nil {
				return refuse("%v", err)
			}
			a.sayf("Wrote %s. Without it no backup can be opened, so keep a copy away from this host.", finding.Printable(args[0]))
			a.printf("%s", recipient)
			return nil
		},
	}
}
