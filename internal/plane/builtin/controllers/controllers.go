// Package controllers runs all of the plane's controllers and webhooks in one
// manager: Cluster API's, Kubernetes' three, the local provider's or the
// simulator's, and Slipway's.
package controllers

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/cluster-api/util/apiwarnings"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	localv1 "github.com/slipway-k8s/slipway/api/local/v1alpha1"
	"github.com/slipway-k8s/slipway/internal/controller"
	"github.com/slipway-k8s/slipway/internal/image"
	"github.com/slipway-k8s/slipway/internal/install"
	"github.com/slipway-k8s/slipway/internal/installer"
	"github.com/slipway-k8s/slipway/internal/localinfra"
	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/internal/plane/runner"
	"github.com/slipway-k8s/slipway/internal/simulator"
	"github.com/slipway-k8s/slipway/internal/site/all"
)

// Run installs what the controllers need, and runs them until the context ends.
// It needs no leader election: the plane's lock allows only one.
func Run(ctx context.Context, home plane.Home, config plane.Config) error {
	ctrl.SetLogger(klog.Background())
	api := restConfig(home, config)
	scheme, err := newScheme()
	if err != nil {
		return err
	}
	authority, err := os.ReadFile(home.PKI(plane.InternalAuthority))
	if err != nil {
		return err
	}
	roster, err := home.Roster()
	if err != nil {
		return err
	}
	err = install.Ensure(ctx, api, install.Options{
		Webhooks:  install.Webhooks{URL: plane.URL(config.Webhook()), Authority: authority},
		Simulated: config.Simulated, WithoutClusterAPI: roster.WithoutBuiltIn,
	})
	if err != nil {
		return err
	}

	options := ctrl.Options{
		Scheme:                  scheme,
		Metrics:                 metricsserver.Options{BindAddress: "0"},
		GracefulShutdownTimeout: new(10 * time.Second),
		WebhookServer: webhook.NewServer(webhook.Options{
			Host: config.Webhook().Addr().String(), Port: int(config.WebhookPort),
			CertDir: home.PKI(""), CertName: plane.WebhookCertificate, KeyName: plane.WebhookCertificate,
			ClientCAName: plane.InternalAuthority,
		}),
	}
	if err := configureForClusterAPI(&options); err != nil {
		return err
	}
	mgr, err := ctrl.NewManager(api, options)
	if err != nil {
		return err
	}
	workloads, err := setupClusterAPI(ctx, mgr, paceFor(config), !roster.WithoutBuiltIn)
	if err != nil {
		return fmt.Errorf("setting up Cluster API: %w", err)
	}
	providers, helm := all.Providers(), installer.Installer(installer.New(home.HelmCommand))
	if config.Simulated {
		simulation, err := simulator.Setup(mgr, home.SimulatorData())
		if err != nil {
			return fmt.Errorf("setting up the simulator: %w", err)
		}
		defer simulation.Close()
		providers, helm = simulation.Providers(providers), simulator.Installer{Real: helm}
	} else if err := localinfra.Setup(ctx, mgr); err != nil {
		return fmt.Errorf("setting up the local provider: %w", err)
	}
	err = controller.Setup(ctx, mgr, controller.Options{
		Providers: providers, Workloads: workloads, Installer: helm, Simulated: config.Simulated,
		Judge: judge{mgr.GetClient(), mgr.GetAPIReader()}, Catalogue: catalogueOf(home),
		Importer: image.Processes{Command: home.ImportCommand, WorkDir: home.Imports()},
		Backups:  controller.LocalBackups{Folder: home.Backups(), KeyFile: home.PKI(plane.BackupKey)},
		Runner:   &runner.Runner{Home: home, BuiltIn: !roster.WithoutBuiltIn},
	})
	if err != nil {
		return fmt.Errorf("setting up Slipway's controllers: %w", err)
	}
	if err := errors.Join(mgr.Add(housekeeping{api}), mgr.Add(agent{home, scheme}), serveHealth(mgr), serveMetrics(mgr, home, config)); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func newScheme() (*runtime.Scheme, error) {
	scheme := runtime.NewScheme()
	return scheme, errors.Join(controller.AddToScheme(scheme), localv1.AddToScheme(scheme), addClusterAPIToScheme(scheme))
}

func restConfig(home plane.Home, config plane.Config) *rest.Config {
	certificate := home.PKI(plane.ControllersCertificate)
	return &rest.Config{
		Host:               config.Server(),
		TLSClientConfig:    rest.TLSClientConfig{CAFile: home.PKI(plane.APIAuthority), CertFile: certificate, KeyFile: certificate},
		DisableCompression: true,
		// The number of workers bounds the load.
		QPS:            -1,
		WarningHandler: apiwarnings.DefaultHandler(klog.Background().WithName("api-warning")),
	}
}

// serveHealth answers the supervisor on the webhook server, to spare a port.
func serveHealth(mgr ctrl.Manager) error {
	var started atomic.Bool
	mgr.GetWebhookServer().Register(plane.AlivePath, healthz.CheckHandler{Checker: healthz.Ping})
	mgr.GetWebhookServer().Register(plane.ReadyPath, healthz.CheckHandler{Checker: func(*http.Request) error {
		if !started.Load() {
			return errors.New("caches are not synced")
		}
		return nil
	}})
	// The manager starts this, like the controllers, once its caches are synced.
	return mgr.Add(manager.RunnableFunc(func(context.Context) error {
		started.Store(true)
		return nil
	}))
}
