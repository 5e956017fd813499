package spec

import (
	"net/url"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

const (
	maxSourceURLLength = 2048
	// maxImportedRefLength is what every cloud takes for a name.
	maxImportedRefLength = 63
)

// Systems lists the operating systems that a NodeImage may hold.
func Systems() []string { return []string{"debian", "ubuntu", "rocky", "flatcar"} }

// ValidateSourceURL checks where an image is downloaded from. It never repeats the URL, which may be signed.
func ValidateSourceURL(r finding.Report, text string) {
	switch parsed, err := url.Parse(text); {
	case !validateLength(r, "the URL", len(text), maxSourceURLLength, "it"):
	case err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "":
		r.Error("this is not an http or https URL", "give the address of the image's file")
	case parsed.User != nil:
		r.Error("a user and password here could be read by others", `leave them out, or download the file and give it to "slipway image import"`)
	}
}

// ValidateSourceChecksum checks a SHA-256.
func ValidateSourceChecksum(r finding.Report, sum string) {
	if len(sum) != 64 || strings.Trim(sum, "0123456789abcdef") != "" {
		r.Error("the file's SHA-256 is required, as 64 hexadecimal digits in lower case", `give the one that its maker published, or what "sha256sum" prints`)
	}
}

// ValidateImportedRef checks the name that an import gives.
func ValidateImportedRef(r finding.Report, ref string) {
	if len(ref) > maxImportedRefLength || len(validation.IsDNS1123Subdomain(ref)) > 0 {
		r.Error(finding.Quote(ref)+" cannot be the name of an imported image", "use at most 63 lower-case letters, digits, dots and hyphens")
	}
}

// ShowURL leaves out the query, which may be a signature.
func ShowURL(text string) string {
	shown, _, _ := strings.Cut(text, "?")
	return finding.Printable(shown)
}

func validateImageSource(r finding.Report, image v1.NodeImageSpec) {
	if image.Source == (v1.ImageSource{}) {
		return
	}
	ValidateSourceURL(r.Field("source.url"), image.Source.URL)
	ValidateSourceChecksum(r.Field("source.sha256"), image.Source.SHA256)
	if image.Ref != "" {
		ValidateImportedRef(r.Field("ref"), image.Ref)
	}
}
