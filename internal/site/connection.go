package site

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"sync"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// Connection asks a real site. It only reads, may remember the answers, and is
// safe for concurrent use. The specs that it is given are valid and defaulted.
type Connection interface {
	// Reach says why the site cannot be asked at all. The checks need it to have passed.
	Reach(ctx context.Context) error

	// CheckSite asks whether the site can run machines.
	CheckSite(ctx context.Context, r finding.Report, site *v1.SiteSpec)
	// CheckImage asks whether the site has the image as it is declared.
	CheckImage(ctx context.Context, r finding.Report, site *v1.SiteSpec, image v1.NodeImageSpec)
	// CheckCluster asks whether the site can hold a cluster at its peak, beside
	// those that the connection was asked about before, and returns where its
	// images are. The report is about the whole ManagedCluster.
	CheckCluster(ctx context.Context, r finding.Report, cluster Cluster) []v1.ImageLocation

	// BootLog returns what is known of a machine's way to becoming a node, with
	// secrets removed. It returns nothing where the site cannot get at that.
	BootLog(ctx context.Context, revision *v1.ClusterRevisionSpec, machine string) []string
	// Leftovers lists by ID what the site still has of a cluster whose machines should be gone.
	Leftovers(ctx context.Context, cluster string, revision *v1.ClusterRevisionSpec) []string
}

// Cluster is a change to a cluster, as its site is asked about it.
type Cluster struct {
	Namespace, Name string
	Revision        *v1.ClusterRevisionSpec
	// Running is nil for a new cluster.
	Running  *v1.ClusterRevisionSpec
	Machines []explain.Machine
	// Images lists, by group, those that it boots on the way to the revision, and last its own.
	Images map[string][]v1.NodeImageSpec
	// Refresh lets an image be found in another place than the recorded one.
	Refresh bool
}

// Problem is an error that comes with its cure.
type Problem struct{ What, Cure string }

func (p Problem) Error() string { return p.What + "; " + p.Cure }

// ProblemOf gives any error a cure.
func ProblemOf(err error) Problem {
	if problem, ok := errors.AsType[Problem](err); ok {
		return problem
	}
	return Problem{err.Error(), "try again"}
}

// NotChecked returns the problem and cure of a finding about a check that could not run.
func NotChecked(what string, err error) (problem, cure string) {
	why := ProblemOf(err)
	return what + " is not checked: " + why.What, why.Cure
}

var sourceAddress = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\S+:\d+->`) })

// Said quotes and bounds what a server said.
func Said(message string) string {
	const maxLength = 200
	message = strings.TrimSpace(message)
	return `"` + finding.Printable(strings.ToValidUTF8(message[:min(len(message), maxLength)], "")) + `"`
}

// Steady words a network's error without the caller's port. With it, each try
// would write a new status, and that would set off the next.
func Steady(err error) string { return sourceAddress().ReplaceAllString(err.Error(), "") }
