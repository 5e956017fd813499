// Package egress derives, from what a Site states once, what each consumer needs
// to reach a registry mirror, go through a proxy and trust a private authority. It is pure.
package egress

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// Settings are those of one cluster.
type Settings struct {
	// Mirror is HOST or HOST/PREFIX, or empty.
	Mirror    string
	PlainHTTP bool

	HTTPProxy, HTTPSProxy string
	NoProxy               []string

	CABundle string
}

// Of returns a cluster's settings.
func Of(revision *v1.ClusterRevisionSpec) Settings {
	settings := Settings{CABundle: revision.Site.CABundle}
	if registry := revision.Site.Registry; registry != nil {
		settings.Mirror, settings.PlainHTTP = registry.Mirror, registry.PlainHTTP
	}
	if proxy := revision.Site.Proxy; proxy != nil {
		settings.HTTPProxy, settings.HTTPSProxy, settings.NoProxy = proxy.HTTP, proxy.HTTPS, proxy.NoProxy
	}
	return settings
}

// Image returns an image's reference in the mirror, or as it is without one.
func (s Settings) Image(ref string) string {
	if s.Mirror == "" || strings.HasPrefix(ref, s.Mirror+"/") {
		return ref
	}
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
	// A repository's name has no place for a colon.
	return s.Mirror + "/" + strings.ReplaceAll(host, ":", "-") + "/" + path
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
