// Package kube reads the Kubernetes cluster that a site lives in: the manager's own, or
// another. Objects are decoded into the caller's structs, so no provider's module is linked.
package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/slipway-k8s/slipway/internal/site"
)

const (
	requestTimeout = 20 * time.Second
	maxReply       = 64 << 20
	pageSize       = "500"
	maxPages       = 100
)

// ErrNotServed says that a cluster has no such kind.
var ErrNotServed = errors.New("the cluster does not serve this kind")

// Cluster asks each question once, and is safe for concurrent use.
type Cluster struct {
	config func(context.Context) (*rest.Config, error)
	// grant is the cure for a missing right.
	grant   string
	answers site.Answers
}

// Other returns a cluster that is reached with a Site's credentials.
func Other(config func(context.Context) (*rest.Config, error)) *Cluster {
	return &Cluster{config: config, grant: "grant that to the kubeconfig's user"}
}

// Own returns the cluster that the manager runs in, for something that needs it. The embedded plane has no config.
func Own(config *rest.Config, needs string) *Cluster {
	return &Cluster{grant: `run "slipway install" again, which renews the manager's role`, config: func(context.Context) (*rest.Config, error) {
		if config == nil {
			return nil, site.Problem{What: needs + ", and the embedded plane runs no pods", Cure: `run the manager in Kubernetes, with "slipway install"`}
		}
		return config, nil
	}}
}

func (c *Cluster) client(ctx context.Context) (*rest.RESTClient, error) {
	return site.Ask(&c.answers, "client", func() (*rest.RESTClient, error) {
		given, err := c.config(ctx)
		if err != nil {
			return nil, err
		}
		config := rest.CopyConfig(given)
		config.Timeout, config.QPS, config.WarningHandler = requestTimeout, -1, rest.NoWarnings{}
		config.ContentConfig = rest.ContentConfig{NegotiatedSerializer: scheme.Codecs.WithoutConversion()}
		config.Wrap(func(inner http.RoundTripper) http.RoundTripper {
			return site.Bounded{RoundTripper: inner, Bytes: maxReply}
		})
		return rest.UnversionedRESTClientFor(config)
	})
}

// Reach says why the cluster cannot be asked at all.
func (c *Cluster) Reach(ctx context.Context) error {
	client, err := c.client(ctx)
	if err == nil {
		// Unlike /version, this needs a login.
		_, err = site.Ask(&c.answers, "reach", func() (struct{}, error) {
			return struct{}{}, c.explain(client.Get().AbsPath("/api").Do(ctx).Error(), "get /api")
		})
	}
	return err
}

// Query narrows a list. Its zero value is all objects in all namespaces.
type Query struct{ Namespace, Labels, Name string }

// List returns objects, which the caller must not change. Its errors are Problems, or ErrNotServed.
func List[T any](ctx context.Context, c *Cluster, resource schema.GroupVersionResource, query Query) ([]T, error) {
	client, err := c.client(ctx)
	if err != nil {
		return nil, err
	}
	root := "/apis/" + resource.GroupVersion().String()
	if resource.Group == "" {
		root = "/api/" + resource.Version
	}
	return site.Ask(&c.answers, fmt.Sprintf("%s %q %T", resource, query, *new(T)), func() (all []T, _ error) {
		next := ""
		for range maxPages {
			request := client.Get().AbsPath(root).NamespaceIfScoped(query.Namespace, query.Namespace != "").Resource(resource.Resource).
				Param("limit", pageSize).Param("continue", next).Param("labelSelector", query.Labels)
			if query.Name != "" {
				request.Param("fieldSelector", "metadata.name="+query.Name)
			}
			var page struct {
				Metadata metav1.ListMeta
				Items    []T
			}
			if err := decode(request.Do(ctx), &page); apierrors.IsNotFound(err) {
				return nil, ErrNotServed
			} else if err != nil {
				return nil, c.explain(err, "list "+resource.GroupResource().String())
			}
			if all, next = append(all, page.Items...), page.Metadata.Continue; next == "" {
				return all, nil
			}
		}
		return nil, site.Problem{What: "the list of " + resource.Resource + " has no end in sight", Cure: "look at the cluster's API server"}
	})
}

// May asks whether the caller has a right.
func (c *Cluster) May(ctx context.Context, right authorizationv1.ResourceAttributes) (bool, error) {
	client, err := c.client(ctx)
	if err != nil {
		return false, err
	}
	review := authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &right}}
	// It holds only text, so it encodes.
	body, _ := json.Marshal(review)
	request := client.Post().AbsPath("/apis", authorizationv1.SchemeGroupVersion.String(), "selfsubjectaccessreviews").SetHeader("Content-Type", "application/json")
	err = decode(request.Body(body).Do(ctx), &review)
	return review.Status.Allowed, c.explain(err, "review its own access")
}

func decode(result rest.Result, into any) error {
	if err := result.Error(); err != nil {
		return err
	}
	data, _ := result.Raw()
	return json.Unmarshal(data, into)
}

func (c *Cluster) explain(err error, action string) error {
	switch {
	case err == nil:
		return nil
	case apierrors.IsForbidden(err):
		return site.Problem{What: "the manager may not " + action, Cure: c.grant}
	case apierrors.IsUnauthorized(err):
		return site.Problem{What: "the cluster does not accept the credentials", Cure: `give "slipway site login" a kubeconfig that has not expired`}
	}
	return site.Problem{What: "the cluster could not be asked: " + site.Said(site.Steady(err)), Cure: "see that its API server is up, and that the manager reaches and trusts it"}
}
