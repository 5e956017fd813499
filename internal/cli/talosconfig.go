package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// talosconfig is the file that talosctl reads.
type talosconfig struct {
	Context  string                  `json:"context"`
	Contexts map[string]talosContext `json:"contexts"`
}

type talosContext struct {
	Endpoints   []string `json:"endpoints"`
	Authority   []byte   `json:"ca"`
	Certificate []byte   `json:"crt"`
	Key         []byte   `json:"key"`
}

func (a *app) talosconfig() *cobra.Command {
	ttl, readOnly := ttlValue(day), false
	cmd := &cobra.Command{
		Use:   "talosconfig CLUSTER",
		Short: "Issue a short-lived credential for talosctl",
		Long: `Prints a new talosconfig for a cluster whose machines run Talos, with its
control-plane machines as the endpoints. Keep it where only you can read it: it
cannot be revoked. Its key is made here, and never sent.`,
		Example: `  (umask 077; slipway talosconfig prod > prod.talosconfig)
  talosctl --talosconfig prod.talosconfig --nodes 192.0.2.20 dmesg`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeOne(v1.KindManagedCluster),
	}
	output := outputFlag(cmd, "format of the talosconfig (default: yaml)")
	cmd.Flags().Var(&ttl, "ttl", "how long the credential lasts, from 10m to 30d")
	cmd.Flags().BoolVar(&readOnly, "read-only", false, "give the role os:reader, and not os:admin")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		config, err := a.issueTalosconfig(cmd.Context(), args, readOnly, time.Duration(ttl))
		if err != nil {
			return err
		}
		return a.encode(*output, config)
	}
	return cmd
}

func (a *app) issueTalosconfig(ctx context.Context, args []string, readOnly bool, ttl time.Duration) (*talosconfig, error) {
	m, cluster, err := a.namedCluster(ctx, args)
	if err != nil {
		return nil, err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	answer, key, err := m.ObtainTalos(ctx, cluster, readOnly, ttl)
	if err != nil {
		return nil, err
	}
	if len(answer.Endpoints) == 0 {
		a.sayf("No control-plane machine has an address yet, so give talosctl one with --endpoints.")
	}
	a.sayf("The credential expires at %s.", answer.ExpiresAt.UTC().Format(time.RFC3339))
	name := cluster.Name + "." + cluster.Namespace
	return &talosconfig{name, map[string]talosContext{name: {answer.Endpoints, []byte(answer.Authority), []byte(answer.Certificate), key}}}, nil
}
