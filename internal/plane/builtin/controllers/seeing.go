package controllers

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	seePoll = 5 * time.Millisecond
	// seeTimeout is for an object that was deleted as soon as it was made.
	seeTimeout = 5 * time.Second
)

// seeing is a client that returns from making a Machine or MachineSet only once
// its cache has the object. A controller that counted them before then would
// make one too many. Cluster API's own guard is part of its rate limit, which is off.
type seeing struct{ client.Client }

// Apply implements client.Client. It is how Cluster API makes both kinds.
func (s seeing) Apply(ctx context.Context, configuration runtime.ApplyConfiguration, options ...client.ApplyOption) error {
	err := s.Client.Apply(ctx, configuration, options...)
	applied, ok := configuration.(client.Object)
	if err != nil || !ok || len(new(client.ApplyOptions).ApplyOptions(options).DryRun) > 0 {
		return err
	}
	var cached client.Object
	switch applied.GetObjectKind().GroupVersionKind() {
	case clusterv1.GroupVersion.WithKind("Machine"):
		cached = &clusterv1.Machine{}
	case clusterv1.GroupVersion.WithKind("MachineSet"):
		cached = &clusterv1.MachineSet{}
	default:
		return nil
	}
	// The write has succeeded, whatever comes of the wait.
	_ = wait.PollUntilContextTimeout(ctx, seePoll, seeTimeout, true, func(ctx context.Context) (bool, error) {
		return applied.GetDeletionTimestamp() != nil || !apierrors.IsNotFound(s.Get(ctx, client.ObjectKeyFromObject(applied), cached)), nil
	})
	return nil
}
