package operate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/plan"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// answerTimeout is longer than the manager allows its checks.
const answerTimeout = 90 * time.Second

// Answer is what the manager says that applying some documents would do. It is the output of "plan -o".
type Answer struct {
	Findings  finding.List    `json:"findings"`
	Changes   []MachineChange `json:"changes"`
	Clusters  []ClusterPlan   `json:"clusters"`
	Edits     []v1.ObjectRef  `json:"edits"`
	Stack     *v1.StackPlan   `json:"stack,omitempty"`
	Simulated bool            `json:"simulated,omitempty"`
}

// MachineChange is a change to one group of a cluster.
type MachineChange struct {
	Namespace string `json:"namespace"`
	v1.MachineChange
}

// ClusterPlan sums up the change to one cluster.
type ClusterPlan struct {
	Namespace string `json:"namespace"`
	v1.PlanSummary
}

// NewAnswer has lists that JSON shows as [] and not null.
func NewAnswer(findings finding.List) Answer {
	return Answer{Findings: append(finding.List{}, findings...), Changes: []MachineChange{}, Clusters: []ClusterPlan{}, Edits: []v1.ObjectRef{}}
}

// ChangesAnything reports whether applying the documents would do anything.
func (a Answer) ChangesAnything() bool {
	return len(a.Edits)+len(a.Clusters) > 0 || a.Stack != nil && len(a.Stack.Changes)+len(a.Stack.Offers) > 0
}

// ChangesOf returns one cluster's changes.
func (a Answer) ChangesOf(cluster ClusterPlan) (changes []v1.MachineChange) {
	for _, change := range a.Changes {
		if change.Namespace == cluster.Namespace && change.Cluster == cluster.Cluster {
			changes = append(changes, change.MachineChange)
		}
	}
	return changes
}

// Disruption says what needs a yes, as in "replace 3 machines", or is empty.
func (a Answer) Disruption() string {
	var disruptions []v1.MachineChange
	for _, change := range a.Changes {
		disruptions = append(disruptions, v1.MachineChange{Replace: change.Replace, Remove: change.Remove})
	}
	var addons []v1.AddonChange
	for _, cluster := range a.Clusters {
		addons = append(addons, cluster.Addons...)
	}
	what := plan.Total(disruptions, addons...)
	if a.Stack != nil && a.Stack.Pauses > 0 {
		what = strings.TrimSuffix("pause clusters while their controllers are replaced, and "+what, ", and ")
	}
	return what
}

// HeldID is the ID of the first cluster's plan, if that needs approval.
func (a Answer) HeldID() string {
	if len(a.Clusters) == 0 || !a.Clusters[0].NeedsApproval {
		return ""
	}
	return a.Clusters[0].ID
}

// Add takes in the plan of one namespace.
func (a *Answer) Add(namespace string, status *v1.ClusterPlanStatus) {
	// Each plan carries the Stack, the Sites and the NodeImages, and so repeats what is said of them.
	a.Findings, a.Edits = appendNew(a.Findings, status.Findings), appendNew(a.Edits, status.Edits)
	for _, change := range status.Changes {
		a.Changes = append(a.Changes, MachineChange{namespace, change})
	}
	for _, cluster := range status.Clusters {
		a.Clusters = append(a.Clusters, ClusterPlan{namespace, cluster})
	}
	a.Stack, a.Simulated = status.Stack, status.Simulated
}

func appendNew[S ~[]E, E comparable](list S, more []E) S {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Ask puts the documents to the manager, in one ClusterPlan for each namespace.
func (m *Manager) Ask(ctx context.Context, set *spec.Set) (Answer, error) {
	tenants := map[string]*spec.Set{}
	for _, object := range (&spec.Set{Templates: set.Templates, Clusters: set.Clusters}).Objects() {
		if tenants[object.GetNamespace()] == nil {
			tenants[object.GetNamespace()] = &spec.Set{}
		}
		tenants[object.GetNamespace()].Add(object)
	}
	if len(tenants) == 0 {
		tenants[m.Namespace] = &spec.Set{}
	}

	result := NewAnswer(nil)
	for _, namespace := range slices.Sorted(maps.Keys(tenants)) {
		own := tenants[namespace]
		status, err := m.Plan(ctx, namespace, &spec.Set{Stacks: set.Stacks, Sites: set.Sites, Images: set.Images, Templates: own.Templates, Clusters: own.Clusters}, nil)
		if IsMissingNamespace(err) && len(own.Objects()) > 0 {
			result.Findings.About(spec.Ref(own.Objects()[0])).Field("metadata.namespace").Error(
				"the manager has no namespace "+finding.Quote(namespace), "create it there first, with \"kubectl create namespace\" and the manager's kubeconfig")
			continue
		} else if err != nil {
			return result, err
		}
		result.Add(namespace, status)
	}
	return result, nil
}

// IsMissingNamespace reports whether a write failed for want of its namespace.
func IsMissingNamespace(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && apierrors.IsNotFound(err) && status.ErrStatus.Details != nil && status.ErrStatus.Details.Kind == "namespaces"
}

// Plan sends one ClusterPlan and waits for its answer. Components asks for offers of a Stack that has them.
func (m *Manager) Plan(ctx context.Context, namespace string, set *spec.Set, components map[string]string) (*v1.ClusterPlanStatus, error) {
	plan := &v1.ClusterPlan{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "apply-"}}
	plan.Spec = v1.ClusterPlanSpec{Documents: []runtime.RawExtension{}, Components: components}
	for _, object := range set.Objects() {
		document, err := json.Marshal(object)
		if err != nil {
			return nil, err
		}
		plan.Spec.Documents = append(plan.Spec.Documents, runtime.RawExtension{Raw: document})
	}
	switch err := m.Create(ctx, plan); {
	case apierrors.IsNotFound(err) && !IsMissingNamespace(err):
		return nil, fmt.Errorf("%s is not a Slipway manager, or is still starting; see \"slipway status\"", m.Config.Host)
	case err != nil:
		return nil, fmt.Errorf("asking the manager for a plan: %w", err)
	}
	// The manager deletes one that is left behind.
	defer func() { _ = m.Delete(context.WithoutCancel(ctx), plan.DeepCopy()) }()

	err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, answerTimeout, false, func(ctx context.Context) (bool, error) {
		err := m.Get(ctx, client.ObjectKeyFromObject(plan), plan)
		return plan.Status.ObservedGeneration == plan.Generation, err
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("the manager gave no answer in %s, and nothing was changed; see \"slipway status\"", answerTimeout)
	}
	return &plan.Status, err
}
