package nodeimage

import "errors"

// FirstRef is the ref of the first image of a version that a store builds. It
// can be written into a file before the image exists, and is the same on every host.
func FirstRef(version string) string {
	return "debian-" + debianRelease + "-kube-v" + version
}

// refFor gives a different image of a version that is already built a ref of its own.
func (s *Store) refFor(image record) (string, error) {
	ref := FirstRef(image.Version)
	switch first, err := s.record(ref); {
	case errors.Is(err, ErrNotFound):
	case err != nil:
		return "", err
	case first.Content != image.Content:
		ref += "-" + image.Content
	}
	return ref, nil
}
