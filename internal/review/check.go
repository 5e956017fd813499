package review

import (
	"context"
	"slices"
	"sync"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// checksAtOnce bounds the checks that are under way together.
const checksAtOnce = 32

// Check asks the real sites about everything that passed validation, and adds
// to the findings and the revisions. It only reads. A cluster that runs and is
// unchanged needs nothing from its site, and is not checked.
func (r *Result) Check(ctx context.Context) {
	c := &checker{Result: r, connections: map[string]site.Connection{}, sitesDone: map[string]bool{}, imagesDone: map[string]bool{}}
	for _, object := range r.set.Sites {
		c.site(ctx, object)
	}
	for _, object := range r.set.Images {
		c.image(ctx, object)
	}
	for _, cluster := range r.Clusters {
		if cluster.Changed() {
			c.cluster(ctx, cluster)
		}
	}
	r.Findings = append(r.Findings, runTogether(c.together)...)
	for _, check := range c.inTurn {
		check(&r.Findings)
	}
}

// check is one question to a site.
type check func(*finding.List)

// checker gathers the checks of one review, which share a connection to each Site.
type checker struct {
	*Result
	connections map[string]site.Connection
	// What has its own document is reported there, and not again by each cluster.
	sitesDone, imagesDone map[string]bool
	// inTurn are the checks of capacity, each of which counts the clusters before it.
	together, inTurn []check
}

func (c *checker) connect(provider site.Provider, name string) site.Connection {
	return c.connectAs(provider, name, c.options.Providers.Login(c.sites[name], c.options.Secret))
}

func (c *checker) connectAs(provider site.Provider, who string, login site.Login) site.Connection {
	key := provider.Kind() + "/" + who
	if c.connections[key] == nil {
		c.connections[key] = provider.Connect(login)
	}
	return c.connections[key]
}

// A Site or NodeImage makes nothing, so it can be stored while its site cannot be asked.
func (c *checker) site(ctx context.Context, object *v1.Site) {
	if c.faulty[spec.Ref(object)] {
		return
	}
	provider, settings := c.options.Providers.For(&object.Spec)
	connection := c.connect(provider, object.Name)
	c.sitesDone[object.Name] = true
	c.together = append(c.together, func(findings *finding.List) {
		report := findings.About(spec.Ref(object)).Field("spec").Field(provider.Kind())
		if reached(ctx, connection, report.Gently(), "the site") {
			connection.CheckSite(ctx, report, settings)
		}
	})
}

func (c *checker) image(ctx context.Context, object *v1.NodeImage) {
	at := c.sites[object.Spec.Site]
	if at == nil || c.faulty[spec.Ref(at)] || c.faulty[spec.Ref(object)] {
		return
	}
	provider, settings := c.options.Providers.For(&at.Spec)
	if provider == nil {
		return
	}
	connection := c.connect(provider, at.Name)
	c.imagesDone[object.Name] = true
	c.together = append(c.together, func(findings *finding.List) {
		if c.unimported(provider, object.Name) != nil {
			c.announceImport(ctx, findings.About(spec.Ref(object)).Field("spec.source"), provider, object, "when a cluster first needs it")
			return
		}
		report := findings.About(spec.Ref(object)).Field("spec.ref")
		if reached(ctx, connection, report.Gently(), "the image") {
			connection.CheckImage(ctx, report, settings, spec.DefaultImage(object.Spec))
		}
	})
}

func (c *checker) cluster(ctx context.Context, cluster Cluster) {
	revision, who, way := cluster.Revision, cluster.Revision.Cluster.Site, "spec.site"
	if c.sites[who] == nil {
		return
	}
	own := revision.Cluster.Credentials
	if own != "" {
		who, way = who+"/"+cluster.Object.Namespace+"/"+own, "spec.credentials"
	}
	connection, ref := c.connectAs(cluster.Provider, who, c.loginOf(cluster)), spec.Ref(cluster.Object)
	var answers []*finding.List
	ask := func(field string, question func(finding.Report)) {
		answer := new(finding.List)
		answers = append(answers, answer)
		c.together = append(c.together, func(*finding.List) {
			if connection.Reach(ctx) == nil {
				question(answer.About(ref).Field(field))
			}
		})
	}
	// A running cluster has its own record of both, which may be older, and other credentials may see other things.
	apart := cluster.Running != nil || own != ""
	if apart || !c.sitesDone[revision.Cluster.Site] {
		ask("spec.site", func(report finding.Report) { connection.CheckSite(ctx, report, &revision.Site) })
	}
	for _, image := range cluster.bootImages() {
		if awaited := c.unimported(cluster.Provider, image.Name); awaited != nil {
			if !c.imagesDone[image.Name] {
				ask("spec.version", func(report finding.Report) {
					c.announceImport(ctx, report, cluster.Provider, awaited, "before the cluster gets a machine")
				})
			}
		} else if apart || !c.imagesDone[image.Name] {
			ask("spec.version", func(report finding.Report) { connection.CheckImage(ctx, report, &revision.Site, image.Spec) })
		}
	}
	c.inTurn = append(c.inTurn, func(findings *finding.List) {
		var found finding.List
		for _, answer := range answers {
			found = append(found, *answer...)
		}
		entry := found.About(ref)
		if cluster.Running != nil && cluster.Running.Cluster.Credentials != own {
			entry = findings.About(ref)
		}
		if reached(ctx, connection, entry.Field(way), "the cluster") && c.inScope(ctx, entry.Field(way), cluster) {
			cluster.recordLocations(connection.CheckCluster(ctx, found.About(ref), cluster.asAsked()))
			cluster.countHosts(ctx, found.About(ref), connection)
			cluster.findFacts(ctx, findings.About(ref), connection)
		}
		// A site that is full or down must not keep a cluster from shrinking. Where
		// its images are decides whether it does only that, so this comes last.
		if !cluster.makesMachines() {
			for i := range found {
				found[i].Severity = v1.SeverityWarning
			}
		}
		*findings = append(*findings, found...)
	})
}

func reached(ctx context.Context, connection site.Connection, report finding.Report, what string) bool {
	err := connection.Reach(ctx)
	if err != nil {
		report.Error(site.NotChecked(what, err))
	}
	return err == nil
}

// runTogether returns the findings in the order of the checks.
func runTogether(checks []check) finding.List {
	lists, slots := make([]finding.List, len(checks)), make(chan struct{}, checksAtOnce)
	var running sync.WaitGroup
	for i, check := range checks {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			check(&lists[i])
		})
	}
	running.Wait()
	return slices.Concat(lists...)
}
