package cli

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/access/merge"
	"github.com/slipway-k8s/slipway/internal/finding"
)

const day = 24 * time.Hour

var tenantRoles = []string{string(v1.RoleViewer), string(v1.RoleEditor), string(v1.RoleAdmin)}

type kubeconfigOptions struct {
	args                           []string
	output                         *format
	ttl                            ttlValue
	manager, readOnly, merge, list bool
	oidc                           bool
	role, name, revoke             string
}

// ttlValue is a credential's lifetime, which may be given in days.
type ttlValue time.Duration

func (t *ttlValue) String() string { return time.Duration(*t).String() }
func (t *ttlValue) Type() string   { return "duration" }

func (t *ttlValue) Set(text string) error {
	value, err := time.ParseDuration(text)
	if digits, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(digits, 10, 8)
		value = time.Duration(days) * day
	}
	if err != nil || value < v1.MinAccessSeconds*time.Second || value > v1.MaxAccessSeconds*time.Second {
		return errors.New("give a time from 10m to 30d, such as 8h")
	}
	*t = ttlValue(value)
	return nil
}

func (a *app) clusterKubeconfig() *cobra.Command {
	o := kubeconfigOptions{ttl: ttlValue(day)}
	cmd := &cobra.Command{
		Use:   "kubeconfig (CLUSTER | --manager)",
		Short: "Issue, list and revoke short-lived credentials",
		Long: `Prints a new kubeconfig with full rights in a cluster. Keep it where only you
can read it: it cannot be revoked. With --read-only it is an inspector's, which
can be, and which reads no Secrets, ConfigMaps or logs.

With --oidc it holds no credential, and can be handed to anyone: kubectl signs
its user in at the cluster's issuer, through the plugin kubelogin.

With --manager it is for a tenant: one namespace of the manager, with a role.`,
		Example: `  (umask 077; slipway kubeconfig demo > demo.kubeconfig)
  slipway kubeconfig demo --read-only --ttl 7d --merge
  slipway kubeconfig demo --oidc > team.kubeconfig
  slipway kubeconfig --manager -n team --role editor
  slipway kubeconfig --list
  slipway kubeconfig --revoke demo-x7k2p`,
		ValidArgsFunction: a.completeOne(v1.KindManagedCluster),
	}
	o.output = outputFlag(cmd, "format of the kubeconfig (default: yaml), or of the list")
	flags := cmd.Flags()
	flags.Var(&o.ttl, "ttl", "how long the credential lasts, from 10m to 30d")
	flags.BoolVar(&o.readOnly, "read-only", false, "issue a revocable inspector")
	flags.BoolVar(&o.oidc, "oidc", false, "sign in through the cluster's OIDC issuer")
	flags.BoolVar(&o.manager, "manager", false, "act on credentials for a namespace of the manager, not for a cluster")
	flags.StringVar(&o.role, "role", "", "with --manager: "+finding.Choices(tenantRoles))
	flags.BoolVar(&o.merge, "merge", false, "add it to $KUBECONFIG or ~/.kube/config, and do not print it")
	flags.StringVar(&o.name, "name", "", "with --merge: the name of the context")
	flags.BoolVar(&o.list, "list", false, "list the credentials that can be revoked")
	flags.StringVar(&o.revoke, "revoke", "", "revoke the credential of this `name`")
	_ = cmd.RegisterFlagCompletionFunc("role", cobra.FixedCompletions(tenantRoles, cobra.ShellCompDirectiveNoFileComp))
	for _, pair := range [][]string{{"role", "read-only"}, {"merge", "output"}, {"revoke", "output"}} {
		cmd.MarkFlagsMutuallyExclusive(pair...)
	}
	for _, ofIssuing := range []string{"ttl", "read-only", "role", "merge"} {
		cmd.MarkFlagsMutuallyExclusive("list", "revoke", ofIssuing)
	}
	for _, ofCredentials := range []string{"ttl", "read-only", "manager", "list", "revoke"} {
		cmd.MarkFlagsMutuallyExclusive("oidc", ofCredentials)
	}
	// Unlike cobra's own check of the flags, this one counts as a refusal.
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		o.args = args
		return errors.Join(cmd.ValidateFlagGroups(), o.check(flags.Changed("revoke")))
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		switch {
		case o.list:
			return a.listCredentials(cmd.Context(), o)
		case o.oidc:
			return a.oidcKubeconfig(cmd.Context(), o)
		case o.revoke != "":
			return a.revokeCredential(cmd.Context(), o)
		}
		return a.issueKubeconfig(cmd.Context(), o)
	}
	return cmd
}

func (o kubeconfigOptions) check(revoking bool) error {
	switch {
	case revoking && (o.revoke == "" || len(o.args) > 0):
		return errors.New("--revoke takes the name of one credential, and no cluster; --list shows them")
	case o.manager && len(o.args) > 0:
		return errors.New("--manager is for a namespace, not a cluster; name it with -n")
	case o.role != "" && !o.manager:
		return errors.New("--role is for --manager; a cluster's credential has full rights, or is --read-only")
	case o.role != "" && !slices.Contains(tenantRoles, o.role):
		return errors.New("there is no role " + finding.Quote(o.role) + "; " + finding.Pick(o.role, tenantRoles))
	case o.manager && o.role == "" && !o.readOnly && !o.list && !revoking:
		return errors.New("--manager needs --read-only, or --role with one of: " + finding.Choices(tenantRoles))
	case o.name != "" && !o.merge:
		return errors.New("--name is for --merge")
	case len(o.name) > maxContextName || o.name != finding.Printable(o.name):
		return errors.New("--name takes at most " + strconv.Itoa(maxContextName) + " printable characters")
	}
	return nil
}

func (a *app) issueKubeconfig(ctx context.Context, o kubeconfigOptions) error {
	m, wanted, err := a.wantedCredential(ctx, o)
	if err != nil {
		return err
	}
	var target merge.Target
	if o.merge {
		if target, err = a.mergeTarget(m, wanted.ContextName(), o.name); err != nil {
			return err
		}
	}
	kubeconfig, err := m.obtain(ctx, wanted, time.Duration(o.ttl))
	if err != nil {
		return err
	}
	access := wanted.Request()
	if access.Revocable() {
		a.sayf("To end it early: %s", revokeCommand(access))
	}
	expires := access.Answer().ExpiresAt.UTC().Format(time.RFC3339)
	if o.merge {
		if err := target.Write(kubeconfig); err != nil {
			return err
		}
		a.printf("context %q is in %s, and expires at %s", target.Name, target.Path, expires)
		return nil
	}
	a.sayf("The credential expires at %s.", expires)
	return a.printKubeconfig(*o.output, kubeconfig)
}

func (a *app) printKubeconfig(output format, kubeconfig *clientcmdapi.Config) error {
	data, err := clientcmd.Write(*kubeconfig)
	if err == nil {
		data, err = yaml.YAMLToJSON(data)
	}
	if err != nil {
		return err
	}
	return a.encode(output, json.RawMessage(data))
}
