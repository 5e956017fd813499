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

// answer is what the manager says that applying some documents would do.
type answer struct {
	findings finding.List
	changes  []machineChange
}

type machineChange struct {
	Namespace string `json:"namespace"`
	v1.MachineChange
}

// ask puts the documents to the manager, in one ClusterPlan for each namespace.
func (m *manager) ask(ctx context.Context, set *spec.Set) (answer, error) {
	ctx, stop := interruptible(ctx)
	defer stop()
	clusters := map[string][]*v1.ManagedCluster{}
	for _, cluster := range set.Clusters {
		clusters[cluster.Namespace] = append(clusters[cluster.Namespace], cluster)
	}
	if len(clusters) == 0 {
		clusters[m.namespace] = nil
	}

	var result answer
	for _, namespace := range slices.Sorted(maps.Keys(clusters)) {
		status, err := m.plan(ctx, namespace, &spec.Set{Sites: set.Sites, Images: set.Images, Clusters: clusters[namespace]})
		if isMissingNamespace(err) && clusters[namespace] != nil {
			result.findings.About(spec.Ref(clusters[namespace][0])).Field("metadata.namespace").Error(
				"the manager has no namespace "+finding.Quote(namespace), "create it there first, with \"kubectl create namespace\" and the manager's kubeconfig")
			continue
		} else if err != nil {
			return answer{}, err
		}
		for _, f := range status.Findings {
			// Each plan carries the Sites and NodeImages, and so repeats their findings.
			if !slices.Contains(result.findings, f) {
				result.findings = append(result.findings, f)
			}
		}
		for _, change := range status.Changes {
			result.changes = append(result.changes, machineChange{namespace, change})
		}
	}
	return result, nil
}

func isMissingNamespace(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && apierrors.IsNotFound(err) && status.ErrStatus.Details != nil && status.ErrStatus.Details.Kind == "namespaces"
}

func (m *manager) plan(ctx context.Context, namespace string, set *spec.Set) (*v1.ClusterPlanStatus, error) {
	plan := &v1.ClusterPlan{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "apply-"}}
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
