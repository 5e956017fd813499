package controller

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// kamajiOperatorKind is served where Kamaji itself is installed.
var kamajiOperatorKind = schema.GroupVersionKind{Group: "kamaji.clastix.io", Version: "v1alpha1", Kind: "TenantControlPlane"}

// controlPlane returns nil for one of kubeadm's, of which the machines tell all.
func (b base) controlPlane(ctx context.Context, cluster client.ObjectKey, revision *v1.ClusterRevisionSpec) (*explain.ControlPlane, error) {
	kind, name := render.ControlPlaneOf(cluster.Name, &revision.Cluster)
	if kind == render.ControlPlaneKind {
		return nil, nil //nolint:nilnil // Absence is an answer.
	}
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	if err := b.client.Get(ctx, client.ObjectKey{Namespace: cluster.Namespace, Name: name}, object); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return explain.ReadControlPlane(object), nil
}

// hostsFor reads the revisions of the hosting clusters that Sites name, or that running clusters have recorded.
func hostsFor(ctx context.Context, from client.Reader, set *spec.Set, held review.Held) (map[v1.ObjectRef]*v1.ClusterRevisionSpec, error) {
	var sites []*v1.SiteSpec
	for i := range held.Sites {
		sites = append(sites, &held.Sites[i].Spec)
	}
	for _, object := range set.Sites {
		sites = append(sites, &object.Spec)
	}
	for _, running := range held.Running {
		sites = append(sites, &running.Site)
	}
	hosts := map[v1.ObjectRef]*v1.ClusterRevisionSpec{}
	for _, at := range sites {
		host, named := spec.HostOf(at)
		if !named || hosts[host] != nil || len(validation.IsDNS1123Label(host.Namespace)) > 0 {
			continue
		}
		revision, err := find[v1.ClusterRevision](ctx, from, client.ObjectKey{Namespace: host.Namespace, Name: host.Name})
		if err != nil {
			return nil, fmt.Errorf("reading the hosting cluster's revision: %w", err)
		} else if revision != nil {
			hosts[host] = &revision.Spec
		}
	}
	return hosts, nil
}

// guestsOf lists every revision, but only for a cluster that has Kamaji. The host may be nil.
func guestsOf(ctx context.Context, from client.Reader, host *v1.ClusterRevision) ([]string, error) {
	if host == nil || !host.Spec.Cluster.Addons.Kamaji.IsOn() {
		return nil, nil
	}
	var revisions v1.ClusterRevisionList
	if err := from.List(ctx, &revisions, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing ClusterRevisions: %w", err)
	}
	guests := review.Guests(host, revisions.Items)
	slices.Sort(guests)
	return guests, nil
}
