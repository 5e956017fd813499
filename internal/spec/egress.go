package spec

import (
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// The settings of a Site that it may leave to clusters.
const (
	OverrideRegistry = "registry"
	OverrideProxy    = "proxy"
	OverrideImages   = "images"
)

const (
	maxNoProxy     = 100
	maxTimeServers = 10
	// maxNoProxyLength keeps the file that has the list twice within Cluster API's limit.
	maxNoProxyLength = 2000
	// maxMirror leaves room for a registry and a repository within the 255 characters of an image's name.
	maxMirror = 128
)

// repositoryPath is the grammar of the OCI distribution specification.
var repositoryPath = regexp.MustCompile(`^[a-z0-9]+((\.|__?|-+|/)[a-z0-9]+)*$`)

func validateSiteEgress(r finding.Report, site *v1.SiteSpec) {
	validateEgress(r, site.Egress)
	validateAuthorities(r.Field("caBundle"), site.CABundle, maxSiteBundleBytes)
	validateEach(r.Field("ntp"), site.NTP, maxTimeServers, "time servers", func(at finding.Report, server string) {
		if !isHost(server) {
			at.Error(finding.Quote(server)+" is not a time server", "give a lower-case DNS name or an IPv4 address, without a port")
		}
	})
	validateEach(r.Field("allowedOverrides"), site.AllowedOverrides, 3, "overrides", func(at finding.Report, name string) {
		validateChoice(at, name, OverrideRegistry, OverrideProxy, OverrideImages)
	})
}

func validateEgress(r finding.Report, egress v1.Egress) {
	if egress.Registry != nil {
		ValidateMirror(r.Field("registry.mirror"), egress.Registry.Mirror)
		if egress.Registry.Layout != "" {
			validateChoice(r.Field("registry.layout"), egress.Registry.Layout, v1.LayoutNested, v1.LayoutFlat)
		}
	}
	if proxy := egress.Proxy; proxy != nil {
		validateProxyURL(r.Field("proxy.http"), proxy.HTTP)
		validateProxyURL(r.Field("proxy.https"), proxy.HTTPS)
		if proxy.HTTP != "" && proxy.HTTPS == "" {
			r.Field("proxy").Warn("without https, images and all else that comes with TLS go past the proxy", "set https too, most often to the same URL")
		}
		validateEach(r.Field("proxy.noProxy"), proxy.NoProxy, maxNoProxy, "exceptions", validateException)
		validateLength(r.Field("proxy.noProxy"), "the list", len(strings.Join(proxy.NoProxy, ",")), maxNoProxyLength, "it, with domains and ranges in place of hosts")
	}
}

// ValidateMirror checks a HOST or HOST/PREFIX.
func ValidateMirror(r finding.Report, mirror string) {
	host, prefix, hasPrefix := strings.Cut(mirror, "/")
	switch {
	case mirror == "":
		r.Error("a mirror is required", "give HOST or HOST/PREFIX, such as registry.example.org/cache")
	case strings.Contains(mirror, "@"):
		r.Error("a user and password here could be read on every machine", "use a mirror that lets the machines pull without them")
	case strings.HasPrefix(mirror, "http://"):
		r.Error("a mirror is written without a scheme", "leave out http://, and set plainHTTP: true")
	case strings.HasPrefix(mirror, "https://"):
		r.Error("a mirror is written without a scheme", "leave out https://")
	case !isHostAndPort(host) || hasPrefix && !repositoryPath.MatchString(prefix):
		r.Error(finding.Quote(mirror)+" is not a mirror", "give HOST, HOST:PORT or HOST/PREFIX, in lower case and with no slash at the end")
	case !strings.ContainsAny(host, ".:") && host != "localhost":
		r.Error(finding.Quote(host)+" would be taken for an account at docker.io", "give the host's full name, or add its port")
	default:
		validateLength(r, "the mirror", len(mirror), maxMirror, "it")
	}
}

// validateProxyURL never repeats the URL, which may hold a password.
func validateProxyURL(r finding.Report, text string) {
	switch parsed, err := url.Parse(text); {
	case text == "":
	case strings.Contains(text, "@"):
		r.Error("a user and password here would be in machine templates, and could be read on every machine",
			"leave them out, and have the proxy admit the machines by their addresses")
	case err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || !isHostAndPort(parsed.Host) || strings.TrimSuffix(text, "/") != parsed.Scheme+"://"+parsed.Host:
		r.Error("this is not the URL of a proxy", "write http://HOST:PORT or https://HOST:PORT in lower case, with nothing after it")
	}
}

func validateException(r finding.Report, entry string) {
	_, notRange := netip.ParsePrefix(entry)
	switch {
	case notRange == nil, isAddress(entry), isHostAndPort(strings.TrimPrefix(entry, ".")):
	case strings.HasPrefix(entry, "*.") && isHost(entry[2:]):
		r.Error("not every program understands a star here", "write "+finding.Quote(entry[1:]))
	default:
		r.Error(finding.Quote(entry)+" is not a host, a domain or a range", "give one to an entry, in lower case, such as git.example.org, .example.org or 192.0.2.0/24")
	}
}

// isHost also holds for an IPv4 address.
func isHost(text string) bool { return len(validation.IsDNS1123Subdomain(text)) == 0 }

func isAddress(text string) bool {
	address, err := netip.ParseAddr(text)
	return err == nil && address.Zone() == ""
}

func isHostAndPort(text string) bool {
	host, port, hasPort := strings.Cut(text, ":")
	number, err := strconv.ParseUint(port, 10, 16)
	return isHost(host) && (!hasPort || err == nil && number > 0)
}
