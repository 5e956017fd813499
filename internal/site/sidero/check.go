package sidero

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/hosts"
	"github.com/slipway-k8s/slipway/internal/site/kube"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// connection implements site.Connection and site.HostCounter.
type connection struct {
	*kube.Cluster
	counter hosts.Counter
}

// Connect implements site.Provider.
func (p Provider) Connect(site.Login) site.Connection {
	return &connection{Cluster: kube.Own(p.Manager, "Sidero needs its network boot services in the manager's cluster")}
}

// errNoSidero only warns of a Site, since applying that is what offers to install Sidero.
var errNoSidero = site.Problem{What: "Sidero is not installed", Cure: "run: slipway stack apply sidero"}

func (c *connection) installed(ctx context.Context) (inventory, error) {
	in, err := c.inventory(ctx)
	if errors.Is(err, kube.ErrNotServed) {
		err = errNoSidero
	}
	return in, err
}

// CheckSite implements site.Connection.
func (c *connection) CheckSite(ctx context.Context, r finding.Report, at *v1.SiteSpec) {
	r.Warn("Sidero Labs no longer develops Sidero Metal", "for new hardware, use a metal3 site")
	in, err := c.installed(ctx)
	if !kube.Checked(r, "the site", err) {
		return
	}
	const manager = "Sidero's boot server"
	if found, err := c.Running(ctx, "sidero-controller-manager"); kube.Checked(r, manager, err) {
		if kube.CheckAvailable(r, manager, found); found == nil {
			r.Error(manager+" has no Deployment of an image called sidero-controller-manager", errNoSidero.Cure)
		}
	}
	in.checkClass(r, at.Sidero.ServerClass)
	for _, name := range at.Sidero.AllowedServerClasses {
		// It stops only the clusters that choose it.
		in.checkClass(r.Gently(), name)
	}
}

func (in inventory) checkClass(r finding.Report, name string) {
	if found, exists := kube.Find(in.classes, name); !exists {
		r.Error("there is no ServerClass "+finding.Quote(name), site.PickOr(name, kube.Names(in.classes), "make it, as in examples/sidero/hosts"))
	} else if !slices.ContainsFunc(in.servers, found.has) {
		r.Warn("ServerClass "+name+" has no server", "boot some from the network, and set spec.accepted on each")
	}
}

// CheckImage implements site.Connection. An image's ref names an Environment.
func (c *connection) CheckImage(ctx context.Context, r finding.Report, _ *v1.SiteSpec, image v1.NodeImageSpec) {
	in, err := c.installed(ctx)
	if !kube.Checked(r, "the image", err) {
		return
	}
	found, exists := kube.Find(in.environments, image.Ref)
	if !exists {
		r.Error("there is no Environment "+finding.Quote(image.Ref), site.PickOr(image.Ref, kube.Names(in.environments), "make it, as in examples/sidero/hosts"))
		return
	}
	if url := found.missing(); url != "" {
		r.Error(fmt.Sprintf("Sidero has not downloaded %s for Environment %s", spec.ShowURL(url), found.Name), "wait for that, or correct the URL or its checksum")
	}
	marks := []site.Mark{{Kind: "name", Text: found.Name}}
	// Both Talos's releases and the Image Factory have the version as a folder.
	for step := range strings.SplitSeq(spec.ShowURL(found.Spec.Kernel.URL), "/") {
		marks = append(marks, site.Mark{Kind: "kernel's folder", Text: step})
	}
	site.CheckMarks(r, "Environment "+found.Name, "", marks, image)
}

// CheckCluster implements site.Connection. An image's ref is its place, and the rest is a matter of servers.
func (*connection) CheckCluster(context.Context, finding.Report, site.Cluster) []v1.ImageLocation {
	return nil
}

// CountHosts implements site.HostCounter.
func (c *connection) CountHosts(ctx context.Context, r finding.Report, cluster site.Cluster) []string {
	in, err := c.installed(ctx)
	if err != nil {
		return hosts.NotCounted(r, cluster, err)
	}
	revision := cluster.Revision
	stock := hosts.Stock{Surge: *revision.Site.Sidero.Surge, Describe: func(group string) string { return "in ServerClass " + classOf(revision, group) }}
	for _, s := range in.servers {
		bound, _ := kube.Find(in.bindings, s.Name)
		counted := hosts.Host{Name: s.Name, Machine: bound.machineIn(cluster.Namespace), Busy: in.busy(s), Hardware: s.hardware(), Flaws: map[string]site.Problem{}}
		for _, group := range spec.Groups(&revision.Cluster) {
			class, _ := kube.Find(in.classes, classOf(revision, group))
			if class.has(s) {
				counted.Groups = append(counted.Groups, group)
			}
			if boots, ref := class.environmentOf(s), revision.ImageOf(group).Spec.Ref; boots != ref {
				counted.Flaws[group] = site.Problem{
					What: fmt.Sprintf("that boots Environment %s, where its image is %s", boots, ref),
					Cure: "point the environmentRef of ServerClass " + class.Name + " at that and leave the servers' own out",
				}
			}
		}
		stock.Hosts = append(stock.Hosts, counted)
	}
	return c.counter.Count(r, cluster, stock)
}
