package controllers

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	bootstrapv1beta1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta1"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1beta1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta1"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1beta1 "sigs.k8s.io/cluster-api/api/core/v1beta1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ipamv1alpha1 "sigs.k8s.io/cluster-api/api/ipam/v1alpha1"
	ipamv1beta1 "sigs.k8s.io/cluster-api/api/ipam/v1beta1"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/cluster-api/bootstrap/kubeadm/reconcilers/kubeadmconfig"
	bootstrapadmission "sigs.k8s.io/cluster-api/bootstrap/kubeadm/webhooks/admission"
	"sigs.k8s.io/cluster-api/controllers/clustercache"
	"sigs.k8s.io/cluster-api/controlplane/kubeadm/reconcilers/kubeadmcontrolplane"
	controlplaneadmission "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/admission"
	"sigs.k8s.io/cluster-api/core/reconcilers/cluster"
	"sigs.k8s.io/cluster-api/core/reconcilers/machine"
	"sigs.k8s.io/cluster-api/core/reconcilers/machinedeployment"
	"sigs.k8s.io/cluster-api/core/reconcilers/machinehealthcheck"
	"sigs.k8s.io/cluster-api/core/reconcilers/machineset"
	coresetup "sigs.k8s.io/cluster-api/core/setup"
	coreadmission "sigs.k8s.io/cluster-api/core/webhooks/admission"
	"sigs.k8s.io/cluster-api/feature"
	"sigs.k8s.io/cluster-api/util/index"
	"sigs.k8s.io/cluster-api/util/secret"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/controller"

	slipway "github.com/slipway-k8s/slipway/internal/controller"
	"github.com/slipway-k8s/slipway/internal/queue"
)

// Cluster API's exported controllers carry no stability promise, so all use of
// them is in this package. The durations are its managers' defaults.
const (
	managerName = "slipway"
	// connectionWorkers are many, since a cluster that drops packets holds one for five seconds at each try.
	connectionWorkers = 250

	syncPeriod            = 10 * time.Minute
	remoteConnectionGrace = 50 * time.Second
	remoteConditionsGrace = 5 * time.Minute
	etcdDialTimeout       = 10 * time.Second
	etcdCallTimeout       = 15 * time.Second
	controlPlaneTimeout   = 3 * time.Minute
)

func addClusterAPIToScheme(scheme *runtime.Scheme) error {
	builder := runtime.NewSchemeBuilder(
		clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme,
		clusterv1.AddToScheme, ipamv1.AddToScheme, bootstrapv1.AddToScheme, controlplanev1.AddToScheme,
		// These are not served, but the webhooks cannot be set up without them.
		clusterv1beta1.AddToScheme, ipamv1beta1.AddToScheme, ipamv1alpha1.AddToScheme, bootstrapv1beta1.AddToScheme, controlplanev1beta1.AddToScheme,
	)
	return builder.AddToScheme(scheme)
}

// configureForClusterAPI sets the options with which one manager can stand for
// Cluster API's three.
func configureForClusterAPI(options *ctrl.Options) error {
	options.Client, options.NewClient = coresetup.ManagerClientOptions(), newFreshClient
	options.Cache, options.NewCache = coresetup.ManagerCacheOptions(options.Scheme, managerName, "", syncPeriod), newIndexedCache
	for object, settings := range options.Cache.ByObject {
		if _, ok := object.(*corev1.Secret); ok {
			settings.Transform = keepClusterSecrets
			options.Cache.ByObject[object] = settings
		}
	}
	return feature.MutableGates.SetFromMap(map[string]bool{
		// Slipway renders none, and its CRD is not installed.
		string(feature.MachinePool): false,
		// Flatcar reads nothing else.
		string(feature.KubeadmBootstrapFormatIgnition): true,
		// It holds each object to one reconcile a second, and a machine needs dozens.
		string(feature.ReconcilerRateLimiting): false,
	})
}

// keepClusterSecrets caches the data of certificates and kubeconfigs. The core
// manager's own transform keeps only the second, and the kubeadm controllers
// read both.
func keepClusterSecrets(object any) (any, error) {
	if s, ok := object.(*corev1.Secret); ok {
		s.ManagedFields = nil
		if !secret.HasPurposeSuffix(s.Name) {
			s.Data = nil
		}
	}
	return object, nil
}

type reconciler interface {
	SetupWithManager(ctx context.Context, mgr ctrl.Manager, options controller.Options) error
}

// setupClusterAPI returns the connections to the workload clusters, for Slipway
// to share. Unless the built-in controllers are wanted, it sets up only those.
func setupClusterAPI(ctx context.Context, mgr ctrl.Manager, pace pace, builtIn bool) (clustercache.ClusterCache, error) {
	if err := index.AddDefaultIndexes(ctx, mgr); err != nil {
		return nil, err
	}
	secrets, err := coresetup.CreateSecretCachingClient(mgr)
	if err != nil {
		return nil, err
	}
	retries := &reconnecting{pause: pace.connectRetry}
	workloads, err := clustercache.SetupWithManager(ctx, mgr, clustercache.Options{
		SecretClient: slipway.Fence(mgr, secrets),
		Cache:        coresetup.ClusterCacheCacheOptions(),
		Client:       coresetup.ClusterCacheClientOptions(managerName, pace.workloadQPS, pace.workloadBurst),
	}, controller.Options{MaxConcurrentReconciles: connectionWorkers, NewQueue: retries.newQueue})
	if err != nil {
		return nil, err
	}
	tunable, ok := workloads.(interface{ SetConnectionCreationRetryInterval(time.Duration) })
	if !ok {
		return nil, errors.New("the ClusterCache no longer lets its retry interval be set")
	}
	tunable.SetConnectionCreationRetryInterval(pace.connectRetry)
	retries.silentSince = silentSince(ctx, mgr.GetCache(), workloads)
	if !builtIn {
		return workloads, nil
	}

	options := queue.Paced(controller.Options{})
	cached, live := mgr.GetClient(), mgr.GetAPIReader()
	for _, r := range []reconciler{
		&cluster.Reconciler{Client: cached, APIReader: live, ClusterCache: workloads, RemoteConnectionGracePeriod: remoteConnectionGrace},
		&machine.Reconciler{Client: cached, APIReader: live, ClusterCache: nudging{workloads, cached, pace.drainRetry, draining}, RemoteConditionsGracePeriod: remoteConditionsGrace},
		&machineset.Reconciler{Client: seeing{cached}, APIReader: live, ClusterCache: nudging{workloads, cached, pace.nudgeEvery, heldBack}, PreflightChecks: sets.New(clusterv1.MachineSetPreflightCheckAll)},
		&machinedeployment.Reconciler{Client: seeing{cached}, APIReader: live},
		&machinehealthcheck.Reconciler{Client: cached, ClusterCache: workloads},
		&kubeadmconfig.Reconciler{Client: cached, APIReader: live, SecretCachingClient: secrets, ClusterCache: workloads, TokenTTL: kubeadmconfig.DefaultTokenTTL},
	} {
		if err := r.SetupWithManager(ctx, mgr, options); err != nil {
			return nil, err
		}
	}
	options.ReconciliationTimeout = controlPlaneTimeout
	err = (&kubeadmcontrolplane.Reconciler{
		Client: seeing{cached}, APIReader: live, SecretCachingClient: secrets, ClusterCache: nudging{workloads, cached, pace.nudgeEvery, almostReady},
		EtcdDialTimeout: etcdDialTimeout, EtcdCallTimeout: etcdCallTimeout, EtcdLogger: zap.NewNop(),
		RemoteConditionsGracePeriod: remoteConditionsGrace,
	}).SetupWithManager(ctx, mgr, options)
	if err != nil {
		return nil, err
	}
	return workloads, setupClusterAPIWebhooks(mgr, workloads)
}

func setupClusterAPIWebhooks(mgr ctrl.Manager, workloads clustercache.ClusterCache) error {
	for _, webhook := range []interface{ SetupWebhookWithManager(ctrl.Manager) error }{
		&coreadmission.Cluster{Client: mgr.GetClient(), ClusterCacheReader: workloads},
		&coreadmission.Machine{},
		&coreadmission.MachineSet{},
		&coreadmission.MachineDeployment{},
		&coreadmission.MachineDrainRule{},
		&coreadmission.MachineHealthCheck{},
		&coreadmission.IPAddress{Client: mgr.GetAPIReader()},
		&coreadmission.IPAddressClaim{},
		&bootstrapadmission.KubeadmConfig{},
		&bootstrapadmission.KubeadmConfigTemplate{},
		&controlplaneadmission.KubeadmControlPlane{},
		&controlplaneadmission.ScaleValidator{Client: mgr.GetClient()},
	} {
		if err := webhook.SetupWebhookWithManager(mgr); err != nil {
			return err
		}
	}
	return nil
}
