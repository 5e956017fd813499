package review

import (
	"context"
	"fmt"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/addon"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// firstWithAddons is the renderer from which a cluster at a cloud gets add-ons unasked.
const firstWithAddons = 3

// Addons returns those that run, and those that the revision has.
func (c Cluster) Addons() (running, next []v1.ClusterAddonSpec) {
	if c.Running != nil {
		running = addon.Planned(c.Object.Name, c.Running, c.Provider).Addons()
	}
	return running, addon.Planned(c.Object.Name, c.Revision, c.Provider).Addons()
}

// takeAddons fills in the defaults and the pins of a revision that is otherwise valid.
func (c *resolver) takeAddons() {
	asked := &c.Revision.Cluster.Addons
	cloud := c.Provider.Addons(c.Revision)
	byDefault := cloud != nil && c.Revision.Renderer >= firstWithAddons
	if byDefault && c.Running != nil && !c.Running.Cluster.Addons.Network.IsOn() && asked.Network.Enabled == nil && asked.Network.Plugin == "" {
		// It has a network that someone else gave it.
		asked.Network.Enabled = new(false)
	}
	if byDefault && cloud.CloudController.Name == "" {
		offByDefault(&asked.CloudController)
	}
	if byDefault && cloud.Disks.Releases == nil && asked.Storage.DefaultType == "" {
		offByDefault(&asked.Storage.Addon)
	}
	if spec.DefaultAddons(&c.Revision.Cluster, byDefault); c.Running != nil {
		spec.ValidateAddonChange(c.report, &c.Running.Cluster.Addons.Network, &asked.Network)
	}
	planned := addon.Planned(c.Object.Name, c.Revision, c.Provider)
	if c.pin(planned.Components()); c.Changed() {
		validateOrder(c.report, planned.Addons())
		c.keepUnmanaged()
		c.checkAgainstSite(c.report.Field("spec.addons"), planned)
	}
}

// offByDefault is for an add-on that the site does not have. One that is given settings is left to be refused.
func offByDefault(addon *v1.Addon) {
	if addon.Enabled == nil && addon.Version == "" && addon.Values == nil && len(addon.ValuesFrom) == 0 {
		addon.Enabled = new(false)
	}
}

// keepUnmanaged refuses an edit that would uninstall what it says to leave alone,
// as one does that writes unmanaged in the place of what switched the add-on on.
func (c *resolver) keepUnmanaged() {
	asked := &c.Revision.Cluster.Addons
	// A built-in block may have several releases, and one's own may move in their list.
	byField, byName := map[string]bool{}, map[string]string{}
	for _, block := range spec.BuiltInAddons(asked) {
		byField["spec.addons."+block.Key] = block.IsUnmanaged()
	}
	for i, chart := range asked.Charts {
		if chart.IsUnmanaged() {
			byName[chart.Name] = finding.Element("spec.addons.charts", i)
		}
	}
	for i, manifest := range asked.Manifests {
		if manifest.IsUnmanaged() {
			byName[manifest.Name] = finding.Element("spec.addons.manifests", i)
		}
	}
	running, next := c.Addons()
	for _, was := range running {
		field := byName[was.Name]
		if byField[was.Field] {
			field = was.Field
		}
		if field != "" && !was.Unmanaged && addon.Find(next, was.Name) == nil {
			c.report.Field(field).Field("unmanaged").Error("the rest of this edit would uninstall "+was.Name,
				"first add only unmanaged: true, and change the rest afterwards")
		}
	}
}

// checkAgainstSite refuses add-ons that the site cannot serve.
func (c *resolver) checkAgainstSite(r finding.Report, planned addon.Cluster) {
	asked, cloud, addons := &c.Revision.Cluster.Addons, planned.Cloud, planned.Addons()
	for _, block := range spec.BuiltInAddons(asked) {
		field := "spec.addons." + block.Key
		exists := slices.ContainsFunc(planned.Components(), func(component addon.Component) bool { return component.Field == field })
		isPlain := slices.ContainsFunc(addons, func(a v1.ClusterAddonSpec) bool { return a.Field == field && a.Manifest != nil && a.Version() != "" })
		switch given := block.Version != "" || block.Values != nil || len(block.ValuesFrom) > 0; {
		case !exists && block.IsOn() && block.Addon == &asked.TalosCloudController:
			r.Field(block.Key).Error("the cluster's machines do not run Talos", "leave it out")
		case !exists && block.IsOn():
			r.Field(block.Key).Error("this kind of site has no such add-on", "leave it out")
		case !exists && given && !block.IsOff():
			r.Field(block.Key).Warn("this has no effect, since the add-on is off", "add enabled: true")
		case isPlain && given:
			r.Field(block.Key).Error("this add-on has no chart, and so takes no version or values", "leave them out, or set unmanaged: true and install your own")
		}
	}
	if cluster, host := &c.Revision.Cluster, asked.Ingress.APIHost; host != "" && host != cluster.Network.EndpointName && !slices.Contains(cluster.APIServer.CertSANs, host) {
		r.Field("ingress.apiHost").Error("the API server's certificate does not name "+host, "add it to apiServer.certSANs")
	}
	if asked.Network.ASN != nil && spec.BGPOf(c.Revision) == nil {
		r.Field("network.asn").Error("the cluster's network has no BGP", "leave it out, or add bgp to that network in the Site")
	}
	if asked.Kamaji.IsOn() && (cloud == nil || len(cloud.Disks.Releases) == 0 || !asked.Storage.IsOn()) {
		r.Field("kamaji").Warn("its etcd needs a default storage class, and no add-on gives the cluster one", "install one, with a chart of your own")
	}
	if cloud == nil {
		return
	}
	if asked.Credentials != "" && cloud.Setup == nil {
		r.Field("credentials").Error("nothing inside a cluster calls this kind of site", "leave it out")
	}
	if c.Running == nil {
		warnOfGaps(r, c.Revision, cloud)
	}
	running, _ := c.Addons()
	hadThem := needsCredentials(running) && c.Running.Cluster.Addons.Credentials == ""
	if needsCredentials(addons) && !hadThem && asked.Credentials == "" && c.at != nil && c.at.Spec.WorkloadCredentials == "" {
		c.missing(r).Error(fmt.Sprintf("the cloud controller and the storage driver need credentials, and site %s has no workloadCredentials", finding.Quote(c.at.Name)),
			fmt.Sprintf(`add "workloadCredentials: %s-workloads" to the Site and run "slipway site login %[1]s --workloads", or switch both off`, c.at.Name))
	}
}

func needsCredentials(addons []v1.ClusterAddonSpec) bool {
	credentials := addon.Find(addons, addon.Credentials)
	return credentials != nil && credentials.CloudCredentials && !credentials.Unmanaged
}

// warnOfGaps says what a new cluster will not be able to do.
func warnOfGaps(r finding.Report, revision *v1.ClusterRevisionSpec, cloud *site.Addons) {
	asked := &revision.Cluster.Addons
	vital := func(key string, addon v1.AddonSwitch) {
		if !addon.IsOn() || addon.IsUnmanaged() {
			r.Field(key).Warn("no node takes pods until you install this yourself", "do so as soon as the API answers, or leave it to Slipway")
		}
	}
	if vital("network", asked.Network.AddonSwitch); cloud.NodesWait || asked.CloudController.IsOn() {
		vital("cloudController", asked.CloudController.AddonSwitch)
	}
	if asked.Network.IsOn() && !cloud.Balancers && !spec.AnnouncesServices(revision) {
		r.Field("network").Warn("Services of type LoadBalancer get no address", "for that, use the cloud's load balancers, or Cilium in the place of kube-proxy on one of the Site's networks")
	}
	if asked.MetricsServer.IsOn() && !asked.SignsKubelets() {
		r.Field("metricsServer").Warn("it will not verify the kubelets' certificates, which are self-signed", "switch csrApprover on")
	}
}

// validateOrder refuses two add-ons of one name, and an order that cannot be followed.
func validateOrder(r finding.Report, addons []v1.ClusterAddonSpec) {
	var known []string
	for _, a := range addons {
		if slices.Contains(known, a.Name) {
			r.Field(a.Field).Field("name").Error("another add-on is also called "+finding.Quote(a.Name), "give it another name")
		}
		known = append(known, a.Name)
	}
	for _, a := range addons {
		for i, name := range a.After {
			if at := r.Field(a.Field).Field("after").Index(i); !slices.Contains(known, name) {
				at.Error("the cluster has no add-on "+finding.Quote(name), finding.Pick(name, known))
			} else if waitsFor(addons, name, a.Name, map[string]bool{}) {
				at.Error(finding.Quote(a.Name)+" would in the end wait for itself", "break the circle")
			}
		}
	}
}

func waitsFor(addons []v1.ClusterAddonSpec, name, goal string, seen map[string]bool) bool {
	a := addon.Find(addons, name)
	if a == nil || seen[name] {
		return false
	}
	seen[name] = true
	return name == goal || slices.ContainsFunc(a.After, func(earlier string) bool { return waitsFor(addons, earlier, goal, seen) })
}

// findFacts records what only the cloud can say. A running cluster keeps what it has until it is refreshed.
func (c Cluster) findFacts(ctx context.Context, r finding.Report, connection site.Connection) {
	if inspector, ok := connection.(site.Inspector); ok && (c.Running == nil || c.refresh) {
		c.Revision.Facts = inspector.Facts(ctx, r, c.Revision)
	}
	cloud, asked := c.Provider.Addons(c.Revision), &c.Revision.Cluster.Addons
	if cloud == nil {
		return
	}
	var types []string
	for _, kind := range cloud.Disks.Types {
		if kind.Name != "" {
			types = append(types, kind.Name)
		}
	}
	switch wanted, at := asked.Storage.DefaultType, r.Field("spec.addons.storage.defaultType"); {
	case wanted == "" || slices.Contains(types, wanted):
	case len(types) == 0:
		at.Warn("this is not checked, since the cloud's types are not known, and no class will be the default", `run "slipway upgrade --refresh" once the cloud lists them`)
	default:
		at.Error("the cluster has no storage type "+finding.Quote(wanted), finding.Pick(wanted, types))
	}
	if asked.SharedStorage.IsOn() && len(cloud.Shares.Types) == 0 {
		r.Field("spec.addons.sharedStorage").Warn("the cloud is not known to have share types, so this is not installed", `run "slipway upgrade --refresh" once it has`)
	}
}
