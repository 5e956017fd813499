package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/access"
	"github.com/slipway-k8s/slipway/internal/custody"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// takeOver compares a restored cluster with what exists. If it has been told to
// go on, and finds nothing that was not shown then, it claims the cluster.
func (r custodyReconciler) takeOver(ctx context.Context, revision *v1.ClusterRevision) error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	comparison, inside, err := r.compare(ctx, revision)
	if err != nil {
		return err
	}
	before, hold := revision.DeepCopy(), revision.Hold
	isShown := hold.Comparison != nil && !slices.ContainsFunc(comparison.Differences, func(found v1.Difference) bool {
		return !slices.Contains(hold.Comparison.Differences, found)
	})
	switch hold.Comparison = &comparison; {
	case hold.State == v1.HoldRestored:
	case !isShown, spec.IsHosted(&revision.Spec.Cluster):
		hold.State = v1.HoldRestored
	default:
		// The cache may be behind a command that has thought better of it.
		if err := r.client.Update(ctx, before.DeepCopy(), client.DryRunAll); err != nil {
			return err
		}
		if err := r.claim(ctx, revision, inside); err != nil {
			return err
		}
		hold.State, hold.Since = v1.HoldWaking, metav1.Now()
	}
	if equality.Semantic.DeepEqual(before, revision) {
		return nil
	}
	return r.client.Update(ctx, revision)
}

// claim does what can be done without a client, which is nil for a cluster that does not answer.
func (r custodyReconciler) claim(ctx context.Context, revision *v1.ClusterRevision, inside client.Client) error {
	key := client.ObjectKeyFromObject(revision)
	if inside != nil {
		id, err := r.custodian.id(ctx)
		if err != nil {
			return err
		}
		host, err := custody.IDOf(ctx, inside)
		if err != nil {
			return err
		}
		revision.HostsManager = host == id
		if err := errors.Join(custody.Seize(ctx, inside, id), access.RevokeUnrecorded(ctx, r.live, inside, key.Namespace)); err != nil {
			return err
		}
	}
	machines, err := r.machines(ctx, r.live, key)
	for _, machine := range machines {
		if err == nil && metav1.HasAnnotation(machine.ObjectMeta, v1.AnnotationWasDeleting) {
			err = client.IgnoreNotFound(r.client.Delete(ctx, &machine))
		}
	}
	return err
}

// compare also returns a client of the cluster, if it has answered.
func (r custodyReconciler) compare(ctx context.Context, revision *v1.ClusterRevision) (_ v1.Comparison, inside client.Client, err error) {
	key := client.ObjectKeyFromObject(revision)
	var evidence custody.Evidence
	if evidence.Recorded, err = r.machines(ctx, r.live, key); err != nil {
		return v1.Comparison{}, nil, err
	}
	var doubts []v1.Difference
	doubt := func(what string, err error, effect string) {
		doubts = append(doubts, v1.Difference{Problem: shorten(what + ": " + finding.Printable(site.Steady(err))), Effect: effect})
	}

	nodes := &corev1.NodeList{}
	if inside, err = r.custodian.dial(ctx, key); err == nil {
		err = inside.List(ctx, nodes)
	}
	if err != nil {
		inside = nil
		doubt("its nodes are not checked", err, "it is managed without a claim, and given up if it turns out to have another manager's")
	} else {
		evidence.Nodes = nodes
		if err := r.checkJournal(ctx, revision, inside); err != nil {
			doubt("its records may be out of date", err, "changes since they were saved are undone")
		}
	}

	var unseen string
	switch names, err := r.census(ctx, revision); {
	case errors.Is(err, site.ErrUnseen):
		unseen = err.Error()
	case err != nil:
		doubt("the site's machines are not checked", err, "one that never became a node may be left there")
	default:
		evidence.AtSite = sets.New(names...)
		for _, machine := range evidence.Recorded {
			// A TalosControlPlane gives a Machine and its provider's object different names.
			if own := machine.Spec.InfrastructureRef.Name; evidence.AtSite.Has(own) {
				evidence.AtSite.Delete(own).Insert(machine.Name)
			}
		}
	}
	if spec.IsHosted(&revision.Spec.Cluster) {
		doubts = append(doubts, v1.Difference{
			Problem: "Kamaji's provider would not find its hosted control plane again, and would make an empty one", Effect: "it is never resumed here, and runs on unmanaged",
		})
	}

	comparison := custody.Compare(evidence)
	comparison.Differences, comparison.NotChecked = append(doubts, comparison.Differences...), unseen
	return comparison, inside, nil
}

func (r custodyReconciler) checkJournal(ctx context.Context, revision *v1.ClusterRevision, inside client.Client) error {
	id, err := r.custodian.id(ctx)
	if err != nil {
		return err
	}
	key, err := find[corev1.Secret](ctx, r.live, journalKeyOf(revision))
	if key == nil {
		return err
	}
	later, err := custody.Journal{Cluster: inside, Key: key.Data[custody.KeyField]}.Since(ctx, revision.Hold.Recorded)
	if later != nil && later.Manager != id {
		return fmt.Errorf("its journal has later ones, which \"slipway forget %s\" and another restore would take", revision.Name)
	}
	return err
}

func (r custodyReconciler) census(ctx context.Context, revision *v1.ClusterRevision) ([]string, error) {
	provider, _ := r.providers.For(&revision.Spec.Site)
	if provider == nil {
		return nil, errors.New("a newer Slipway made this cluster")
	}
	census, ok := provider.Connect(r.login(&scope{key: client.ObjectKeyFromObject(revision), revision: revision})).(site.Census)
	if !ok {
		return nil, site.ErrUnseen
	}
	return census.ListMachines(ctx, revision.Name, &revision.Spec)
}
