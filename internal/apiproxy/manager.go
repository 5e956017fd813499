package apiproxy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/netip"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/events"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/secret"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
)

// warnAfter is how long a new cluster's API may take to come up.
const warnAfter = 10 * time.Minute

// reconciler has one worker, so its fields need no lock.
type reconciler struct {
	client    client.Client
	cache     client.Reader
	live      client.Reader
	events    events.EventRecorder
	providers site.Providers

	// routes and agents are as of looked. routes is nil until an agent has been given a login.
	routes map[string]string
	agents roll
	looked time.Time
	// served is when each cluster last had an agent, or was warned of.
	served map[types.NamespacedName]time.Time
}

// Setup adds the manager's side.
func Setup(mgr ctrl.Manager, providers site.Providers) error {
	return ctrl.NewControllerManagedBy(mgr).Named("api-proxy").For(&v1.ClusterRevision{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).Complete(&reconciler{
		client: mgr.GetClient(), cache: mgr.GetCache(), live: mgr.GetAPIReader(), events: mgr.GetEventRecorder("slipway"), providers: providers,
		served: map[types.NamespacedName]time.Time{},
	})
}

// Reconcile implements reconcile.Reconciler.
func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var revision v1.ClusterRevision
	if err := r.client.Get(ctx, request.NamespacedName, &revision); apierrors.IsNotFound(err) {
		delete(r.served, request.NamespacedName)
		return ctrl.Result{}, r.publish(ctx, request.NamespacedName, "")
	} else if err != nil {
		return ctrl.Result{}, err
	}
	provider, _ := r.providers.For(&revision.Spec.Site)
	if provider == nil {
		return ctrl.Result{}, nil
	}
	rendered := provider.Render(&revision.Spec)
	if rendered.ProxiedNetwork == nil {
		return ctrl.Result{}, nil
	}
	if err := r.follow(ctx, &revision, rendered); client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
		// Backing off would delay a failover.
		ctrl.LoggerFrom(ctx).Error(err, "Cannot route the cluster's API")
	}
	return ctrl.Result{RequeueAfter: renewEvery}, nil
}

func (r *reconciler) follow(ctx context.Context, revision *v1.ClusterRevision, rendered site.Infrastructure) error {
	key := client.ObjectKeyFromObject(revision)
	cluster, infrastructure := &clusterv1.Cluster{}, &unstructured.Unstructured{}
	infrastructure.SetGroupVersionKind(rendered.Cluster.Kind)
	if err := cmp.Or(r.look(ctx), r.client.Get(ctx, key, cluster), r.client.Get(ctx, key, infrastructure)); err != nil {
		return err
	}
	route := Route{Cluster: revision.Spec.ID}
	route.Network, _, _ = unstructured.NestedString(infrastructure.Object, rendered.ProxiedNetwork...)
	if route.Address, _ = netip.ParseAddrPort(cluster.Spec.ControlPlaneEndpoint.String()); route.isValid() {
		// It holds only plain data.
		entry, _ := json.Marshal(route)
		if err := r.publish(ctx, key, string(entry)); err != nil {
			return err
		}
	}
	// A restored cluster has no status to take its network from, and goes by the route that an agent has.
	return r.point(ctx, cluster, revision.Spec.ID)
}

func (r *reconciler) look(ctx context.Context) error {
	if time.Since(r.looked) < renewEvery/2 {
		return nil
	}
	var leases coordinationv1.LeaseList
	var routes corev1.ConfigMap
	err := r.live.Get(ctx, client.ObjectKey{Namespace: Namespace, Name: routesName}, &routes)
	if err := cmp.Or(client.IgnoreNotFound(err), r.live.List(ctx, &leases, client.InNamespace(Namespace))); err != nil {
		return err
	}
	if r.routes = nil; err == nil {
		r.routes = map[string]string{}
		maps.Copy(r.routes, routes.Data)
	}
	r.looked = time.Now()
	r.agents = r.agents.after(leases.Items, r.looked)
	return nil
}

// publish removes a cluster's route if the entry is empty.
func (r *reconciler) publish(ctx context.Context, cluster types.NamespacedName, entry string) error {
	key := cluster.Namespace + "." + cluster.Name
	if err := r.look(ctx); err != nil || r.routes == nil || r.routes[key] == entry {
		return err
	}
	value := &entry
	if entry == "" {
		value = nil
	}
	patch, err := json.Marshal(map[string]map[string]*string{"data": {key: value}})
	routes := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: Namespace, Name: routesName}}
	if err = cmp.Or(err, r.client.Patch(ctx, routes, client.RawPatch(types.MergePatchType, patch))); err == nil {
		r.routes[key] = entry
	}
	return err
}

// point edits the kubeconfig that every controller uses. Cluster API drops the server name when it renews that.
func (r *reconciler) point(ctx context.Context, cluster *clusterv1.Cluster, id string) error {
	var stored corev1.Secret
	if err := r.cache.Get(ctx, client.ObjectKey{Namespace: cluster.Namespace, Name: secret.Name(cluster.Name, secret.Kubeconfig)}, &stored); err != nil {
		return err
	}
	config, err := clientcmd.Load(stored.Data[secret.KubeconfigDataName])
	if err != nil || config.Clusters[cluster.Name] == nil {
		return errors.New("its kubeconfig cannot be read")
	}
	server := config.Clusters[cluster.Name]
	agent := r.agents.choose(id, server.Server, time.Now())
	if r.notice(cluster, agent != ""); agent == "" || server.Server == agent && server.TLSServerName == names.ProxiedAPI(id) {
		return nil
	}
	server.Server, server.TLSServerName = agent, names.ProxiedAPI(id)
	if stored.Data[secret.KubeconfigDataName], err = clientcmd.Write(*config); err != nil {
		return err
	}
	ctrl.LoggerFrom(ctx).Info("The cluster's API is reached through an agent", "agent", agent)
	return r.client.Update(ctx, &stored)
}

func (r *reconciler) notice(cluster *clusterv1.Cluster, isServed bool) {
	key := client.ObjectKeyFromObject(cluster)
	last, known := r.served[key]
	isOverdue := known && !isServed && time.Since(last) > warnAfter
	if isOverdue {
		r.events.Eventf(cluster, nil, corev1.EventTypeWarning, "NoAPIProxy", "Route", "no agent reaches the cluster's API; run \"slipway api-proxy\" on a host that has its network")
	}
	if isOverdue || isServed || !known {
		r.served[key] = time.Now()
	}
}
