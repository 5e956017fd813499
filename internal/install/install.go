// Package install puts the CRDs and webhook settings of Slipway and of the
// built-in Cluster API into an API server.
package install

//go:generate ../../hack/generate.sh

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
)

const (
	fieldOwner = "slipway"
	// sourceAnnotation holds a hash of the file that a CRD came from, so that a
	// start with nothing new need not parse or send any.
	sourceAnnotation = "slipway.dev/source"
	pollEvery        = 20 * time.Millisecond
	// servedTimeout turns a CRD that never establishes into an error and a restart.
	servedTimeout = 2 * time.Minute
)

type installer struct {
	dynamic   dynamic.Interface
	metadata  metadata.Interface
	discovery discovery.DiscoveryInterface
	Options
}

// Options say what a plane needs.
type Options struct {
	Webhooks Webhooks
	// Simulated adds the simulator's kinds.
	Simulated bool
	// WithoutClusterAPI leaves Cluster API's CRDs and webhooks to a release of the Stack's.
	WithoutClusterAPI bool
}

// Ensure waits for the API server, installs what is missing or outdated, and
// returns once every kind is served.
func Ensure(ctx context.Context, api *rest.Config, options Options) (err error) {
	i := installer{Options: options}
	if i.dynamic, err = dynamic.NewForConfig(api); err != nil {
		return err
	}
	if i.metadata, err = metadata.NewForConfig(api); err != nil {
		return err
	}
	if i.discovery, err = discovery.NewDiscoveryClientForConfig(api); err != nil {
		return err
	}

	var installed *metav1.PartialObjectMetadataList
	var listErr error
	err = wait.PollUntilContextCancel(ctx, pollEvery, true, func(ctx context.Context) (bool, error) {
		installed, listErr = i.metadata.Resource(crdResource).List(ctx, metav1.ListOptions{})
		return listErr == nil, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for the API server: %w", listErr)
	}

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return i.crds(ctx, installed.Items) })
	group.Go(func() error { return i.webhooks(ctx) })
	return group.Wait()
}

func (i installer) apply(ctx context.Context, resource schema.GroupVersionResource, object *unstructured.Unstructured) error {
	_, err := i.dynamic.Resource(resource).Apply(ctx, object.GetName(), object, metav1.ApplyOptions{FieldManager: fieldOwner, Force: true})
	if err != nil {
		return fmt.Errorf("installing %s %s: %w", object.GetKind(), object.GetName(), err)
	}
	return nil
}

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}
