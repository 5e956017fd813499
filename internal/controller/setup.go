// Package controller holds Slipway's reconcilers and its admission webhook.
package controller

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/runtime"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/controllers/clustercache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/access"
	"github.com/slipway-k8s/slipway/internal/apiproxy"
	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/install"
	"github.com/slipway-k8s/slipway/internal/installer"
	"github.com/slipway-k8s/slipway/internal/magnum"
	"github.com/slipway-k8s/slipway/internal/metrics"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/versions"
)

const (
	// fieldOwner is the server-side apply manager of every rendered object.
	fieldOwner = "slipway-controller"
	// workers keeps one slow site from holding up every cluster.
	workers = 8
)

// AddToScheme registers the kinds that the controllers read as Go types.
func AddToScheme(scheme *runtime.Scheme) error {
	return errors.Join(v1.AddToScheme(scheme), clusterv1.AddToScheme(scheme), controlplanev1.AddToScheme(scheme))
}

// Options are what the controllers take from the process that runs them.
type Options struct {
	Providers site.Providers
	// Workloads holds the connections to the clusters' own API servers.
	Workloads clustercache.ClusterCache
	Judge     Judge
	// Catalogue returns the facts about versions.
	Catalogue func() (*versions.Catalogue, error)
	// Runner runs the providers that the Stack names.
	Runner component.Runner
	// Installer fetches, checks and installs add-ons.
	Installer installer.Installer
	// Importer imports the NodeImages that have a source.
	Importer Importer
	// Backups is empty for a manager that has no disk of its own.
	Backups LocalBackups
	// Simulated says that no machine is real.
	Simulated bool
}

// Setup adds the reconcilers and the webhook to a manager.
func Setup(ctx context.Context, mgr ctrl.Manager, options Options) error {
	shared, err := newBase(mgr, options)
	if err != nil {
		return err
	}
	if err := shared.watchCredentials(mgr); err != nil {
		return err
	}
	mgr.GetWebhookServer().Register(install.AdmissionPath, &admission.Webhook{Handler: admitter{shared}})
	mgr.GetWebhookServer().Register(install.MachineGuardPath, &admission.Webhook{Handler: machineGuard{shared}})
	return errors.Join(
		setupClusters(ctx, mgr, shared),
		setupAddons(ctx, mgr, shared),
		setupChecks(mgr, shared),
		custodyReconciler{shared}.setup(mgr),
		setupJournals(mgr, shared),
		setupSchedules(mgr, shared),
		setupImages(ctx, mgr, shared, options.Importer),
		setupAutoscalers(mgr, shared),
		stackReconciler{base: shared}.setup(mgr),
		planReconciler{shared}.setup(mgr),
		access.Setup(mgr, options.Workloads),
		magnum.Setup(ctx, mgr, options.Providers),
		apiproxy.Setup(mgr, options.Providers),
		mgr.Add(&metrics.Fleet{Cache: mgr.GetCache(), Catalogue: options.Catalogue, Simulated: options.Simulated}),
	)
}
