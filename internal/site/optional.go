package site

import (
	"context"
	"errors"
	"fmt"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// ImageBuilder is a Provider that can build node images.
type ImageBuilder interface {
	// BuildImage builds an image, or finds it already built. Bad input and
	// missing tools go to the report, before anything is made. The result's
	// Site is left for the caller to fill in.
	BuildImage(ctx context.Context, r finding.Report, site *v1.SiteSpec, request ImageRequest) (v1.NodeImageSpec, error)
}

// ImageRequest says which image to build, and from what.
type ImageRequest struct {
	// Version is a Kubernetes minor or patch. It may be empty when From is set.
	Version string
	// From is a folder of binaries to use in place of the official release.
	From string
	// ReleaseURL, Registry and DebianMirror replace the official sources.
	ReleaseURL, Registry, DebianMirror string
	// Progress is told of each step.
	Progress func(line string)
}

// Starter is a Provider that can propose the documents for "slipway init".
type Starter interface {
	// Start returns a Site, and the image for a first cluster. An empty version
	// leaves the choice to the provider.
	Start(version string) (v1.SiteSpec, v1.NodeImageSpec, error)
}

// ChangeValidator is a Provider that cannot follow every edit of a running cluster.
type ChangeValidator interface {
	// ValidateChange is given valid revisions. The report is about the cluster's spec.
	ValidateChange(r finding.Report, running, next *v1.ClusterRevisionSpec)
}

// ImageValidator is a Provider that has rules of its own for a NodeImage, and for its source.
type ImageValidator interface {
	// ValidateImage is given a defaulted image that follows the common rules. The report is about its spec.
	ValidateImage(r finding.Report, image v1.NodeImageSpec)
}

// Configurer is a Provider whose upstream manager is told of the site when it is installed, and so serves only one.
type Configurer interface {
	// Variables returns, by component, those that its pin in the Stack must have.
	Variables(site *v1.SiteSpec) map[string]map[string]string
}

// HostCounter is a Connection to a site whose machines each take a whole host, as it is.
type HostCounter interface {
	// CountHosts asks whether enough are free, beside those of the clusters that it was asked
	// about before, and returns the groups that have none to spare. The report is about the whole ManagedCluster.
	CountHosts(ctx context.Context, r finding.Report, cluster Cluster) (withoutSurge []string)
}

// Sweeper is a Connection to a site at which a cluster makes things that its provider does not know of.
type Sweeper interface {
	// Sweep starts the deletion of those that are the cluster's own, and would keep
	// its network from going.
	Sweep(ctx context.Context, revision *v1.ClusterRevisionSpec) error
}

// Census is a Connection that can list a cluster's machines, whatever the manager's records say.
type Census interface {
	// ListMachines returns their names. It fails with ErrUnseen where this manager never can.
	ListMachines(ctx context.Context, cluster string, revision *v1.ClusterRevisionSpec) ([]string, error)
}

// ErrUnseen is for a site that is out of a manager's sight by design.
var ErrUnseen = errors.New("this manager cannot see the site's machines")

// Authenticator is a Provider whose sites are reached with credentials. Only commands
// use it: they call the cloud from where they run, as the person who runs them.
type Authenticator interface {
	// LogIn makes the data of a Site's Secret from what the cloud handed out, and
	// proves it. It fails with a Problem that names the stage. Missing privileges go to the report.
	LogIn(ctx context.Context, r finding.Report, request LoginRequest) (Credentials, error)
}

// Cloud is an Authenticator that commands can also look around in.
type Cloud interface {
	Authenticator
	// Images lists what machines could boot.
	Images(ctx context.Context, login Login) ([]FoundImage, error)
	// Survey proposes a Site, less its credentials' name, for some addresses that are free. Its doubts go to the report.
	Survey(ctx context.Context, r finding.Report, login Login, addresses string) (v1.SiteSpec, []FoundImage, error)
}

// LoginRequest is what a person has for logging in.
type LoginRequest struct {
	// Site is defaulted, or nil if there is none yet.
	Site *v1.SiteSpec
	// Workloads says that the credentials are for the cloud controller and the storage driver, which need other privileges.
	Workloads bool
	// Images are the refs of its NodeImages.
	Images []string
	URL    string
	// Given is the cloud's own output, unedited. Without any, the environment is read, and then the person asked.
	Given  []byte
	Getenv func(string) string
	// Ask reads an answer without showing it. It is nil when nobody is there.
	Ask func(question string) (string, error)
	// Authority is a certificate authority to trust, in PEM form.
	Authority []byte
	// Thumbprint is the fingerprint of a certificate to trust, at a cloud that is trusted by one.
	Thumbprint string
	// Confirm gets a yes for something, or fails. It is nil when nobody is there.
	Confirm func(what string) error
	// Stored is the Secret that this login replaces, if any.
	Stored Credentials
}

// FoundImage is an image at a site, and what its marks say that it holds.
type FoundImage struct {
	Ref string `json:"ref"`
	// Aliases are other refs that mean the same image.
	Aliases []string `json:"-"`
	// Location is where it is, in the site's own words.
	Location string `json:"location,omitempty"`
	// Version is empty if the marks give none, or several.
	Version string `json:"version,omitempty"`
	// Evidence is what the version was taken from.
	Evidence string `json:"evidence"`
	OS       string `json:"os,omitempty"`
}

// Is reports whether a ref means the image.
func (i FoundImage) Is(ref string) bool { return ref == i.Ref || slices.Contains(i.Aliases, ref) }

// Describe says what an image's marks make of it.
func Describe(ref, location string, marks ...Mark) FoundImage {
	image := FoundImage{Ref: ref, Location: location, OS: SystemOf(marks...), Evidence: "none"}
	if IsStaging(ref) {
		return FoundImage{Ref: ref, Location: location, Evidence: "an unfinished import"}
	}
	if image.OS == v1.BootstrapTalos {
		image.Evidence = "Talos holds no kubelet"
		return image
	}
	switch claims := Claims(marks...); len(claims) {
	case 0:
	case 1:
		image.Version, image.Evidence = claims[0].Version, claims[0].Kind
	default:
		image.Evidence = fmt.Sprintf("%s contradicts %s", claims[0], claims[1])
	}
	return image
}
