package nodeimage

import (
	"context"
	"errors"
)

// BuildOptions says which Kubernetes goes into an image and where it comes from.
type BuildOptions struct {
	// Version is an exact patch ("1.34.3") or a minor ("1.34"). It may be empty with From.
	Version string
	// From is a folder of binaries to use instead of the official release.
	From string
	// ReleaseURL, Registry and DebianMirror replace the official servers.
	ReleaseURL, Registry, DebianMirror string
	// Progress, if set, is told of each slow step before it starts.
	Progress func(line string)
}

// Build makes an image, or returns the one that these options made before.
func (s *Store) Build(context.Context, BuildOptions) (Image, error) {
	return Image{}, errors.ErrUnsupported
}
