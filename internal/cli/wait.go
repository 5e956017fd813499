package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/operate"
)

const (
	lookEvery = 250 * time.Millisecond
	// stallGrace lets the manager get over a passing failure before the wait gives up.
	stallGrace = 10 * time.Second
)

// timeoutValue is a duration flag that cannot be negative.
type timeoutValue time.Duration

func (t *timeoutValue) String() string { return time.Duration(*t).String() }
func (t *timeoutValue) Type() string   { return "duration" }

func (t *timeoutValue) Set(text string) error {
	value, err := time.ParseDuration(text)
	if err != nil || value < 0 {
		return errors.New("give a time with its unit, such as 90s or 10m")
	}
	*t = timeoutValue(value)
	return nil
}

func timeoutFlag(cmd *cobra.Command, into *time.Duration) {
	*into = 30 * time.Minute
	cmd.Flags().Var((*timeoutValue)(into), "timeout", "how long to wait, or 0 for no limit; the manager carries on regardless")
}

// awaitObserved returns the cluster once the manager has looked at its current spec.
func (m *manager) awaitObserved(ctx context.Context, cluster *v1.ManagedCluster, timeout time.Duration) (live *v1.ManagedCluster, err error) {
	err = wait.PollUntilContextTimeout(ctx, lookEvery/5, timeout, true, func(ctx context.Context) (bool, error) {
		live = &v1.ManagedCluster{}
		err := m.Get(ctx, client.ObjectKeyFromObject(cluster), live)
		return operate.ReadyCondition(live) != nil, err
	})
	return live, err
}

// stalls holds, for each cluster, when it was last seen not to be stalled.
type stalls map[client.ObjectKey]time.Time

// check fails once a cluster has been stalled for longer than the grace.
func (s stalls) check(key client.ObjectKey, live *v1.ManagedCluster) error {
	state, message := operate.StateOf(live)
	if state != v1.ConditionStalled || s[key].IsZero() {
		s[key] = time.Now()
	} else if time.Since(s[key]) > stallGrace {
		return fmt.Errorf("cluster %s is stalled: %s", key.Name, finding.Printable(message))
	}
	return nil
}

func (a *app) awaitReady(ctx context.Context, m *manager, clusters []*v1.ManagedCluster, timeout time.Duration) error {
	stalls := stalls{}
	return a.follow(ctx, m, clusters, timeout, func(key client.ObjectKey, live *v1.ManagedCluster) (bool, error) {
		if live == nil || !live.DeletionTimestamp.IsZero() {
			return false, fmt.Errorf("cluster %s was deleted", key.Name)
		}
		state, _ := operate.StateOf(live)
		return state == v1.ConditionReady, stalls.check(key, live)
	})
}

// awaitGone returns what each cluster last said that it would leave behind.
func (a *app) awaitGone(ctx context.Context, m *manager, clusters []*v1.ManagedCluster, timeout time.Duration) (map[client.ObjectKey][]string, error) {
	remains, stalls := map[client.ObjectKey][]string{}, stalls{}
	return remains, a.follow(ctx, m, clusters, timeout, func(key client.ObjectKey, live *v1.ManagedCluster) (bool, error) {
		if live == nil {
			return true, nil
		}
		remains[key] = live.Status.Remains
		return false, stalls.check(key, live)
	})
}

// goal says whether a cluster, nil once it is gone, has arrived or never will.
type goal func(key client.ObjectKey, live *v1.ManagedCluster) (bool, error)

// follow shows the clusters' machines until each cluster has arrived or failed.
// It outlasts a restart of the manager.
func (a *app) follow(ctx context.Context, m *manager, clusters []*v1.ManagedCluster, timeout time.Duration, arrived goal) error {
	ctx, stop := interruptible(ctx)
	defer stop()
	display := a.newProgress()
	for {
		var view view
		for _, cluster := range clusters {
			view.look(ctx, m, cluster, arrived)
		}
		if ctx.Err() != nil {
			a.sayf("The manager carries on; \"slipway get\" shows how far it has come.")
			return ctx.Err()
		}
		display.show(view.rows)
		if view.pending == nil {
			return errors.Join(view.failures...)
		}
		if timeout > 0 && time.Since(display.started) > timeout {
			return errors.Join(append(view.failures, fmt.Errorf("gave up after %s, and the manager carries on: %s", timeout, strings.Join(view.pending, "; ")))...)
		}
		time.Sleep(lookEvery)
	}
}

// view is one look at the clusters that are followed.
type view struct {
	rows     [][]string
	pending  []string
	failures []error
}

func (v *view) look(ctx context.Context, m *manager, cluster *v1.ManagedCluster, arrived goal) {
	key, live := client.ObjectKeyFromObject(cluster), &v1.ManagedCluster{}
	err := m.Get(ctx, key, live)
	machines, listErr := m.Machines(ctx, cluster)
	// A GitOps tool may at once make another cluster of a deleted one's name.
	if apierrors.IsNotFound(err) || err == nil && cluster.UID != "" && cluster.UID != live.UID {
		live, machines, err = nil, nil, nil
	}
	switch err = errors.Join(err, listErr); {
	case apierrors.IsForbidden(err), apierrors.IsUnauthorized(err):
		v.failures = append(v.failures, err)
		return
	case err != nil:
		v.rows = append(v.rows, []string{key.Name, "Unknown", "the manager does not answer; still trying"})
		v.pending = append(v.pending, key.Name+": the manager does not answer")
		return
	}

	state, message := "Deleted", ""
	if live != nil {
		state, message = operate.StateOf(live)
	}
	// The message would only repeat a machine's own row.
	summary := message
	if state == v1.ConditionReconciling && len(machines) > 0 && live.Status.Nodes != "" {
		summary = "nodes ready: " + strings.Replace(live.Status.Nodes, "/", ", asked for: ", 1)
		if live.Status.Simulated {
			summary = "(simulated) " + summary
		}
	}
	v.rows = append(v.rows, []string{key.Name, state, summary})
	for _, machine := range machines {
		v.rows = append(v.rows, []string{"  " + machine.Name, string(machine.Phase), machine.Detail})
	}
	if done, err := arrived(key, live); err != nil {
		v.failures = append(v.failures, err)
	} else if !done {
		v.pending = append(v.pending, key.Name+": "+finding.Printable(message))
	}
}

// poll waits for a condition. A timeout of 0 sets no limit.
func poll(ctx context.Context, timeout time.Duration, holds wait.ConditionWithContextFunc) error {
	if timeout == 0 {
		return wait.PollUntilContextCancel(ctx, lookEvery, true, holds)
	}
	err := wait.PollUntilContextTimeout(ctx, lookEvery, timeout, true, holds)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("gave up after %s", timeout)
	}
	return err
}
