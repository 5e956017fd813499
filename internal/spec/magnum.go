package spec

import (
	"cmp"
	"net/netip"
	"net/url"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/magnum/label"
)

// DefaultMagnum returns the settings with every default filled in.
func DefaultMagnum(given v1.Magnum) v1.Magnum {
	given.PublicURL = strings.TrimSuffix(strings.TrimRight(given.PublicURL, "/"), "/v1")
	given.Listen = cmp.Or(given.Listen, "0.0.0.0:9511")
	given.ClusterLimit = cmp.Or(given.ClusterLimit, new(int32(20)))
	return given
}

func validateMagnum(r finding.Report, site *v1.SiteSpec) {
	if site.Magnum == nil {
		return
	} else if site.OpenStack == nil {
		r.Error("only an OpenStack site can serve this API", "leave it out")
		return
	}
	settings := DefaultMagnum(*site.Magnum)
	listen, err := netip.ParseAddrPort(settings.Listen)
	if err != nil || listen.Port() == 0 {
		r.Field("listen").Error(finding.Quote(settings.Listen)+" is not an address with a port", "write one such as 0.0.0.0:9511")
	}
	validateSecretName(r.Field("tlsSecret"), settings.TLSSecret)
	switch public, err := url.Parse(settings.PublicURL); {
	case err != nil || len(settings.PublicURL) > maxRefLength || public.Scheme != "https" && public.Scheme != "http" || public.Hostname() == "" ||
		public.User != nil || strings.ContainsAny(settings.PublicURL, "?# "):
		r.Field("publicURL").Error("this is not the URL of an API", "write one such as https://cloud.example.org:9511")
	case public.Scheme == "http" && !isLoopback(public.Hostname()):
		r.Field("publicURL").Error("users' tokens would travel unencrypted", "use https, with tlsSecret or a proxy that ends TLS")
	case settings.TLSSecret == "" && listen.IsValid() && !listen.Addr().IsLoopback():
		r.Field("tlsSecret").Warn("the manager listens on "+settings.Listen+" without TLS", "give tlsSecret, unless only your proxy can reach that address")
	}
	if *settings.ClusterLimit < 0 {
		r.Field("clusterLimit").Error("a limit cannot be negative", "use 0 or more")
	}
	label.Set(settings.DefaultLabels).Check(r.Field("defaultLabels"))
}

func isLoopback(host string) bool {
	address, _ := netip.ParseAddr(host)
	return address.IsLoopback()
}
