// Package installer has Helm run in a process of its own for each job. A chart
// is a tenant's program: there it has no credential but its own cluster's, and
// can neither hang the manager nor use up its memory.
package installer

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/addon"
)

// Installer does jobs. Its errors are Failures, unless it could not run at all.
type Installer interface {
	Do(ctx context.Context, job Job) (Result, error)
}

// Action is what a job does.
type Action string

// The actions.
const (
	// Check fetches and renders, and needs no cluster.
	Check Action = "check"
	// Install also upgrades, and does nothing to a release that is as asked.
	Install   Action = "install"
	Uninstall Action = "uninstall"
)

// Job is all that the process is given.
type Job struct {
	Action Action
	Addon  v1.ClusterAddonSpec
	Secret Secret
	// Repair installs a release again although it is as asked.
	Repair bool

	// Kubernetes is the version that Check renders for.
	Kubernetes string
	Kubeconfig []byte

	Reach              Reach
	Username, Password string
	// Fetched is the chart or manifest, if an earlier job has fetched it.
	Fetched []byte
}

// Secret is what a release takes from Secrets.
type Secret struct {
	// Values are those of the add-on's ValuesFrom, in YAML.
	Values [][]byte
	// Objects stand in for a manifest.
	Objects string
	// Authority is the cloud's, and Credentials changes whenever those do.
	Authority   []byte
	Credentials string
}

// Reach says where a job may fetch from, and how it gets there.
type Reach struct {
	// Trusted says that the operator chose the source, and no tenant.
	Trusted bool
	// Allowed are the Site's allowedRepositories.
	Allowed []string

	HTTPProxy, HTTPSProxy, NoProxy string
}

// Digest covers all that reaches the cluster.
func (j Job) Digest() string {
	// These types always encode.
	data, _ := json.Marshal([]any{addon.Essence(j.Addon), j.Secret})
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// Result is what a job found or did.
type Result struct {
	// Changed is false if the release was as asked.
	Changed   bool
	Workloads []v1.ObjectRef
	// Doubts are what Check would not refuse.
	Doubts []Failure

	// Fetched and Failure pass only between the processes.
	Fetched []byte
	Failure *Failure
}

// Failure is why a job failed, free of secrets.
type Failure struct {
	Kind FailureKind
	// Field is the one in the add-on's block that is to blame, if one is.
	Field      string
	What, Cure string
}

func (f *Failure) Error() string { return f.What + "; " + f.Cure }

// FailureKind says whether waiting may help.
type FailureKind string

// The kinds. The zero value is a mistake.
const (
	// Unreachable is a source that did not answer.
	Unreachable FailureKind = "unreachable"
	// TooEarly is an object whose kind is not defined yet.
	TooEarly FailureKind = "too early"
)
