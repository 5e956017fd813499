package controllers

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/cluster-api/util/apiwarnings"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/slipway-k8s/slipway/internal/controller"
	"github.com/slipway-k8s/slipway/internal/image"
	"github.com/slipway-k8s/slipway/internal/incluster"
	"github.com/slipway-k8s/slipway/internal/incluster/replica"
	"github.com/slipway-k8s/slipway/internal/installer"
	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/internal/plane/runner"
	"github.com/slipway-k8s/slipway/internal/site/all"
)

// A leader that dies is replaced within the first two. One that is stopped hands over at once.
const (
	leaseDuration = 12 * time.Second
	leaseRetry    = time.Second
	leaseDeadline = 9 * time.Second
)

// RunInCluster runs the controllers as one of the manager's pods. Its home holds only settings, and cannot be written.
func RunInCluster(ctx context.Context, home plane.Home) error {
	ctrl.SetLogger(klog.Background())
	api, err := rest.InClusterConfig()
	if err != nil {
		return fmt.Errorf("%w; this part runs only as a pod, which \"slipway install\" makes", err)
	}
	api.QPS, api.WarningHandler = -1, apiwarnings.DefaultHandler(klog.Background().WithName("api-warning"))
	self, err := replica.Prepare(ctx, api, (&runner.Runner{Home: home}).Fetch)
	if err != nil {
		return err
	}
	mgr, err := newReplica(api, self)
	if err != nil {
		return err
	}
	workloads, err := setupClusterAPI(ctx, mgr, paceFor(plane.Config{}), self.Runner.BuiltIn)
	if err != nil {
		return fmt.Errorf("setting up Cluster API: %w", err)
	}
	err = controller.Setup(ctx, mgr, controller.Options{
		Providers: all.InPod(api), Workloads: workloads, Installer: installer.New(home.HelmCommand),
		Judge: judge{mgr.GetClient(), mgr.GetAPIReader()}, Catalogue: catalogueOf(home),
		Importer: image.Processes{Command: home.ImportCommand, WorkDir: filepath.Join(os.TempDir(), "imports")},
		Runner:   self.Runner,
	})
	if err != nil {
		return fmt.Errorf("setting up Slipway's controllers: %w", err)
	}
	if err := errors.Join(self.Setup(mgr), serveProbes(mgr)); err != nil {
		return err
	}
	if err = mgr.Start(ctx); !errors.Is(err, replica.ErrRestart) || ctx.Err() != nil {
		return err
	}
	// The kubelet would count an exit as a crash, and wait longer after each.
	klog.InfoS("Restarting", "builtInClusterAPI", !self.Runner.BuiltIn)
	return syscall.Exec("/proc/self/exe", os.Args, os.Environ())
}

func newReplica(api *rest.Config, self *replica.Replica) (ctrl.Manager, error) {
	scheme, err := newScheme()
	if err != nil {
		return nil, err
	}
	options := ctrl.Options{
		Scheme:                  scheme,
		Metrics:                 metricsserver.Options{BindAddress: fmt.Sprintf(":%d", incluster.MetricsPort)},
		HealthProbeBindAddress:  fmt.Sprintf(":%d", incluster.HealthPort),
		GracefulShutdownTimeout: new(10 * time.Second),
		WebhookServer: webhook.NewServer(webhook.Options{
			Port: incluster.WebhookPort, TLSOpts: []func(*tls.Config){func(c *tls.Config) { c.GetCertificate = self.Certificate }},
		}),
		LeaderElection: true, LeaderElectionNamespace: incluster.Namespace, LeaderElectionID: incluster.Name, LeaderElectionReleaseOnCancel: true,
		LeaseDuration: new(leaseDuration), RenewDeadline: new(leaseDeadline), RetryPeriod: new(leaseRetry),
	}
	if err := configureForClusterAPI(&options); err != nil {
		return nil, err
	}
	return ctrl.NewManager(api, options)
}

// serveProbes calls a replica ready once it can answer webhooks, whether or not it leads.
func serveProbes(mgr ctrl.Manager) error {
	var synced atomic.Bool
	return errors.Join(
		mgr.AddHealthzCheck("alive", healthz.Ping),
		mgr.AddReadyzCheck("webhooks", mgr.GetWebhookServer().StartedChecker()),
		mgr.AddReadyzCheck("caches", func(*http.Request) error {
			if !synced.Load() {
				return errors.New("they are not synced")
			}
			return nil
		}),
		mgr.Add(replica.Everywhere(func(context.Context) error {
			synced.Store(true)
			return nil
		})),
	)
}
