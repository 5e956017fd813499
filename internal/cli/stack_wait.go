package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/operate"
)

func (a *app) stackResume() *cobra.Command {
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "resume",
		Short: "Go on with a change of the Stack that has stopped",
		Long: `Resumes every cluster under the new components, and watches none. Whatever they
began in the first cluster may then happen in all.`,
		Args: cobra.NoArgs,
	}
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	timeoutFlag(cmd, &timeout)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		m, err := a.connect()
		if err != nil {
			return err
		}
		var stored v1.Stack
		if err := m.Get(cmd.Context(), stackKey, &stored); client.IgnoreNotFound(err) != nil {
			return err
		}
		change := stored.Status.Change
		if change == nil || change.Phase != v1.PhaseStopped {
			return refuse("no change of the Stack has stopped; \"slipway get stack\" shows its state")
		}
		if a.sayf("The change stopped because %s.", finding.Printable(change.Problem)); !*yes {
			if err := a.confirm("resume all clusters, whose machines may then be replaced"); err != nil {
				return err
			}
		}
		if err := m.annotateStack(cmd.Context(), &stored, v1.AnnotationResume, change.ID); err != nil {
			return err
		}
		return a.awaitStack(cmd.Context(), m, false, timeout)
	}
	return cmd
}

func (m *manager) annotateStack(ctx context.Context, stored *v1.Stack, key, value string) error {
	before := stored.DeepCopy()
	metav1.SetMetaDataAnnotation(&stored.ObjectMeta, key, value)
	return m.Patch(ctx, stored, client.MergeFrom(before), operate.FieldOwner)
}

// awaitStack shows the Stack's progress until it is ready. With retry, it first has the manager try again what failed.
func (a *app) awaitStack(ctx context.Context, m *manager, retry bool, timeout time.Duration) error {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	progress := a.newProgress()
	err := wait.PollUntilContextCancel(ctx, lookEvery, true, func(ctx context.Context) (bool, error) {
		var live v1.Stack
		if err := m.Get(ctx, stackKey, &live); apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
			return false, err
		} else if err != nil || !isObserved(&live) {
			return false, nil //nolint:nilerr // The plane may be restarting.
		}
		ready, stalled := meta.FindStatusCondition(live.Status.Conditions, v1.ConditionReady), meta.IsStatusConditionTrue(live.Status.Conditions, v1.ConditionStalled)
		mayRetry := retry
		switch retry = false; {
		case stalled && mayRetry:
			return false, m.annotateStack(ctx, &live, v1.AnnotationAttempt, time.Now().UTC().Format(time.RFC3339Nano))
		case stalled:
			return false, errors.New("the Stack is stalled: " + finding.Printable(ready.Message))
		}
		progress.show([][]string{{"stack", ready.Message}})
		return ready.Status == metav1.ConditionTrue, nil
	})
	if wait.Interrupted(err) {
		return fmt.Errorf("the Stack is not ready after %s; the manager carries on, and \"slipway get stack\" shows how far it is", timeout)
	}
	return err
}

// isObserved reports whether the conditions answer all that has been asked of a Stack.
func isObserved(live *v1.Stack) bool {
	change, stalled := live.Status.Change, meta.IsStatusConditionTrue(live.Status.Conditions, v1.ConditionStalled)
	isAsked := live.Status.Attempt != live.Annotations[v1.AnnotationAttempt] || change != nil && change.ID == live.Annotations[v1.AnnotationResume]
	return live.Status.ObservedGeneration == live.Generation && len(live.Status.Conditions) > 0 && (!stalled || !isAsked)
}
