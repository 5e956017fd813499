package nodeimage

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
)

const officialReleaseURL = "https://dl.k8s.io/release"

// BuildOptions says which Kubernetes goes into an image and where it comes from.
type BuildOptions struct {
	// Version is an exact patch ("1.34.3") or a minor ("1.34"). A minor means
	// its newest patch or, with From, whichever patch the folder holds. With
	// From it may be empty.
	Version string
	// From is a folder of binaries to use instead of the official release.
	From string
	// ReleaseURL stands in for https://dl.k8s.io/release.
	ReleaseURL string
	// Registry, as HOST[/PREFIX], stands in for registry.k8s.io. Images keep
	// their official names on the node.
	Registry string
	// DebianMirror stands in for Debian's archive.
	DebianMirror string
	// Progress, if set, is told of each slow step as it starts.
	Progress func(line string)
}

// settings are BuildOptions once checked and defaulted.
type settings struct {
	version      wanted
	from         string
	releaseURL   *url.URL
	registry     string
	debianMirror *url.URL // nil leaves the choice to mmdebstrap
}

func (o BuildOptions) parse() (settings, []Problem) {
	s := settings{from: o.From, registry: strings.TrimSuffix(cmp.Or(o.Registry, officialRegistry), "/")}
	var problems []Problem
	s.version, problems = parseWanted(o.Version)
	add := func(what, cure string) { problems = append(problems, Problem{What: what, Cure: cure}) }

	if o.Version == "" && o.From == "" {
		add("no Kubernetes version was given", "add one, such as --version 1.34")
	}
	if o.From != "" && (o.ReleaseURL != "" || o.Registry != "") {
		add("--release-url and --registry have no effect with --from", "give either the folder or the servers")
	}
	// These messages do not repeat the value, which may hold a password.
	if s.releaseURL = parseServer(cmp.Or(o.ReleaseURL, officialReleaseURL)); s.releaseURL == nil {
		add("--release-url is not a plain HTTP or HTTPS address", "give one such as "+officialReleaseURL)
	}
	if s.debianMirror = parseServer(o.DebianMirror); s.debianMirror == nil && o.DebianMirror != "" {
		add("--debian-mirror is not a plain HTTP or HTTPS address", "give one such as https://mirror.example.org/debian")
	}
	if _, err := name.NewRepository(s.registry+"/pause", name.StrictValidation); err != nil || strings.Contains(s.registry, "//") {
		add("--registry is not HOST[:PORT][/PREFIX]", "give one such as mirror.example.org/k8s, without https://")
	}
	return s, problems
}

// parseServer returns nil for anything but the address of a directory. The
// result prints with spaces and line breaks escaped, so apt takes it as one word.
func parseServer(text string) *url.URL {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || strings.ContainsAny(text, "?#") {
		return nil
	}
	return u
}
