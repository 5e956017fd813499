// Package inventory says what a mirror has to hold, from what clusters really render.
package inventory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/addon"
	"github.com/slipway-k8s/slipway/internal/egress"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/installer"
	"github.com/slipway-k8s/slipway/internal/mirror"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/plan"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const alsoCure = "give those to the mirror with --also"

// Finder has the ways to what only a chart or a kubeadm can say.
type Finder struct {
	// Render checks an add-on. Its result has the chart or manifest too, if that is to be copied.
	Render func(context.Context, v1.ClusterAddonSpec) (installer.Result, error)
	// Mirror, if set, is asked first for kubeadm's answer.
	Mirror *mirror.Registry
	// Kubeadm, if set, asks that of a patch for its images.
	Kubeadm func(ctx context.Context, version string) ([]string, error)
}

// list is what one cluster needs.
type list struct {
	Finder
	review.Cluster
	lock   sync.Mutex
	report finding.Report
	items  []mirror.Item
}

// Cluster lists what a cluster needs, also on the way to its revision. What could not be listed is an error in the findings.
func (f Finder) Cluster(ctx context.Context, findings *finding.List, cluster review.Cluster) []mirror.Item {
	l := &list{Finder: f, Cluster: cluster, report: findings.About(spec.Ref(cluster.Object))}
	if spec.IsTalos(&cluster.Revision.Cluster) {
		l.talos()
	} else {
		l.kubernetes(ctx)
	}
	if spec.IsHosted(&cluster.Revision.Cluster) {
		l.konnectivity()
	}
	for _, image := range cluster.Provider.Render(cluster.Revision).Images {
		l.image("spec.site", "control plane", image)
	}
	for _, pin := range cluster.Revision.Autoscalers {
		l.image("spec.nodeGroups", "autoscaler", pin.Repository+":"+pin.Version)
	}
	var renders sync.WaitGroup
	for _, a := range l.addons() {
		renders.Go(func() { l.addon(ctx, a) })
	}
	renders.Wait()
	return mirror.Merge(l.items)
}

func (l *list) neededBy(what string) string { return l.Object.Name + "/" + what }

func (l *list) image(field, what, reference string) {
	if own := egress.Of(l.Revision).Mirror; own != "" && strings.HasPrefix(reference, own+"/") {
		// It has no other home.
		return
	}
	if item, err := mirror.NewItem(mirror.Image, reference, l.neededBy(strings.ReplaceAll(what, " ", "-"))); err != nil {
		l.report.Field(field).Error("an image of the "+what+" is not listed: "+err.Error(), "correct it")
	} else {
		l.items = append(l.items, item)
	}
}

// hops are those of the change, and those that an upgrade which is under way has yet to pass.
func (l *list) hops() []plan.Hop {
	hops := slices.Clone(l.Hops)
	for _, step := range l.Revision.Steps() {
		if step.Image != nil {
			hops = append(hops, plan.Hop{Group: step.Group, Image: *step.Image})
		}
	}
	return hops
}

// kubernetes lists all of each patch that the control plane passes. A worker has only its own pause image.
func (l *list) kubernetes(ctx context.Context) {
	whole, patches := []string{l.Revision.Image.Version}, []string{l.Revision.Image.Version}
	for _, hop := range l.hops() {
		if patches = append(patches, hop.Image.Spec.Version); hop.Group == names.ControlPlane {
			whole = append(whole, hop.Image.Spec.Version)
		}
	}
	for _, group := range l.Revision.Cluster.NodeGroups {
		patches = append(patches, l.Revision.ImageOf(group.Name).Spec.Version)
	}
	for _, patch := range slices.Compact(slices.Sorted(slices.Values(patches))) {
		answer := mirror.AnswerItem(patch, l.neededBy("kubeadm"))
		images, err := l.imagesOf(ctx, answer, patch)
		if err != nil {
			l.report.Field("spec.version").Error(fmt.Sprintf("the etcd, CoreDNS and pause images of Kubernetes %s are not known: %v", patch, err),
				`have "slipway mirror" ask that kubeadm, with --kubeadm or --release-url if it cannot be downloaded`)
			images = controlPlaneImages(patch)
		} else {
			answer.Content = mirror.NewFiles(mirror.File{Name: "images.txt", Data: []byte(strings.Join(images, "\n") + "\n")})
		}
		l.items = append(l.items, answer)
		for _, image := range images {
			if slices.Contains(whole, patch) || strings.Contains(image, "/pause:") {
				l.image("spec.version", "kubeadm", image)
			}
		}
	}
}

func (l *list) imagesOf(ctx context.Context, answer mirror.Item, patch string) ([]string, error) {
	err := mirror.ErrMissing
	if l.Mirror != nil {
		var files []mirror.File
		if files, err = l.Mirror.Files(ctx, answer); err == nil {
			return parseImages(string(files[0].Data))
		}
	}
	if l.Kubeadm == nil {
		return nil, err
	}
	return l.Kubeadm(ctx, patch)
}

// addons lists each release that the cluster has beside any minor on its way, once.
func (l *list) addons() (all []v1.ClusterAddonSpec) {
	planned := addon.Planned(l.Object.Name, l.Revision, l.Provider)
	first := planned.Minor
	if l.Running != nil {
		// Add-ons follow the oldest API server, so the first new machines run these.
		first = min(first, addon.MinorOf(l.Running.Image.Version))
	}
	for _, hop := range l.hops() {
		if hop.Group == names.ControlPlane {
			first = min(first, addon.MinorOf(hop.Image.Spec.Version))
		}
	}
	if planned.Cloud != nil && len(planned.Cloud.Shares.Types) == 0 && l.Revision.Cluster.Addons.SharedStorage.IsOn() {
		// Only the cloud knows its types, and they do not bear on the images.
		planned.Cloud.Shares.Types = []site.StorageType{{}}
	}
	for ; planned.Minor >= first; planned.Minor-- {
		for _, a := range planned.Addons() {
			isListed := slices.ContainsFunc(all, func(other v1.ClusterAddonSpec) bool { return other.Name == a.Name && other.Version() == a.Version() })
			if !isListed && !a.Unmanaged && a.Stage != v1.StageSettings && (a.Chart != nil || a.Manifest != nil) {
				all = append(all, a)
			}
		}
	}
	return all
}

func (l *list) addon(ctx context.Context, a v1.ClusterAddonSpec) {
	result, err := l.Render(ctx, a)
	l.lock.Lock()
	defer l.lock.Unlock()
	at := l.report.Field(a.Field)
	source, isFetched := installer.Source(a, l.neededBy(a.Name))
	switch {
	case !isFetched || result.Fetched == nil || a.Chart != nil && strings.HasPrefix(a.Chart.Repository, "oci:"):
	case a.Chart != nil:
		source.Content = mirror.NewChart(a.Chart.Name, a.Chart.Version, result.Fetched)
	default:
		source.Content = mirror.NewFiles(mirror.File{Name: "manifest.yaml", Data: result.Fetched})
	}
	if isFetched {
		l.items = append(l.items, source)
	}
	for _, image := range result.Images {
		l.image(a.Field, a.Name, image)
	}
	switch failure, _ := errors.AsType[*installer.Failure](err); {
	case err != nil && result.Fetched != nil && len(a.ValuesFrom) > 0:
		at.Warn("the images of add-on "+a.Name+" are not listed, since it does not render without its Secrets", alsoCure)
	case err != nil:
		failure = cmp.Or(failure, &installer.Failure{What: err.Error(), Cure: "try again"})
		at.Error("the images of add-on "+a.Name+" are not known: "+failure.What, failure.Cure)
	case len(result.Images) == 0 && len(result.Doubts) > 0:
		at.Warn("the images of add-on "+a.Name+" may not all be listed: "+result.Doubts[0].What, alsoCure)
	case a.Name == v1.PluginCalico && a.Pinned:
		at.Warn("the images that Calico's operator starts are not listed, since no chart names them", `run its image with "--print-images list", and `+alsoCure)
	}
}
