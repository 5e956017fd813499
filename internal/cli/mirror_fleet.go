package cli

import (
	"context"
	"errors"
	"slices"
	"sync"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/crdschema"
	"github.com/slipway-k8s/slipway/internal/install"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// fleet is the documents whose needs are listed.
type fleet struct {
	reader   *spec.Reader
	stack    *v1.Stack
	sites    []*v1.Site
	clusters []review.Cluster
}

func (a *app) fleet(ctx context.Context, o *mirrorOptions) (f fleet, err error) {
	f.reader = &spec.Reader{}
	if len(*o.paths) > 0 {
		if f.reader, err = a.read(*o.paths, ""); err != nil {
			return f, err
		}
	} else if o.onlyAlso() {
		return f, nil
	}
	set := &f.reader.Set
	options := review.Options{Providers: a.providers, Schemas: crdschema.New(install.CRDs()), Catalogue: sync.OnceValues(a.localCatalogue)}
	if len(set.Sites) == 0 && (len(set.Clusters) > 0 || len(*o.paths) == 0) {
		if options.Held, err = a.held(ctx, set, len(*o.paths) == 0); err != nil {
			return f, err
		}
	}
	result := review.Documents(set, options)
	if err := a.showFindings(f.reader.With(result.Findings.Errors())); err != nil {
		return f, err
	}
	f.reader.Findings, f.stack, f.sites = nil, options.Held.Stack.Stored, set.Sites
	for _, own := range set.Stacks {
		f.stack = own
	}
	for i := range options.Held.Sites {
		f.sites = append(f.sites, &options.Held.Sites[i])
	}
	f.clusters = slices.DeleteFunc(result.Clusters, func(cluster review.Cluster) bool { return o.site != "" && cluster.Revision.Cluster.Site != o.site })
	f.sites, err = o.chosen(f.sites)
	return f, err
}

// onlyAlso reports whether the list is of nothing but the flag's images.
func (o *mirrorOptions) onlyAlso() bool { return len(o.also) > 0 && len(*o.paths) == 0 }

// mirrorSites reads the Sites alone, for their mirror.
func (a *app) mirrorSites(ctx context.Context, o *mirrorOptions) ([]*v1.Site, error) {
	_, known, err := a.sitesAndImages(ctx, *o.paths)
	if err != nil {
		return nil, err
	}
	return o.chosen(known.Set.Sites)
}

func (o *mirrorOptions) chosen(sites []*v1.Site) ([]*v1.Site, error) {
	if o.site == "" {
		return sites, nil
	}
	at, err := chooseSite(sites, o.site, "give --site")
	return []*v1.Site{at}, err
}

// held reads what the manager resolves clusters against. With all, it adds the manager's clusters to the set.
func (a *app) held(ctx context.Context, set *spec.Set, all bool) (held review.Held, _ error) {
	m, err := a.connect()
	if err != nil {
		return held, err
	}
	var sites v1.SiteList
	var images v1.NodeImageList
	var templates v1.ClusterTemplateList
	var stacks v1.StackList
	var revisions v1.ClusterRevisionList
	var clusters v1.ManagedClusterList
	if err := errors.Join(m.List(ctx, &sites), m.List(ctx, &images), m.List(ctx, &templates), m.List(ctx, &stacks), m.List(ctx, &revisions), m.List(ctx, &clusters)); err != nil {
		return held, err
	}
	held = review.Held{
		Sites: sites.Items, Images: images.Items, Templates: templates.Items,
		Running: map[v1.ObjectRef]*v1.ClusterRevisionSpec{}, Reserved: map[v1.ObjectRef]v1.Reservation{},
	}
	for i := range stacks.Items {
		held.Stack.Stored = &stacks.Items[i]
	}
	for i, revision := range revisions.Items {
		ref := v1.ObjectRef{Kind: v1.KindManagedCluster, Namespace: revision.Namespace, Name: revision.Name}
		held.Running[ref], held.Reserved[ref] = &revisions.Items[i].Spec, revision.Spec.Reserved
	}
	for i := range clusters.Items {
		if all {
			set.Add(&clusters.Items[i])
		}
	}
	return held, nil
}
