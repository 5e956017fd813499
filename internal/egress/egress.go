// Package egress derives, from what a Site states once, what each consumer needs
// to reach a registry mirror, go through a proxy and trust a private authority. It is pure.
package egress

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// Settings are those of one cluster.
type Settings struct {
	// Mirror is HOST or HOST/PREFIX, or empty.
	Mirror    string
	PlainHTTP bool
	// Flat has images under their last names, and not under their hosts and paths.
	Flat bool

	HTTPProxy, HTTPSProxy string
	NoProxy               []string

	CABundle string
}

// Of returns a cluster's settings: the Site's, or its own where it has them.
func Of(revision *v1.ClusterRevisionSpec) Settings {
	settings := Settings{CABundle: revision.Site.CABundle}
	if registry := cmp.Or(revision.Cluster.Registry, revision.Site.Registry); registry != nil {
		settings.Mirror, settings.PlainHTTP, settings.Flat = registry.Mirror, registry.PlainHTTP, registry.Layout == v1.LayoutFlat
	}
	if proxy := cmp.Or(revision.Cluster.Proxy, revision.Site.Proxy); proxy != nil && proxy.HTTP+proxy.HTTPS != "" {
		settings.HTTPProxy, settings.HTTPSProxy, settings.NoProxy = proxy.HTTP, proxy.HTTPS, exceptions(revision, proxy.NoProxy)
	}
	return settings
}

// OfSite returns the settings for what the manager itself fetches, on which no tenant has a say.
func OfSite(site v1.SiteSpec) Settings { return Of(&v1.ClusterRevisionSpec{Site: site}) }

// privateRanges stand for the machines' subnets at a site that gives addresses itself.
var privateRanges = []string{"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"}

// exceptions holds whole ranges and no machine's address, so that growing changes
// no template. It is sorted, so that tidying the list does not either.
func exceptions(revision *v1.ClusterRevisionSpec, asked []string) []string {
	network := revision.Cluster.Network
	all := slices.Concat(asked, []string{
		"localhost", "127.0.0.0/8", "169.254.0.0/16", ".svc", "." + network.Domain,
		network.Pods, network.Services, revision.Reserved.Endpoint, network.EndpointName,
	})
	for _, subnet := range revision.Site.Networks {
		all = append(all, subnet.CIDR)
	}
	if len(revision.Site.Networks) == 0 {
		all = append(all, privateRanges...)
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(entry string) bool { return entry == "" || entry == "." })
}

// FullName spells out the registry of a reference such as "nginx".
func FullName(ref string) string {
	host, path, hasHost := strings.Cut(ref, "/")
	if !hasHost || !strings.ContainsAny(host, ".:") && host != "localhost" {
		host, path = "docker.io", ref
	}
	if host == "index.docker.io" {
		host = "docker.io"
	}
	if host == "docker.io" && !strings.Contains(path, "/") {
		path = "library/" + path
	}
	return host + "/" + path
}

// Image returns an image's reference in the mirror, or as it is without one.
func (s Settings) Image(ref string) string {
	if s.Mirror == "" || strings.HasPrefix(ref, s.Mirror+"/") {
		return ref
	}
	host, path, _ := strings.Cut(FullName(ref), "/")
	if s.Flat {
		return s.Mirror + "/" + flatName(path)
	}
	// A repository's name has no place for a colon.
	return s.Mirror + "/" + strings.ReplaceAll(host, ":", "-") + "/" + path
}

// flatName is the last part of a path, but for the three that magnum-cluster-api's mirrors name otherwise.
func flatName(path string) string {
	slash := strings.LastIndex(path, "/")
	switch folder, last := path[:slash+1], path[slash+1:]; {
	case folder == "calico/":
		return path
	case folder == "cilium/":
		return "cilium-" + last
	case folder == "sig-storage/" && strings.HasPrefix(last, "livenessprobe"):
		return "csi-" + last
	default:
		return last
	}
}

// Folder returns where the mirror has the images of one folder of a registry, such as registry.k8s.io/coredns.
func (s Settings) Folder(folder string) string {
	if s.Flat {
		return s.Mirror
	}
	return s.Mirror + "/" + folder
}

// Environment returns the proxy's variables, in both of the spellings that programs read.
func (s Settings) Environment() (variables []corev1.EnvVar) {
	if s.HTTPProxy == "" && s.HTTPSProxy == "" {
		return nil
	}
	for _, v := range []corev1.EnvVar{{Name: "HTTP_PROXY", Value: s.HTTPProxy}, {Name: "HTTPS_PROXY", Value: s.HTTPSProxy}, {Name: "NO_PROXY", Value: strings.Join(s.NoProxy, ",")}} {
		if v.Value != "" {
			variables = append(variables, v, corev1.EnvVar{Name: strings.ToLower(v.Name), Value: v.Value})
		}
	}
	return variables
}
