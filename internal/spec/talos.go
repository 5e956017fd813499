package spec

import (
	"fmt"
	"net/netip"
	"net/url"
	"path"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

const (
	// PlainSchematic is the Image Factory's ID of Talos without extensions.
	PlainSchematic = "376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba"
	// TalosFolder holds the files that Slipway writes on a Talos machine.
	TalosFolder = "/var/etc/slipway"

	// The minors of Talos that read the configuration that is rendered. 1.9 is the first
	// that can be kept from falling back on a registry behind its mirror.
	oldestTalos, newestTalos = 9, 13
)

// IsTalos reports whether a cluster's machines run Talos.
func IsTalos(cluster *v1.ManagedClusterSpec) bool { return cluster.Bootstrap == v1.BootstrapTalos }

// validateTalosImage takes a defaulted image.
func validateTalosImage(r finding.Report, image v1.NodeImageSpec) {
	if image.Version != "" {
		r.Field("version").Error("a Talos image holds no kubelet, and serves every Kubernetes that its Talos supports", "leave it out, and give Talos's own as talos.version")
	}
	at := r.Field("talos.version")
	switch version, ok := ParseVersion(image.Talos.Version); {
	case !ok || !version.Exact:
		at.Error("the image needs its exact version of Talos", `give one such as "1.12.6"`)
	case version.Minor < oldestTalos || version.Minor > newestTalos:
		at.Error("Slipway cannot configure Talos "+version.String(), fmt.Sprintf("use 1.%d to 1.%d", oldestTalos, newestTalos))
	}
	if !checksum.MatchString(image.Talos.Schematic) {
		r.Field("talos.schematic").Error(finding.Quote(image.Talos.Schematic)+" is not a schematic's ID", "give the 64 hexadecimal digits that the Image Factory shows")
	}
	if image.Source != (v1.ImageSource{}) {
		r.Field("source").Error("an import reads the kubelet inside, and a Talos image has none", "upload the Image Factory's file with the site's own tools, and leave this out")
	}
}

func validateSideroLink(r finding.Report, link *v1.SideroLink) {
	if link == nil {
		return
	}
	// The URL is not repeated, since it may hold a token.
	switch parsed, err := url.Parse(link.URL); {
	case err != nil || len(link.URL) > maxRefLength || parsed.Scheme != "https" && parsed.Scheme != "grpc" || parsed.Hostname() == "" || strings.Trim(parsed.Path, "/") != "":
		r.Field("url").Error("this is not the URL of a SideroLink server", "write https://HOST:PORT, or grpc://HOST:PORT for one without TLS")
	case parsed.User != nil || parsed.RawQuery != "" || parsed.Fragment != "":
		r.Field("url").Error("whoever can read the cluster could read a join token in this URL", "leave sideroLink out, and put siderolink.api among the kernel arguments of the image's schematic")
	}
	validateHostPort(r.Field("events"), link.Events)
	validateHostPort(r.Field("kernelLog"), link.KernelLog)
}

func validateHostPort(r finding.Report, text string) {
	address, err := netip.ParseAddrPort(text)
	isAddressAndPort := err == nil && address.Port() > 0 && address.Addr().Zone() == ""
	if text != "" && !isAddressAndPort && (!strings.Contains(text, ":") || !isHostAndPort(text)) {
		r.Error(finding.Quote(text)+" is not a host and a port", `write one such as "[fd00::1]:8090"`)
	}
}

// validateTalosFiles refuses paths at which Talos would fail its boot.
func validateTalosFiles(r finding.Report, files []v1.File) {
	for i, file := range files {
		switch at := r.Index(i).Field("path"); {
		case !strings.HasPrefix(file.Path, "/var/"):
			at.Error("Talos makes files only below /var", "move it there, as in /var/etc/"+path.Base(file.Path))
		case within(file.Path, TalosFolder):
			at.Error("Slipway writes its own files in "+TalosFolder, "choose another folder")
		}
	}
}
