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
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Connection asks a real site. It only reads, may remember the answers, and is
// safe for concurrent use. The specs that it is given are valid and defaulted.
type Connection interface {
	// Reach says why the site cannot be asked at all. The checks need it to have passed.
	// Where only a Site's settings say whom to ask, it passes, and each check says so itself.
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
	// Rolled names the groups whose machines may all be replaced.
	Rolled []string
	// Refresh lets an image be found in another place than the recorded one.
	Refresh bool
}

// About narrows a report about the whole ManagedCluster to one group.
func (c Cluster) About(r finding.Report, group string) finding.Report {
	return r.Field(spec.GroupField(&c.Revision.Cluster, group))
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

// NotRead is the boot log of a machine whose site could not be asked.
func NotRead(err error) []string { return []string{"not read: " + err.Error()} }

// NotListed is the leftovers at a site that could not be asked.
func NotListed(what string, err error) []string {
	return []string{"any " + what + ": not checked, since " + ProblemOf(err).What}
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
