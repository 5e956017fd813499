// Package incluster installs the manager into a cluster, from the objects of its Helm chart.
package incluster

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/incluster/pods"
	"github.com/slipway-k8s/slipway/internal/versions"
)

// These are as the chart has them.
const (
	Namespace = v1.CredentialsNamespace
	// Name is that of the manager's Deployment, Service and Lease.
	Name = "slipway"
	// Part is what its pods run.
	Part = "manager"

	WebhookPort = 9443
	MetricsPort = 8080
	HealthPort  = 8081
)

var managerKey = client.ObjectKey{Namespace: Namespace, Name: Name}

// Options say how the manager is installed.
type Options struct {
	// Image is required.
	Image string
	// PullSecret, in Namespace, has the login for its registry.
	PullSecret string
	// WithoutProviders withholds the rights that installing providers takes.
	WithoutProviders bool
	// Catalogue judges the providers that the cluster has already. The default is the built-in one.
	Catalogue *versions.Catalogue
}

// RefusalError has findings, of which at least one is an error. Nothing was changed.
type RefusalError struct{ Findings finding.List }

func (e *RefusalError) Error() string { return e.Findings.Summary() }

// Manager is the manager in a cluster.
type Manager struct {
	Image string
	// Ready is true once all its replicas are of that image, and serve.
	Ready bool
}

// Find reports whether a cluster has the manager. The embedded plane has none.
func Find(ctx context.Context, config *rest.Config) (_ Manager, found bool, _ error) {
	c, err := pods.NewClient(config)
	if err != nil {
		return Manager{}, false, err
	}
	var deployment appsv1.Deployment
	if err := c.Get(ctx, managerKey, &deployment); meta.IsNoMatchError(err) {
		return Manager{}, false, nil
	} else if err != nil {
		return Manager{}, false, client.IgnoreNotFound(fmt.Errorf("looking for the manager: %w", err))
	}
	return Manager{Image: deployment.Spec.Template.Spec.Containers[0].Image, Ready: isRolledOut(&deployment)}, true, nil
}
