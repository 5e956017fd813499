package wire

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// VersionHeader carries a request's microversion, and its reply's.
const VersionHeader = "OpenStack-API-Version"

// Version is the minor of a microversion.
type Version int

// Those that change what is served.
const (
	Oldest      Version = 1
	Resizing    Version = 7
	Upgrading   Version = 8
	NodeGroups  Version = 9
	ZeroWorkers Version = 10
	Credentials Version = 12
	ClusterIDs  Version = 13
	Newest      Version = 14
)

var (
	serviceNames   = []string{"container-infra", "container-infrastructure", "container-infrastructure-management"}
	versionPattern = regexp.MustCompile(`^(\d{1,4})\.(\d{1,4})$`)
)

func (v Version) String() string { return "1." + strconv.Itoa(int(v)) }

// UnsupportedVersionError has a reply of its own shape.
type UnsupportedVersionError struct{ asked string }

func (e UnsupportedVersionError) Error() string {
	return fmt.Sprintf("Version %s was requested, and this service has %s to %s.", e.asked, Oldest, Newest)
}

// Body returns that reply.
func (e UnsupportedVersionError) Body() any {
	type entry struct {
		Code        string `json:"code"`
		Title       string `json:"title"`
		Description string `json:"description"`
		Min         string `json:"min_version"`
		Max         string `json:"max_version"`
		Links       []Link `json:"links"`
	}
	return map[string][]entry{"errors": {{"magnum.microversion-unsupported", "Requested microversion is unsupported", e.Error(), Oldest.String(), Newest.String(), []Link{}}}}
}

// Negotiate reads a request's microversion, and gives the reply its headers.
func Negotiate(request, reply http.Header) (Version, error) {
	words := strings.Fields(strings.ToLower(cmp.Or(request.Get(VersionHeader), serviceNames[0]+" "+Oldest.String())))
	if len(words) != 2 || !slices.Contains(serviceNames, words[0]) {
		return 0, Errorf(http.StatusNotAcceptable, "Invalid service type for the %s header; write: %s latest", VersionHeader, serviceNames[0])
	}
	if words[1] == "latest" {
		words[1] = Newest.String()
	}
	parts := versionPattern.FindStringSubmatch(words[1])
	if parts == nil {
		return 0, Errorf(http.StatusNotAcceptable, "Invalid value for the %s header; write one such as %s", VersionHeader, Newest)
	}
	reply.Set("Vary", VersionHeader)
	reply.Set(VersionHeader, words[0]+" "+words[1])
	reply.Set("OpenStack-API-Minimum-Version", words[0]+" "+Oldest.String())
	reply.Set("OpenStack-API-Maximum-Version", words[0]+" "+Newest.String())
	minor, _ := strconv.Atoi(parts[2])
	if version := Version(minor); parts[1] == "1" && version >= Oldest && version <= Newest {
		return version, nil
	}
	return 0, UnsupportedVersionError{words[1]}
}
