// Package component holds an upstream release in the form in which it can be
// run, and the interface of what runs it.
package component

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/egress"
)

// Runner runs the managers of upstream releases.
type Runner interface {
	// Prepare fetches a release and makes it ready to run, and changes nothing that runs.
	Prepare(ctx context.Context, request Request) (*Release, error)
	// Has reports whether all that was prepared for a component is still there.
	Has(installed v1.Installed) bool
	// Load returns a release that was prepared.
	Load(id string) (*Release, error)
	// Endpoint is where the API server reaches a part's webhooks, once it runs.
	Endpoint(part Part) (Endpoint, error)
	// Run has exactly these components run from now on, and returns at once.
	// It may restart its caller, if the built-in Cluster API comes or goes.
	Run(set []v1.Installed) error
	// Observe says how far the last Run has come.
	Observe() (Observation, error)
	// Keep frees all that was prepared but these components.
	Keep(set []v1.Installed) error
	// Host describes where the managers run. It asks nobody.
	Host() Host

	Attendants
}

// Host is where a Runner's managers run.
type Host struct {
	// Pods is set in a cluster.
	Pods bool
	// Adopted lists what someone else has installed there.
	Adopted []v1.Installed
}

// Request names a release, and where to get it.
type Request struct {
	Name string            `json:"name"`
	Pin  v1.StackComponent `json:"pin"`
	// KindsOnly leaves out the managers, and all but the CRDs.
	KindsOnly bool `json:"kindsOnly,omitempty"`
	// Pods keeps the Deployments, and leaves their images for a kubelet to pull.
	Pods bool `json:"pods,omitempty"`
	// Mirror, if it names one, is asked first.
	Mirror egress.Settings `json:"mirror,omitzero"`
	// Image, if set, is all of the release.
	Image *Image `json:"image,omitempty"`
}

// Release is one version of a component, fetched.
type Release struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Version string `json:"version"`
	// Parts has one entry, or three for Cluster API.
	Parts []Part `json:"parts"`
}

// Part is what clusterctl calls a provider.
type Part struct {
	// Contract is that of its metadata.yaml, if it has one.
	Contract string `json:"contract,omitempty"`
	// Objects are those of its manifest that belong in an API server without pods.
	Objects []*unstructured.Unstructured `json:"objects"`
	// Manager is for a host without pods, and Pods for one with them. Where only the kinds are installed, both are nil.
	Manager *Manager `json:"manager,omitempty"`
	Pods    *Pods    `json:"pods,omitempty"`
}

// Manager is what a release's Deployment would run.
type Manager struct {
	// Name is clusterctl's label, such as infrastructure-proxmox.
	Name           string `json:"name"`
	Namespace      string `json:"namespace"`
	ServiceAccount string `json:"serviceAccount"`
	// Image has a digest once it is pulled.
	Image string `json:"image"`
	// Command is the executable, if the manifest names it, and Args the rest.
	Command []string `json:"command"`
	Args    []string `json:"args,omitempty"`
	Env     []string `json:"env,omitempty"`
	// Files holds what its volumes would, by path.
	Files map[string][]byte `json:"files,omitempty"`

	// ClusterKubeconfig is for the cluster that an attendant serves.
	ClusterKubeconfig []byte `json:"clusterKubeconfig,omitempty"`

	// WebhookPort is 0 without webhooks, and HealthPort without probes.
	WebhookPort uint16 `json:"webhookPort,omitempty"`
	HealthPort  uint16 `json:"healthPort,omitempty"`
	ReadyPath   string `json:"readyPath,omitempty"`
	AlivePath   string `json:"alivePath,omitempty"`
	// CertificateFlag is set where a flag names the folder of the webhook's certificate.
	CertificateFlag bool `json:"certificateFlag,omitempty"`
}

// Endpoint is a webhook server.
type Endpoint struct {
	// URL has no path. Without one, the server is behind the Service that its manifest names.
	URL string
	// Authority is the PEM certificate that signed the server's.
	Authority []byte
}

// Observation is the state of the managers.
type Observation struct {
	// Current is true once the managers that were last asked for, and no others, have been started.
	Current  bool
	Managers []Process
}

// Process is the state of one manager.
type Process struct {
	Component, Manager string
	// Uptime is 0 unless it serves.
	Uptime time.Duration
	// Deaths counts its exits, and Cause is that of the last.
	Deaths int
	Cause  string
	Log    string
}

// Unsteady lists the managers of some components that have served for no longer than a time.
func (o Observation) Unsteady(set []v1.Installed, uptime time.Duration) []Process {
	return slices.DeleteFunc(slices.Clone(o.Managers), func(p Process) bool {
		return p.Uptime > uptime || !slices.ContainsFunc(set, func(c v1.Installed) bool { return c.Name == p.Component })
	})
}

// Managers lists a release's managers.
func (r *Release) Managers() (managers []*Manager) {
	for _, part := range r.Parts {
		if part.Manager != nil {
			managers = append(managers, part.Manager)
		}
	}
	return managers
}

// Images lists what a release runs.
func (r *Release) Images() (images []string) {
	for _, part := range r.Parts {
		if part.Manager != nil {
			images = append(images, part.Manager.Image)
		} else if part.Pods != nil {
			for _, container := range part.Pods.Containers() {
				images = append(images, container.Image)
			}
		}
	}
	return images
}

// CRDs lists a release's CustomResourceDefinitions.
func (r *Release) CRDs() (crds []*unstructured.Unstructured) {
	for _, part := range r.Parts {
		for _, object := range part.Objects {
			if object.GroupVersionKind() == CRDKind {
				crds = append(crds, object)
			}
		}
	}
	return crds
}
