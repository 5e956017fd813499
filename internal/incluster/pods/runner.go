// Package pods runs upstream managers as Deployments of the cluster that the
// manager is in. All that it knows is in that cluster, so any replica can carry on.
package pods

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/incluster/certs"
	"github.com/slipway-k8s/slipway/internal/incluster/inventory"
)

const (
	namespace  = v1.CredentialsNamespace
	fieldOwner = client.FieldOwner("slipway")
	// callTimeout bounds the methods that are given no context.
	callTimeout = time.Minute
)

// Runner implements component.Runner.
type Runner struct {
	// Client has no cache.
	Client client.Client
	// Server is the URL at which pods reach the API server.
	Server string
	Fetch  func(context.Context, component.Request) (*component.Release, error)
	// BuiltIn says whether this process runs the built-in Cluster API.
	BuiltIn bool

	adopted atomic.Pointer[[]v1.Installed]
	// releases holds what was loaded, by ID. None ever changes.
	releases sync.Map
	// tended holds a tending for each release's ID.
	tended sync.Map
}

// NewClient returns a client for a Runner.
func NewClient(config *rest.Config) (client.Client, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), clusterctlv1.AddToScheme(scheme), v1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	return client.New(config, client.Options{Scheme: scheme})
}

// Host implements component.Runner, as of the last Survey.
func (r *Runner) Host() component.Host {
	host := component.Host{Pods: true}
	if adopted := r.adopted.Load(); adopted != nil {
		host.Adopted = *adopted
	}
	return host
}

// Issuer keeps the certificates of the manager and of what it runs.
func (r *Runner) Issuer() certs.Issuer {
	return certs.Issuer{Client: r.Client, Labels: map[string]string{inventory.OwnLabel: "webhooks"}, Now: time.Now}
}

// Endpoint implements component.Runner.
func (r *Runner) Endpoint(component.Part) (component.Endpoint, error) {
	ctx, cancel := bounded()
	defer cancel()
	authority, err := r.Issuer().Authority(ctx)
	if err != nil {
		return component.Endpoint{}, err
	}
	return component.Endpoint{Authority: authority.CertificatePEM()}, nil
}

func bounded() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), callTimeout)
}

// apply sends copies of objects, each marked with what it is for.
func (r *Runner) apply(ctx context.Context, purpose string, objects ...client.Object) error {
	for _, object := range objects {
		kind, kindErr := r.Client.GroupVersionKindFor(object)
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object.DeepCopyObject())
		if err := errors.Join(kindErr, err); err != nil {
			return err
		}
		delete(content, "status")
		applied := &unstructured.Unstructured{Object: content}
		applied.SetGroupVersionKind(kind)
		applied.SetLabels(with(applied.GetLabels(), inventory.OwnLabel, purpose))
		if err := r.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(applied), fieldOwner, client.ForceOwnership); err != nil {
			return fmt.Errorf("installing %s %s: %w", kind.Kind, object.GetName(), err)
		}
	}
	return nil
}

// list returns the objects of one purpose.
func (r *Runner) list(ctx context.Context, kind schema.GroupVersionKind, in, purpose string) ([]metav1.PartialObjectMetadata, error) {
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	if err := r.Client.List(ctx, &list, client.InNamespace(in), client.MatchingLabels{inventory.OwnLabel: purpose}); err != nil {
		return nil, fmt.Errorf("listing each %s in %s: %w", kind.Kind, in, err)
	}
	for i := range list.Items {
		list.Items[i].SetGroupVersionKind(kind)
	}
	return list.Items, nil
}

func (r *Runner) remove(ctx context.Context, kind schema.GroupVersionKind, in, purpose string) error {
	objects, err := r.list(ctx, kind, in, purpose)
	for _, object := range objects {
		if err := r.Client.Delete(ctx, &object); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("removing %s %s: %w", kind.Kind, object.Name, err)
		}
	}
	return err
}

func with(values map[string]string, key, value string) map[string]string {
	if values == nil {
		values = map[string]string{}
	}
	values[key] = value
	return values
}

func digest(values ...any) string {
	// They are plain data, so they encode.
	data, _ := json.Marshal(values)
	sum := sha256.Sum256(data)
	return fmt.Sprintf("%x", sum[:8])
}
