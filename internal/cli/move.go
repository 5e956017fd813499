package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/cluster-api/util/kubeconfig"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/buildinfo"
	"github.com/slipway-k8s/slipway/internal/catalogues"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/incluster"
	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/internal/stack"
)

type moveOptions struct {
	incluster.Options
	back, yes bool
	timeout   time.Duration
}

func (a *app) move() *cobra.Command {
	var o moveOptions
	cmd := &cobra.Command{
		Use:   "move (CLUSTER --image IMAGE | --back)",
		Short: "Move the manager into one of its clusters, or back",
		Long: `Installs the manager in a cluster that the plane has made, and hands it every
cluster, that one included. No machine is replaced. Commands then talk to the
manager there, and the plane is needed only for the local site.
If it is cut short, run it again. Stop GitOps tools first, or they make the
clusters anew in the manager that has let them go.`,
		Example: `  slipway install image registry.example.org/slipway:v1
  slipway move mgmt --image registry.example.org/slipway:v1
  slipway move --back`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeOne(v1.KindManagedCluster),
		RunE: func(cmd *cobra.Command, args []string) error {
			err := a.runMove(cmd.Context(), args, o)
			if refusal, ok := errors.AsType[*incluster.RefusalError](err); ok {
				return a.showFindings(refusal.Findings)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Image, "image", "", "the manager's `image` (default: that of a manager which the cluster has already)")
	flags.StringVar(&o.PullSecret, "pull-secret", "", "`Secret` in the cluster's slipway-system with the login for that image")
	flags.BoolVar(&o.back, "back", false, "move the manager back into the plane")
	flags.BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	timeoutFlag(cmd, &o.timeout)
	return cmd
}

func (a *app) runMove(ctx context.Context, args []string, o moveOptions) error {
	home, err := a.home()
	switch {
	case err != nil:
		return err
	case o.back == (len(args) == 1), o.back && o.Image+o.PullSecret != "":
		return refuse("either name the cluster to move into, or give only --back")
	case !home.InUse():
		return refuse("the plane in %s is not running; start it with \"slipway up --detach\"", home)
	}
	embedded, err := a.connectAt(home.Kubeconfig())
	if err != nil {
		return err
	}
	if o.back {
		return a.moveBack(ctx, home, embedded, o)
	}
	if home.IsMovingBack() {
		return refuse("a move back is unfinished; first run: slipway move --back")
	}
	if !home.HasMoved() {
		if err := a.moveInto(ctx, home, embedded, args[0], o); err != nil {
			return err
		}
	}
	if moved, err := clientcmd.LoadFromFile(home.MovedTo()); err == nil && moved.Clusters[args[0]] == nil {
		return refuse("the manager is in another cluster; first run: slipway move --back")
	}
	host, err := a.connectAt(home.MovedTo())
	if err == nil {
		err = a.handOver(ctx, embedded, host, o.timeout)
	}
	if err == nil {
		a.sayf("The manager runs in %s, and commands now talk to it. Its kubeconfig is %s.", args[0], home.MovedTo())
	}
	return err
}

// moveInto does all that comes before the point of no return, which is writing the kubeconfig.
func (a *app) moveInto(ctx context.Context, home plane.Home, embedded *manager, name string, o moveOptions) error {
	cluster, err := embedded.Cluster(ctx, name)
	if err != nil {
		return err
	} else if cluster.Status.Simulated {
		return refuse("a simulated cluster runs no pods, so no manager can move into it")
	}
	revisions, err := embedded.movable(ctx)
	if err != nil {
		return err
	}
	if o.Catalogue, err = catalogues.Load(string(home)); err != nil {
		return refuse("%v; correct or remove it", err)
	}
	if err := a.judgeHost(ctx, embedded, cluster, o); err != nil {
		return err
	}
	admin, err := kubeconfig.FromSecret(ctx, embedded, client.ObjectKeyFromObject(cluster))
	if err != nil {
		return fmt.Errorf("reading the kubeconfig of %s: %w", name, err)
	}
	host, err := a.connectWith(admin)
	if err != nil {
		return err
	}
	_, installed, err := incluster.Find(ctx, host.Config)
	if err != nil {
		return err
	} else if !installed && o.Image == "" {
		return refuse("%s has no manager yet; give --image, which \"slipway install image\" builds", name)
	}
	if !o.yes {
		if err := a.confirm(fmt.Sprintf("give %s, and whoever administers it, the keys of %s and of every Site", name, finding.Count(len(revisions), "cluster"))); err != nil {
			return err
		}
	}
	if err := a.installForMove(ctx, host, o); err != nil {
		return err
	}
	if err := a.copyFleet(ctx, embedded, host, o.timeout); err != nil {
		return err
	}
	return home.MoveTo(admin)
}

func (a *app) judgeHost(ctx context.Context, m *manager, host *v1.ManagedCluster, o moveOptions) error {
	state := stack.State{Stored: &v1.Stack{}, BuiltIn: buildinfo.Read().ClusterAPI}
	if err := m.Get(ctx, stackKey, state.Stored); client.IgnoreNotFound(err) != nil {
		return err
	}
	var findings finding.List
	o.Catalogue.JudgeHost(findings.About(spec.Ref(host)).Field("spec.version"), state.Pins(), host.Status.Version)
	return a.showFindings(findings)
}

func (a *app) installForMove(ctx context.Context, host *manager, o moveOptions) error {
	if o.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, o.timeout)
		defer cancel()
	}
	say := func(line string) { a.sayf("%s", line) }
	if o.Image == "" {
		return incluster.Await(ctx, host.Config, say)
	}
	return incluster.Install(ctx, host.Config, o.Options, say)
}

func (a *app) moveBack(ctx context.Context, home plane.Home, embedded *manager, o moveOptions) error {
	if !home.HasMoved() && !home.IsMovingBack() {
		if leaving, err := embedded.onHold(ctx, nil); err != nil || slices.ContainsFunc(leaving, isLeaving) {
			a.sayf("The move out had not finished, and is called off.")
			return errors.Join(err, embedded.release(ctx, leaving))
		}
		a.sayf("The manager is the plane in %s already.", home)
		return nil
	}
	if home.HasMoved() {
		if err := a.takeBack(ctx, home, embedded, o); err != nil {
			return err
		}
	}
	host, err := a.connectAt(home.MovedFrom())
	if err == nil {
		err = a.handOver(ctx, host, embedded, o.timeout)
	}
	if err != nil {
		return err
	}
	a.sayf("The manager is the plane in %s again. Its pods stay in the cluster, with nothing to manage.", home)
	return os.Remove(home.MovedFrom())
}

// takeBack is moveInto's mirror. Its point of no return is renaming the kubeconfig.
func (a *app) takeBack(ctx context.Context, home plane.Home, embedded *manager, o moveOptions) error {
	host, err := a.connectAt(home.MovedTo())
	if err != nil {
		return err
	}
	// The move out may have been cut short after its own.
	if err := a.handOver(ctx, embedded, host, o.timeout); err != nil {
		return err
	}
	if _, err := host.movable(ctx); err != nil {
		return err
	}
	if err := a.copyFleet(ctx, host, embedded, o.timeout); err != nil {
		return err
	}
	return home.MoveBack()
}
