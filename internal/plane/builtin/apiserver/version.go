package apiserver

import (
	_ "unsafe" // for go:linkname

	"k8s.io/component-base/version"

	"github.com/slipway-k8s/slipway/internal/buildinfo"
)

// Kubernetes learns its version from linker flags, which "go install" cannot
// pass. Without one it calls itself v0.0.0, and clients refuse it.
//
//go:linkname gitVersion k8s.io/component-base/version.gitVersion
var gitVersion string

func setVersion() error {
	gitVersion = buildinfo.Read().Kubernetes
	return version.SetDynamicVersion(gitVersion)
}
