package component

import (
	"context"

	"k8s.io/apimachinery/pkg/types"

	"github.com/slipway-k8s/slipway/internal/egress"
)

// Attendants runs programs that each serve one cluster from beside the manager. A cluster has at most one.
type Attendants interface {
	// Attend fetches an attendant's image if it has to, and has it run from now on in place of any
	// other of its cluster. If it runs already, that costs little. It reports how the process is.
	Attend(ctx context.Context, attendant Attendant) (Process, error)
	// Dismiss stops a cluster's attendant, if it has one.
	Dismiss(cluster types.NamespacedName) error
	// Attended lists the clusters that have one.
	Attended() ([]types.NamespacedName, error)
}

// Attendant is a program that has no manifest, only an image.
type Attendant struct {
	Cluster types.NamespacedName
	// Name is unique among all that a manager runs.
	Name               string
	Component, Version string
	Image              Image
	// Namespace and ServiceAccount are its identity at the manager.
	Namespace, ServiceAccount string
	// Kubeconfig is for its cluster.
	Kubeconfig []byte
	HealthPath string
	// Args returns its flags, given two paths and the address at which it should serve HealthPath.
	Args func(managerKubeconfig, clusterKubeconfig, address string) []string `json:"-"`
}

// Image is an image, the program in it, and the way to it.
type Image struct {
	// Ref is upstream's name for it.
	Ref     string          `json:"ref"`
	Program string          `json:"program"`
	Egress  egress.Settings `json:"egress"`
}
