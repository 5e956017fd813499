package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	simv1 "github.com/slipway-k8s/slipway/api/simulator/v1alpha1"
	"github.com/slipway-k8s/slipway/internal/again"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/plane"
)

const (
	faultPoll    = 25 * time.Millisecond
	faultTimeout = time.Minute
)

// faultRetry outlasts many commands that edit one cluster's faults at once.
var faultRetry = wait.Backoff{Steps: 50, Duration: 10 * time.Millisecond, Jitter: 4}

var faultKinds = []string{
	string(simv1.NeverBoots), string(simv1.DeadNode), string(simv1.WrongKubelet),
	string(simv1.BlockedDrain), string(simv1.Unreachable), string(simv1.DeprecatedAPI),
}

func (a *app) fault() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fault",
		Short: "Break a simulated cluster on purpose",
		Long:  `Adds, lists and clears the faults of a cluster on a plane that was made with "slipway up --simulate".`,
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.faultAdd(), a.faultList(), a.faultClear())
	return cmd
}

func parseFaultKind(text string) (simv1.FaultKind, error) {
	if !slices.Contains(faultKinds, text) {
		return "", refuse("%s is not a kind of fault; %s", finding.Quote(text), finding.Pick(text, faultKinds))
	}
	return simv1.FaultKind(text), nil
}

// clusterFaults is the way to one cluster's faults.
type clusterFaults struct {
	manager *manager
	client  client.Client
	key     client.ObjectKey
	// set has no UID if the cluster never had a fault.
	set simv1.FaultSet
}

func (a *app) faultsOf(ctx context.Context, cluster string) (*clusterFaults, error) {
	if len(validation.IsDNS1123Label(cluster)) > 0 {
		return nil, refuse("%s is not a cluster's name; \"slipway get\" lists them", finding.Quote(cluster))
	}
	m, err := a.connect()
	if err != nil {
		return nil, err
	}
	if err := simv1.AddToScheme(m.Scheme()); err != nil {
		return nil, err
	}
	f := &clusterFaults{manager: m, key: client.ObjectKey{Namespace: m.Namespace, Name: cluster}}
	// This client asks the manager which kinds it has.
	if f.client, err = client.New(m.Config, client.Options{Scheme: m.Scheme()}); err != nil {
		return nil, err
	}
	if err = f.read(ctx); meta.IsNoMatchError(err) {
		return nil, refuse("this manager's machines are real, and faults are only for simulated ones; set %s to another folder and run \"slipway up --detach --simulate\"", plane.HomeVariable)
	}
	return f, err
}

func (f *clusterFaults) read(ctx context.Context) error {
	f.set = simv1.FaultSet{}
	return client.IgnoreNotFound(f.client.Get(ctx, f.key, &f.set))
}

// edit changes the faults, and returns once the simulator has put them in effect.
func (f *clusterFaults) edit(ctx context.Context, change func([]simv1.Fault) []simv1.Fault) error {
	err := again.While(faultRetry, again.LostRace, func() error {
		if err := f.read(ctx); err != nil {
			return err
		}
		f.set.Namespace, f.set.Name, f.set.Spec.Faults = f.key.Namespace, f.key.Name, change(f.set.Spec.Faults)
		switch count := len(f.set.Spec.Faults); {
		case count > simv1.MaxFaults:
			return refuse("a cluster can have %d faults at most; clear some first", simv1.MaxFaults)
		case f.set.UID != "":
			return f.client.Update(ctx, &f.set)
		case count > 0:
			return f.client.Create(ctx, &f.set)
		}
		return nil
	})
	if err != nil {
		return err
	}
	uid, generation := f.set.UID, f.set.Generation
	err = wait.PollUntilContextTimeout(ctx, faultPoll, faultTimeout, true, func(ctx context.Context) (bool, error) {
		err := f.read(ctx)
		return f.set.UID != uid || f.set.Status.ObservedGeneration >= generation, err
	})
	if err != nil {
		return fmt.Errorf("the change is stored but not yet in effect: %w; \"slipway status\" shows the controllers' log", err)
	}
	return nil
}

// describeFault gives a fault as it is written on the command line.
func describeFault(fault simv1.Fault) string {
	words := []string{string(fault.Kind)}
	for _, flag := range [][2]string{{"--kubelet", fault.Kubelet}, {"--group", fault.Group}, {"--machine", fault.Machine}} {
		if flag[1] != "" {
			words = append(words, flag[:]...)
		}
	}
	return finding.Printable(strings.Join(words, " "))
}
