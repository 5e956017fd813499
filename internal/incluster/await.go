package incluster

import (
	"context"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/incluster/pods"
)

const lookEvery = 500 * time.Millisecond

// Await returns once all replicas are up to date, one leads, and the API server reaches the webhooks.
// If the context ends first, the error says what was still missing.
func Await(ctx context.Context, config *rest.Config, progress func(string)) error {
	c, err := pods.NewClient(config)
	if err != nil {
		return err
	}
	var said string
	err = wait.PollUntilContextCancel(ctx, lookEvery, true, func(ctx context.Context) (bool, error) {
		missing, err := lacks(ctx, c)
		if apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) {
			return false, err
		} else if err != nil {
			missing = err.Error()
		}
		if missing = finding.Printable(missing); missing != "" && missing != said && ctx.Err() == nil {
			said = missing
			progress(said)
		}
		return missing == "", nil
	})
	if wait.Interrupted(err) {
		return fmt.Errorf("the manager is not ready: %s: %w", said, err)
	}
	return err
}

// lacks says what keeps the manager from being ready, or returns "".
func lacks(ctx context.Context, c client.Client) (string, error) {
	var deployment appsv1.Deployment
	if err := c.Get(ctx, managerKey, &deployment); err != nil {
		return "", err
	}
	if !isRolledOut(&deployment) {
		status := deployment.Status
		text := fmt.Sprintf("of %s, %d up to date and %d ready", finding.Count(status.Replicas, "replica"), status.UpdatedReplicas, status.AvailableReplicas)
		process, err := pods.Describe(ctx, c, &deployment)
		if process.Cause != "" {
			text += ": " + process.Cause
		}
		return text, err
	}
	var lease coordinationv1.Lease
	if err := c.Get(ctx, managerKey, &lease); ptr.Deref(lease.Spec.HolderIdentity, "") == "" {
		return "no replica leads yet", client.IgnoreNotFound(err)
	}
	// Only the webhook refuses a Stack of another name.
	err := c.Create(ctx, &v1.Stack{ObjectMeta: metav1.ObjectMeta{Name: "probe"}}, client.DryRunAll)
	if apierrors.IsInvalid(err) {
		return "", nil
	}
	return "the API server does not call the webhooks yet", err
}

func isRolledOut(deployment *appsv1.Deployment) bool {
	status, wanted := deployment.Status, ptr.Deref(deployment.Spec.Replicas, 1)
	return wanted > 0 && status.ObservedGeneration == deployment.Generation &&
		status.Replicas == wanted && status.UpdatedReplicas == wanted && status.AvailableReplicas == wanted
}
