package console

import (
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/buildinfo"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/stack"
	"github.com/slipway-k8s/slipway/internal/versions"
)

type versionsPage struct {
	// Stack is nil for a user who may not read it.
	Stack  *shownStack
	Minors []minorInUse
}

type shownStack struct {
	// State is empty for a manager that has no Stack.
	State    badge
	Message  string
	Pins     []v1.Pin
	Findings finding.List
	// Path leads to the newest releases that fit together. If there are Obstacles
	// to what the projects declare, it keeps only to the contract, unless it IsBlocked too.
	Path      []versions.Step
	Obstacles []string
	IsBlocked bool
}

type minorInUse struct {
	Minor     string
	Clusters  int
	EndOfLife deadline
}

func (c *Console) versions(w http.ResponseWriter, r *http.Request) error {
	clusters, _, err := c.clusters(r.Context())
	if err != nil {
		return err
	}
	var stored v1.Stack
	allowed, err := unlessForbidden(client.IgnoreNotFound(c.Manager.Get(r.Context(), client.ObjectKey{Name: v1.StackName}, &stored)))
	if err != nil {
		return err
	}
	content := versionsPage{Minors: minorsOf(clusters, c.Catalogue, time.Now())}
	if allowed {
		content.Stack = showStack(&stored, c.Catalogue, time.Now())
	}
	c.render(w, http.StatusOK, page{Template: "versions", Section: "versions", Title: "Versions", Content: content})
	return nil
}

// showStack is "slipway versions check" and "slipway versions path", for the pins in force.
func showStack(stored *v1.Stack, catalogue *versions.Catalogue, now time.Time) *shownStack {
	pins := stack.State{BuiltIn: buildinfo.Read().ClusterAPI}.PinsOf(operate.InForce(stored).Spec)
	shown := &shownStack{Pins: catalogue.Explain(pins)}
	if stored.UID != "" {
		shown.State, shown.Message = checkBadge(stored.Generation, stored.Status.Status)
	}
	catalogue.Check(func(string) finding.Report { return shown.Findings.About(v1.ObjectRef{}) }, pins, now.UTC().Format(time.DateOnly))

	newest := versions.Request{}
	for name := range pins {
		newest[name] = ""
	}
	for _, policy := range []versions.Policy{versions.PolicyDeclared, versions.PolicyContract} {
		path, err := catalogue.Path(pins, newest, policy)
		if shown.Path = path; err == nil {
			return shown
		}
		shown.Obstacles = obstaclesOf(err)
	}
	shown.IsBlocked = true
	return shown
}

func obstaclesOf(err error) []string {
	if clash, ok := errors.AsType[*versions.Clash](err); ok {
		return clash.Rules
	}
	if blocked, ok := errors.AsType[*versions.Blocked](err); ok {
		return blocked.Reasons
	}
	return []string{err.Error()}
}

func minorsOf(clusters []*v1.ManagedCluster, catalogue *versions.Catalogue, now time.Time) (minors []minorInUse) {
	counts := map[string]int{}
	for _, cluster := range clusters {
		if cluster.Status.Version != "" {
			counts[versions.Minor(cluster.Status.Version)]++
		}
	}
	for _, minor := range slices.SortedFunc(maps.Keys(counts), versions.Compare) {
		minors = append(minors, minorInUse{minor, counts[minor], deadlineOf(catalogue.KubernetesEndOfLife(minor), endOfLifeNotice, now)})
	}
	return minors
}
