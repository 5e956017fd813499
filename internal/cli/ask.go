package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// answerTimeout is longer than the manager allows its checks.
const answerTimeout = 90 * time.Second

// answer is what the manager says that applying some documents would do. It is the output of "plan -o".
type answer struct {
	Findings  finding.List    `json:"findings"`
	Changes   []machineChange `json:"changes"`
	Clusters  []clusterPlan   `json:"clusters"`
	Edits     []v1.ObjectRef  `json:"edits"`
	Stack     *v1.StackPlan   `json:"stack,omitempty"`
	Simulated bool            `json:"simulated,omitempty"`
}

type machineChange struct {
	Namespace string `json:"namespace"`
	v1.MachineChange
}

type clusterPlan struct {
	Namespace string `json:"namespace"`
	v1.PlanSummary
}

// newAnswer has lists that JSON shows as [] and not null.
func newAnswer(findings finding.List) answer {
	return answer{Findings: orEmpty(findings), Changes: []machineChange{}, Clusters: []clusterPlan{}, Edits: []v1.ObjectRef{}}
}

func (a answer) changesAnything() bool {
	return len(a.Edits)+len(a.Clusters) > 0 || a.Stack != nil && len(a.Stack.Changes)+len(a.Stack.Offers) > 0
}

// changesOf returns one cluster's changes.
func (a answer) changesOf(cluster clusterPlan) (changes []v1.MachineChange) {
	for _, change := range a.Changes {
		if change.Namespace == cluster.Namespace && change.Cluster == cluster.Cluster {
			changes = append(changes, change.MachineChange)
		}
	}
	return changes
}

func (a *answer) add(namespace string, status *v1.ClusterPlanStatus) {
	// Each plan carries the Stack, the Sites and the NodeImages, and so repeats what is said of them.
	a.Findings, a.Edits = appendNew(a.Findings, status.Findings), appendNew(a.Edits, status.Edits)
	for _, change := range status.Changes {
		a.Changes = append(a.Changes, machineChange{namespace, change})
	}
	for _, cluster := range status.Clusters {
		a.Clusters = append(a.Clusters, clusterPlan{namespace, cluster})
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

// ask puts the documents to the manager, in one ClusterPlan for each namespace.
func (m *manager) ask(ctx context.Context, set *spec.Set) (answer, error) {
	ctx, stop := interruptible(ctx)
	defer stop()
	tenants := map[string]*spec.Set{}
	for _, object := range (&spec.Set{Templates: set.Templates, Clusters: set.Clusters}).Objects() {
		if tenants[object.GetNamespace()] == nil {
			tenants[object.GetNamespace()] = &spec.Set{}
		}
		tenants[object.GetNamespace()].Add(object)
	}
	if len(tenants) == 0 {
		tenants[m.namespace] = &spec.Set{}
	}

	result := newAnswer(nil)
	for _, namespace := range slices.Sorted(maps.Keys(tenants)) {
		own := tenants[namespace]
		status, err := m.plan(ctx, namespace, &spec.Set{Stacks: set.Stacks, Sites: set.Sites, Images: set.Images, Templates: own.Templates, Clusters: own.Clusters}, nil)
		if isMissingNamespace(err) && len(own.Objects()) > 0 {
			result.Findings.About(spec.Ref(own.Objects()[0])).Field("metadata.namespace").Error(
				"the manager has no namespace "+finding.Quote(namespace), "create it there first, with \"kubectl create namespace\" and the manager's kubeconfig")
			continue
		} else if err != nil {
			return result, err
		}
		result.add(namespace, status)
	}
	return result, nil
}

func isMissingNamespace(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && apierrors.IsNotFound(err) && status.ErrStatus.Details != nil && status.ErrStatus.Details.Kind == "namespaces"
}

func (m *manager) plan(ctx context.Context, namespace string, set *spec.Set, components map[string]string) (*v1.ClusterPlanStatus, error) {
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
	case apierrors.IsNotFound(err) && !isMissingNamespace(err):
		return nil, fmt.Errorf("%s is not a Slipway manager, or is still starting; see \"slipway status\"", m.config.Host)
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
