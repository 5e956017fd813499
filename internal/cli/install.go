package cli

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/slipway-k8s/slipway/internal/catalogues"
	"github.com/slipway-k8s/slipway/internal/incluster"
	"github.com/slipway-k8s/slipway/internal/plane"
)

type installOptions struct {
	incluster.Options
	providers, render, wait bool
	timeout                 time.Duration
}

func (a *app) install() *cobra.Command {
	var o installOptions
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Run the manager as pods in a cluster",
		Long: `Installs two replicas of the manager in the namespace slipway-system, or upgrades
them. Give the same flags each time. Cluster API and providers that clusterctl
has installed there are used as they are, if they fit.

No image is published: "slipway install image" builds one from this binary.`,
		Example: `  slipway install image registry.example.org/slipway:v1
  slipway install --context k3s --image registry.example.org/slipway:v1 --wait
  slipway install --image registry.example.org/slipway:v1 --render > slipway.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := a.runInstall(cmd.Context(), o)
			if refusal, ok := errors.AsType[*incluster.RefusalError](err); ok {
				return a.showFindings(refusal.Findings)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Image, "image", "", "the manager's `image`; required")
	flags.StringVar(&o.PullSecret, "pull-secret", "", "`Secret` in slipway-system with the login for that image")
	flags.BoolVar(&o.providers, "install-providers", true, "let the manager install the Stack's providers, which is as good as cluster-admin")
	flags.BoolVar(&o.render, "render", false, "print the objects, and ask no cluster")
	flags.BoolVar(&o.wait, "wait", false, "return once the manager is ready")
	timeoutFlag(cmd, &o.timeout)
	cmd.AddCommand(a.installImage())
	return cmd
}

func (a *app) runInstall(ctx context.Context, o installOptions) error {
	o.WithoutProviders = !o.providers
	objects, err := incluster.Objects(o.Options)
	switch {
	case err != nil:
		return err
	case a.namespace != "" && a.namespace != incluster.Namespace:
		return refuse("the manager always runs in %s; leave out -n", incluster.Namespace)
	case o.render && o.wait:
		return refuse("--render installs nothing to wait for; leave out one of the two")
	case !o.render:
		return a.installInto(ctx, o)
	}
	for _, object := range objects {
		a.printf("---")
		if err := a.encode(formatYAML, object); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) installInto(ctx context.Context, o installOptions) error {
	home, err := plane.FindHome(a.Getenv)
	if err != nil {
		return refuse("%v", err)
	}
	// Every later command would talk to the plane, and not to $KUBECONFIG.
	if _, err := os.Stat(home.Kubeconfig()); a.kubeconfig+a.context == "" && (err == nil || a.Getenv(clientcmd.RecommendedConfigPathEnvVar) == "") {
		return refuse("the embedded plane runs no pods; name a cluster with --kubeconfig or --context")
	}
	if o.Catalogue, err = catalogues.Load(string(home)); err != nil {
		return refuse("%v; correct or remove it", err)
	}
	m, err := a.connect()
	if err != nil {
		return err
	}
	// Starting the plane is no cure for a cluster that does not answer.
	a.server = ""
	say := func(line string) { a.sayf("%s", line) }
	if err := incluster.Apply(ctx, m.Config, o.Options, say); err != nil {
		return err
	}
	if a.sayf("The manager is installed at %s.", m.Config.Host); !o.wait {
		return nil
	}
	if o.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, o.timeout)
		defer cancel()
	}
	if err := incluster.Await(ctx, m.Config, say); err != nil {
		return err
	}
	a.sayf("It is ready.")
	return nil
}
