// Package buildinfo reads versions from the binary itself, so that they are
// right however it was built.
package buildinfo

import (
	"runtime"
	"runtime/debug"
)

// Versions are those of Slipway and of the parts compiled into it.
type Versions struct {
	Slipway    string `json:"slipway"`
	Kubernetes string `json:"kubernetes"`
	ClusterAPI string `json:"clusterAPI"`
	Etcd       string `json:"etcd"`
	Go         string `json:"go"`
	Platform   string `json:"platform"`
}

// Read returns the running binary's versions.
func Read() Versions {
	versions := Versions{Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return versions
	}
	versions.Slipway = info.Main.Version
	for _, module := range info.Deps {
		switch module.Path {
		case "k8s.io/kubernetes":
			versions.Kubernetes = module.Version
		case "sigs.k8s.io/cluster-api":
			versions.ClusterAPI = module.Version
		case "go.etcd.io/etcd/server/v3":
			versions.Etcd = module.Version
		}
	}
	return versions
}
