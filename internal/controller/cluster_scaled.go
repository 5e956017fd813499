package controller

import (
	"context"
	"fmt"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// scaled reads the counts that the autoscaler owns. They are in no revision, so that each has one writer.
func scaled(ctx context.Context, from client.Reader, namespace string, revision *v1.ClusterRevisionSpec) (spec.Scaled, error) {
	var deployments clusterv1.MachineDeploymentList
	if err := from.List(ctx, &deployments, client.InNamespace(namespace), client.MatchingLabels{v1.LabelClusterID: revision.ID}, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing MachineDeployments: %w", err)
	}
	counts := spec.Scaled{}
	for i := range deployments.Items {
		if deployment := &deployments.Items[i]; deployment.DeletionTimestamp.IsZero() {
			counts[deployment.Spec.Template.Labels[v1.LabelNodeGroup]] = ptr.Deref(deployment.Spec.Replicas, 0)
		}
	}
	return counts, nil
}
