package spec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

const (
	maxOwnAddons = 30
	// maxReleaseName is Helm's.
	maxReleaseName = 53
	maxAddonBytes  = 64 << 10
	// maxAddonsBytes leaves room for the copies that a revision and a plan hold.
	maxAddonsBytes = 256 << 10
	maxValuesFrom  = 10
	maxURL         = 2048
)

var (
	exactChartVersion = regexp.MustCompile(`^v?\d+\.\d+\.\d+(-[-.0-9A-Za-z]+)?(\+[-.0-9A-Za-z]+)?$`)
	chartName         = regexp.MustCompile(`^[0-9A-Za-z][-._0-9A-Za-z]*$`)
	checksum          = regexp.MustCompile(`^[0-9a-f]{64}$`)
	gitBranch         = regexp.MustCompile(`^\w[-+./\w]*$`)
)

// BuiltInAddon is one of a cluster's, with the key of its block.
type BuiltInAddon struct {
	Key string
	*v1.Addon
}

// BuiltInAddons lists the blocks of the add-ons that are built in.
func BuiltInAddons(a *v1.Addons) []BuiltInAddon {
	return []BuiltInAddon{
		{"network", &a.Network.Addon}, {"cloudController", &a.CloudController}, {"storage", &a.Storage.Addon}, {"sharedStorage", &a.SharedStorage},
		{"csrApprover", &a.CSRApprover}, {"metricsServer", &a.MetricsServer}, {"ingress", &a.Ingress.Addon}, {"flux", &a.Flux.Addon},
		{"talosCloudController", &a.TalosCloudController}, {"kamaji", &a.Kamaji}, {"certManager", &a.CertManager},
	}
}

// DefaultAddons switches on what is implied, and at a cloud what a cluster needs.
// Shared storage stays open, since it depends on what the cloud turns out to have.
func DefaultAddons(cluster *v1.ManagedClusterSpec, atCloud bool) {
	a := &cluster.Addons
	implied := func(addon *v1.Addon, on bool) {
		if addon.Enabled == nil && on {
			addon.Enabled = new(true)
		}
	}
	implied(&a.Network.Addon, atCloud || a.Network.Plugin != "")
	for _, addon := range []*v1.Addon{&a.CloudController, &a.Storage.Addon, &a.MetricsServer} {
		implied(addon, atCloud)
	}
	implied(&a.TalosCloudController, IsTalos(cluster))
	implied(&a.CSRApprover, atCloud && !a.TalosCloudController.IsOn())
	implied(&a.CertManager, a.Kamaji.IsOn())
	implied(&a.Ingress.Addon, a.Ingress.APIHost != "")
	implied(&a.Flux.Addon, a.Flux.URL != "")
	if a.Network.IsOn() {
		a.Network.Plugin = cmp.Or(a.Network.Plugin, v1.PluginCilium)
	}
}

func validateAddons(r finding.Report, a *v1.Addons) {
	// They were read from JSON or YAML, so they encode.
	if all, _ := json.Marshal(a); !validateLength(r, "the add-ons", len(all), maxAddonsBytes, "them, or move values and manifests to Secrets") {
		return
	}
	for _, addon := range BuiltInAddons(a) {
		validateAddon(r.Field(addon.Key), addon.Addon)
	}
	validateNetworkAddon(r.Field("network"), a.Network)
	validateLength(r.Field("storage.defaultType"), "the type", len(a.Storage.DefaultType), maxRefLength, "it")
	validateHostName(r.Field("ingress.apiHost"), a.Ingress.APIHost)
	validateFlux(r.Field("flux"), a.Flux)
	validateSecretName(r.Field("credentials"), a.Credentials)
	if !validateCount(r, len(a.Charts)+len(a.Manifests), maxOwnAddons, "charts and manifests") {
		return
	}
	for i, chart := range a.Charts {
		validateChart(r.Field("charts").Index(i), chart)
	}
	for i, manifest := range a.Manifests {
		validateManifest(r.Field("manifests").Index(i), manifest)
	}
}

func validateAddon(r finding.Report, addon *v1.Addon) {
	if addon.Version != "" && (len(addon.Version) > maxRefLength || !exactChartVersion.MatchString(addon.Version)) {
		r.Field("version").Error(finding.Quote(addon.Version)+" is not an exact version", `write one such as "1.2.3"; a range could change unplanned`)
	}
	if addon.Repository != "" {
		validateSource(r.Field("repository"), addon.Repository, "https", "http", "oci")
	}
	if addon.Values != nil {
		if !strings.HasPrefix(string(addon.Values.Raw), "{") {
			r.Field("values").Error("values are keys with their values", "write them as in the chart's values.yaml")
		}
		validateLength(r.Field("values"), "the values", len(addon.Values.Raw), maxAddonBytes, "them, or use valuesFrom")
	}
	if validateCount(r.Field("valuesFrom"), len(addon.ValuesFrom), maxValuesFrom, "Secrets") {
		for i, from := range addon.ValuesFrom {
			validateSecretKey(r.Field("valuesFrom").Index(i), from)
		}
	}
}

func validateSecretName(r finding.Report, name string) {
	if name != "" {
		validateImageName(r, name)
	}
}

func validateSecretKey(r finding.Report, from v1.SecretKey) {
	validateImageName(r.Field("secret"), from.Secret)
	if from.Key != "" && len(validation.IsConfigMapKey(from.Key)) > 0 {
		r.Field("key").Error(finding.Quote(from.Key)+" cannot be a Secret's key", "use letters, digits, and - _ .")
	}
}

// validateSource does not repeat the URL, which may hold a password.
func validateSource(r finding.Report, address string, schemes ...string) {
	switch parsed, err := url.Parse(address); {
	case err != nil || len(address) > maxURL || !slices.Contains(schemes, parsed.Scheme) || parsed.Hostname() == "" || parsed.Fragment != "":
		r.Error("this is not a URL that can be fetched from", "start it with "+strings.Join(schemes, ":// or ")+"://, and a host")
	case parsed.User != nil && (parsed.Scheme != "ssh" || strings.Contains(parsed.User.String(), ":")):
		r.Error("whoever can read the cluster could read the login in this URL", "leave it out, and name a Secret")
	case parsed.Scheme == "oci" && parsed.RawQuery != "", slices.Contains(strings.Split(parsed.Path, "/"), ".."):
		r.Error("the URL's path is not a plain one", "write it without .. or a query")
	}
}

func validateHostName(r finding.Report, name string) {
	if _, isAddress := parseAddresses(name); name != "" && (isAddress || len(validation.IsDNS1123Subdomain(name)) > 0) {
		r.Error(finding.Quote(name)+" is not a DNS name", "write one in lower case, such as api.example.org")
	}
}

func validateNetworkAddon(r finding.Report, network v1.NetworkAddon) {
	if network.Plugin != "" {
		validateChoice(r.Field("plugin"), network.Plugin, v1.PluginCilium, v1.PluginCalico)
	}
	if network.Plugin == v1.PluginCalico {
		refuse := func(field string, given bool) {
			if given {
				r.Field(field).Error("only Cilium has this", "leave it out, or use plugin: cilium")
			}
		}
		refuse("kubeProxyReplacement", network.KubeProxyReplacement != nil && *network.KubeProxyReplacement)
		refuse("hubble", network.Hubble != nil && *network.Hubble)
		refuse("nodeSelector", len(network.NodeSelector) > 0)
	}
	if network.ASN != nil {
		validateASN(r.Field("asn"), *network.ASN)
	}
	if validateCount(r.Field("nodeSelector"), len(network.NodeSelector), maxValuesFrom, "labels") {
		for _, key := range slices.Sorted(maps.Keys(network.NodeSelector)) {
			validateLabelKey(r.Field("nodeSelector").Field(key), key)
			validateLabelValue(r.Field("nodeSelector").Field(key), network.NodeSelector[key])
		}
	}
}

func validateFlux(r finding.Report, flux v1.FluxAddon) {
	if flux.URL == "" {
		if flux.Branch+flux.Path+flux.DeployKey+flux.SOPSKey != "" {
			r.Field("url").Error("a repository is required", "give one such as ssh://git@git.example.org/team/fleet.git")
		}
		return
	}
	validateSource(r.Field("url"), flux.URL, "https", "ssh")
	if strings.HasPrefix(flux.URL, "ssh:") && flux.DeployKey == "" {
		r.Field("deployKey").Error("a repository over SSH needs a key", `name a Secret such as "flux create secret git" makes`)
	}
	if flux.Branch != "" && (len(flux.Branch) > maxRefLength || !gitBranch.MatchString(flux.Branch)) {
		r.Field("branch").Error(finding.Quote(flux.Branch)+" is not a branch's name", "write one such as main")
	}
	if clean := path.Clean(flux.Path); len(flux.Path) > maxRefLength || path.IsAbs(clean) || clean == ".." || strings.HasPrefix(clean, "../") {
		r.Field("path").Error(finding.Quote(flux.Path)+" is not a folder in the repository", "write one such as clusters/prod")
	}
	validateSecretName(r.Field("deployKey"), flux.DeployKey)
	validateSecretName(r.Field("sopsKey"), flux.SOPSKey)
}

func validateOwnAddon(r finding.Report, name, namespace string, after []string) {
	if validateName(r.Field("name"), name) {
		validateLength(r.Field("name"), "the name", len(name), maxReleaseName, "it")
	}
	if namespace != "" {
		validateLabelName(r.Field("namespace"), namespace)
	}
	validateCount(r.Field("after"), len(after), maxOwnAddons, "add-ons")
}

func validateChart(r finding.Report, chart v1.ChartAddon) {
	validateOwnAddon(r, chart.Name, chart.Namespace, chart.After)
	validateAddon(r, &chart.Addon)
	if chart.Repository == "" {
		r.Field("repository").Error("a repository is required", "give one such as https://charts.example.org or oci://registry.example.org/charts")
	}
	if chart.Version == "" {
		r.Field("version").Error("a version is required", `give an exact one, such as "1.2.3"`)
	}
	if chart.Chart != "" && (len(chart.Chart) > maxRefLength || !chartName.MatchString(chart.Chart)) {
		r.Field("chart").Error(finding.Quote(chart.Chart)+" is not a chart's name", "give only the name; the rest belongs in repository")
	}
	if validateSecretName(r.Field("login"), chart.Login); chart.Login != "" && strings.HasPrefix(strings.ToLower(chart.Repository), "http:") {
		r.Field("login").Error("the password would travel unencrypted", "use a repository with https://")
	}
}

func validateManifest(r finding.Report, manifest v1.ManifestAddon) {
	validateOwnAddon(r, manifest.Name, manifest.Namespace, manifest.After)
	sources := slices.DeleteFunc([]bool{manifest.Content != "", manifest.From != nil, manifest.URL != ""}, func(given bool) bool { return !given })
	if len(sources) != 1 {
		r.Error(fmt.Sprintf("a manifest has one source, and this has %d", len(sources)), "give one of content, from and url")
	}
	validateLength(r.Field("content"), "the content", len(manifest.Content), maxAddonBytes, "it, or use from or url")
	if manifest.From != nil {
		validateSecretKey(r.Field("from"), *manifest.From)
	}
	switch {
	case manifest.URL != "":
		if validateSource(r.Field("url"), manifest.URL, "https", "http"); !checksum.MatchString(manifest.SHA256) {
			r.Field("sha256").Error("a URL needs the checksum of what it gives, in 64 hexadecimal digits", "download the file, and run sha256sum on it")
		}
	case manifest.SHA256 != "":
		r.Field("sha256").Error("only a URL has a checksum", "leave it out")
	}
}

// ValidateAddonChange refuses what would take the network from under running pods.
func ValidateAddonChange(r finding.Report, was, is *v1.NetworkAddon) {
	r = r.Field("spec.addons.network")
	switch {
	case was.IsOn() && !is.IsOn():
		r.Field("enabled").Error("a running cluster cannot do without its network", "set unmanaged: true, and another tool can keep it")
	case is.IsOn() && !was.IsOn():
		r.Error("the cluster was made with a network that is not Slipway's", "set enabled: false, or make a new cluster")
	case is.IsOn() && was.Plugin != is.Plugin:
		r.Field("plugin").Error(fmt.Sprintf("a running cluster cannot go from %s to %s", was.Plugin, is.Plugin), "keep "+was.Plugin+", or make a new cluster")
	case was.ReplacesKubeProxy() != is.ReplacesKubeProxy():
		r.Field("kubeProxyReplacement").Error("a running cluster can neither gain nor lose kube-proxy", fmt.Sprintf("keep %t, or make a new cluster", was.ReplacesKubeProxy()))
	}
}

func validateSiteForAddons(r finding.Report, site *v1.SiteSpec) {
	if validateSecretName(r.Field("workloadCredentials"), site.WorkloadCredentials); site.Credentials != "" && site.WorkloadCredentials == site.Credentials {
		r.Field("workloadCredentials").Warn("every cluster's administrators can read the manager's own credentials", `name another Secret, and run "slipway site login --workloads"`)
	}
	if validateCount(r.Field("allowedRepositories"), len(site.AllowedRepositories), maxNetworks, "repositories") {
		for i, repository := range site.AllowedRepositories {
			validateSource(r.Field("allowedRepositories").Index(i), repository, "https", "http", "oci")
		}
	}
}
