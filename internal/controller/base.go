package controller

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/tools/events"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/controllers/clustercache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/crdschema"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/install"
	"github.com/slipway-k8s/slipway/internal/installer"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const (
	// recheckEvery is how soon a cure made outside Kubernetes is noticed.
	recheckEvery = 15 * time.Second
	checkTimeout = time.Minute
)

// Judge is Cluster API's own logic for whether a machine is up to date.
type Judge interface {
	// Outdated names those of a group's machines that would be replaced under a
	// KubeadmControlPlane or MachineDeployment. Its templates need not be stored.
	Outdated(ctx context.Context, owner *unstructured.Unstructured, templates render.Objects, machines []clusterv1.Machine) ([]string, error)
}

// base is what every reconciler and the webhook share.
type base struct {
	client client.Client
	// live reads past the cache.
	live      client.Reader
	events    events.EventRecorder
	providers site.Providers
	workloads clustercache.ClusterCache
	judge     Judge
	runner    component.Runner
	installer installer.Installer
	releases  install.Releases
	simulated bool
	custodian *custodian
	backups   *backups
	// credentials knows when a Secret that a Site or a cluster may name changes.
	credentials cache.Cache
	// rules are the options of a review that do not change.
	rules review.Options
}

func newBase(mgr ctrl.Manager, options Options) (base, error) {
	uncached, err := client.New(mgr.GetConfig(), client.Options{Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(), HTTPClient: mgr.GetHTTPClient()})
	return base{
		client: mgr.GetClient(), live: mgr.GetAPIReader(), events: mgr.GetEventRecorder("slipway"),
		providers: options.Providers, workloads: options.Workloads, judge: talosJudge{options.Judge, mgr.GetAPIReader()}, simulated: options.Simulated,
		custodian: newCustodian(mgr), backups: newBackups(mgr, options.Backups),
		runner: options.Runner, installer: options.Installer, releases: install.Releases{Client: uncached, Runner: options.Runner},
		rules: review.Options{Providers: options.Providers, Schemas: crdschema.New(install.CRDs()), Catalogue: options.Catalogue},
	}, err
}

// options loads what the manager holds that bears on a set of documents.
func (b base) options(ctx context.Context, from client.Reader, set *spec.Set) (review.Options, error) {
	options, err := b.optionsWithoutLedger(ctx, from, set)
	if err == nil && hasNetworks(options.Held.Sites) {
		options.Held.Reserved, err = reservations(ctx, from)
	}
	return options, err
}

// optionsWithoutLedger costs the same however many clusters there are.
func (b base) optionsWithoutLedger(ctx context.Context, from client.Reader, set *spec.Set) (review.Options, error) {
	options := b.rules
	options.Today = time.Now().UTC().Format(time.DateOnly)
	var sites v1.SiteList
	if err := from.List(ctx, &sites); err != nil {
		return options, fmt.Errorf("listing Sites: %w", err)
	}
	var images v1.NodeImageList
	if err := from.List(ctx, &images); err != nil {
		return options, fmt.Errorf("listing NodeImages: %w", err)
	}
	state, err := b.stackState(ctx, from, len(set.Stacks) > 0)
	if err != nil {
		return options, err
	}
	options.Held = review.Held{
		Stack: state, Sites: sites.Items, Images: images.Items,
		Running: map[v1.ObjectRef]*v1.ClusterRevisionSpec{}, Machines: map[v1.ObjectRef][]explain.Machine{}, Guests: map[v1.ObjectRef][]string{},
	}
	options.Secret, options.OwnSecrets, options.Copy = b.secrets(v1.CredentialsNamespace), b.secrets, b.copyOf
	for namespace := range templateNamespaces(set) {
		var templates v1.ClusterTemplateList
		if err := from.List(ctx, &templates, client.InNamespace(namespace)); err != nil {
			return options, fmt.Errorf("listing ClusterTemplates: %w", err)
		}
		options.Held.Templates = append(options.Held.Templates, templates.Items...)
	}
	for _, cluster := range set.Clusters {
		key := client.ObjectKeyFromObject(cluster)
		revision, err := find[v1.ClusterRevision](ctx, from, key)
		if err != nil {
			return options, err
		} else if revision == nil {
			continue
		}
		machines, err := b.machines(ctx, from, key)
		if err != nil {
			return options, err
		}
		if revision.HostsManager {
			options.Held.Host = spec.Ref(cluster)
		}
		options.Held.Running[spec.Ref(cluster)] = &revision.Spec
		options.Held.Machines[spec.Ref(cluster)] = explain.Machines(machines, b.providers.IsDeadEnd)
		if options.Held.Guests[spec.Ref(cluster)], err = guestsOf(ctx, from, revision); err != nil {
			return options, err
		}
	}
	options.Held.Hosts, err = hostsFor(ctx, from, set, options.Held)
	return options, err
}

// templateNamespaces lists the namespaces in which documents are or name a template.
func templateNamespaces(set *spec.Set) sets.Set[string] {
	namespaces := sets.New[string]()
	for _, template := range set.Templates {
		namespaces.Insert(template.Namespace)
	}
	for _, cluster := range set.Clusters {
		if cluster.Spec.ClusterTemplate != "" {
			namespaces.Insert(cluster.Namespace)
		}
	}
	return namespaces
}

// machines lists a cluster's Machines. Only the cache has an index of them.
func (b base) machines(ctx context.Context, from client.Reader, cluster client.ObjectKey) ([]clusterv1.Machine, error) {
	var ofCluster client.ListOption = client.MatchingFields{clusterIndex: cluster.Name}
	if from == b.live {
		ofCluster = client.MatchingLabels{clusterv1.ClusterNameLabel: cluster.Name}
	}
	var machines clusterv1.MachineList
	if err := from.List(ctx, &machines, client.InNamespace(cluster.Namespace), ofCluster); err != nil {
		return nil, fmt.Errorf("listing Machines: %w", err)
	}
	return machines.Items, nil
}

// check judges documents in full, asking their sites too.
func check(ctx context.Context, set *spec.Set, options review.Options) *review.Result {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	result := review.Documents(set, options)
	result.Check(ctx)
	return result
}

func setOf(object spec.Object) *spec.Set {
	set := &spec.Set{}
	set.Add(object)
	return set
}

// find returns nil for an object that does not exist.
func find[T any, P interface {
	*T
	client.Object
}](ctx context.Context, from client.Reader, key client.ObjectKey) (P, error) {
	object := P(new(T))
	// No such name can exist, and asking would be an error.
	if len(validation.IsDNS1123Subdomain(key.Name)) > 0 {
		return nil, nil
	}
	if err := from.Get(ctx, key, object); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}
