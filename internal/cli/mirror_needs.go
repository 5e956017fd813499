package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/buildinfo"
	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/component/fetch"
	"github.com/slipway-k8s/slipway/internal/egress"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/installer"
	"github.com/slipway-k8s/slipway/internal/mirror"
	"github.com/slipway-k8s/slipway/internal/mirror/inventory"
	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/internal/stack"
)

// purpose says what a command does with the Site's mirror.
type purpose int

const (
	toNowhere purpose = iota
	toName
	toTarget
	toCheck
)

// needs is what a mirror has to hold.
type needs struct {
	items  []mirror.Item
	source *mirror.Registry
	target egress.Settings
	// incomplete says that some could not be listed, which only a check goes on with.
	incomplete bool
}

func (a *app) mirrorNeeds(ctx context.Context, o *mirrorOptions, purpose purpose) (n needs, _ error) {
	for _, image := range o.also {
		item, err := mirror.NewItem(mirror.Image, image, "--also")
		if err != nil {
			return n, refuse("--also: %v", err)
		}
		n.items = append(n.items, item)
	}
	fleet, err := a.fleet(ctx, o)
	if err != nil {
		return n, err
	}
	if purpose >= toTarget && o.to == "" && o.onlyAlso() {
		if fleet.sites, err = a.mirrorSites(ctx, o); err != nil {
			return n, err
		}
	}
	if purpose >= toTarget {
		n.target, err = o.requireTarget(fleet.sites)
	} else if n.target, err = o.target(fleet.sites); purpose == toNowhere {
		err = nil
	}
	if err != nil {
		return n, err
	}
	origins := egress.Settings{Mirror: o.from, CABundle: n.target.CABundle + o.trusted}
	n.source = o.open(origins)
	kubeadms := &inventory.Kubeadms{Paths: o.kubeadms, ReleaseURL: o.releaseURL, Client: &http.Client{Transport: mirror.NewTransport(origins, o.insecure)}}
	finder := inventory.Finder{Kubeadm: kubeadms.Images}
	if purpose == toCheck {
		finder.Mirror = o.open(n.target)
	} else if o.from != "" {
		finder.Mirror = n.source
	}
	home, err := plane.FindHome(a.Getenv)
	if err != nil {
		return n, refuse("%v", err)
	}
	var findings finding.List
	helm := installer.New(home.HelmCommand)
	for _, cluster := range fleet.clusters {
		finder.Render = renderOffline(helm, cluster, installer.Reach{Trusted: true, Mirror: finder.Mirror}, origins.CABundle)
		n.items = append(n.items, finder.Cluster(ctx, &findings, cluster)...)
		warnOfSecrets(&findings, cluster)
	}
	providers, err := a.providerItems(ctx, &findings, fleet, purpose, finder.Mirror, fetch.Folders{Config: home.ClusterctlConfig(), Overrides: home.Overrides()})
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return n, err
	}
	n.items, n.incomplete = mirror.Merge(append(n.items, providers...)), findings.Refused()
	if err := a.showFindings(fleet.reader.With(findings)); err != nil && purpose != toCheck {
		return n, err
	}
	if len(n.items) == 0 && !n.incomplete {
		return n, refuse("there is nothing to list; give a cluster, a Stack or --also")
	}
	return n, nil
}

// renderOffline has none of the cluster's Secrets. A repository's login is the one that "docker login" has for its host.
func renderOffline(helm installer.Installer, cluster review.Cluster, reach installer.Reach, authorities string) func(context.Context, v1.ClusterAddonSpec) (installer.Result, error) {
	return func(ctx context.Context, addon v1.ClusterAddonSpec) (installer.Result, error) {
		addon.Pods.CABundle = strings.TrimSpace(authorities)
		job := installer.Job{Action: installer.Check, Addon: addon, Kubernetes: cluster.Revision.Image.Version, Reach: reach, Keep: true}
		if addon.Manifest != nil && addon.Manifest.From != nil {
			return installer.Result{}, nil
		}
		if addon.Chart != nil && addon.Chart.Login != "" {
			login, err := dockerLogin(ctx, addon.Chart.Repository)
			if err != nil {
				return installer.Result{}, err
			}
			job.Username, job.Password = login.Username, login.Password
		}
		return helm.Do(ctx, job)
	}
}

func dockerLogin(ctx context.Context, repository string) (*authn.AuthConfig, error) {
	address, err := url.Parse(repository)
	if err != nil {
		return nil, err
	}
	host, err := name.NewRegistry(address.Host)
	if err != nil {
		return nil, err
	}
	login, err := authn.Resolve(ctx, authn.DefaultKeychain, host)
	if err != nil {
		return nil, err
	}
	return authn.Authorization(ctx, login)
}

func warnOfSecrets(findings *finding.List, cluster review.Cluster) {
	_, addons := cluster.Addons()
	for _, addon := range addons {
		if !addon.Unmanaged && (len(addon.ValuesFrom) > 0 || addon.Manifest != nil && addon.Manifest.From != nil) {
			findings.About(spec.Ref(cluster.Object)).Field(addon.Field).Warn("an image that only a Secret of add-on "+addon.Name+" names is not listed",
				"if there is one, give it with --also")
		}
	}
}

func (a *app) providerItems(ctx context.Context, findings *finding.List, fleet fleet, purpose purpose, from *mirror.Registry, folders fetch.Folders) (items []mirror.Item, _ error) {
	if fleet.stack == nil {
		if i := slices.IndexFunc(fleet.sites, func(at *v1.Site) bool { return at.Spec.Local == nil }); i >= 0 {
			findings.About(spec.Ref(fleet.sites[i])).Warn("its providers are not listed, since there is no Stack", `add the one that "slipway versions solve -o yaml" writes`)
		}
		return nil, nil
	}
	catalogue, err := a.localCatalogue()
	if err != nil {
		return nil, err
	}
	for _, wanted := range (stack.State{BuiltIn: buildinfo.Read().ClusterAPI}).Wanted(catalogue, fleet.stack.Spec) {
		pin := fleet.stack.Spec.Components[wanted.Name]
		if pin.Version = wanted.Version; wanted.Mode != v1.RunUpstream {
			continue
		}
		a.sayf("Reading the release of %s %s.", wanted.Name, wanted.Version)
		more, err := readRelease(ctx, purpose, folders, from, component.Request{Name: wanted.Name, Pin: pin})
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if items = append(items, more...); err != nil {
			findings.About(spec.Ref(fleet.stack)).Field("spec.components").Field(wanted.Name).Error(
				fmt.Sprintf("the release of %s %s could not be read: %s", wanted.Name, wanted.Version, strings.Join(strings.Fields(err.Error()), " ")),
				"run this where its makers can be reached, or give the pin a manifest")
		}
	}
	return items, nil
}

// checkPatience spares a check at a closed site the minutes for which clusterctl's library tries a release's makers.
const checkPatience = 30 * time.Second

func readRelease(ctx context.Context, purpose purpose, folders fetch.Folders, from *mirror.Registry, request component.Request) ([]mirror.Item, error) {
	if purpose == toCheck {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, checkPatience)
		defer cancel()
	}
	return fetch.Mirrored(ctx, folders, from, request)
}
