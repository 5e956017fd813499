package controller

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/review"
)

func (a admitter) admitDeletion(ctx context.Context, request admission.Request) (findings finding.List, _ error) {
	// The request has no name when a whole collection is deleted.
	var object metav1.PartialObjectMetadata
	if err := json.Unmarshal(request.OldObject.Raw, &object); err != nil {
		return nil, err
	}
	var err error
	switch report := findings.About(v1.ObjectRef{}); request.Kind.Kind {
	case v1.KindManagedCluster:
		err = a.admitClusterDeletion(ctx, report, request)
	case "Namespace":
		err = a.admitNamespaceDeletion(ctx, report, object.Name)
	case v1.KindStack:
		err = admitStackDeletion(report, request)
	case v1.KindSite, v1.KindNodeImage:
		var revisions v1.ClusterRevisionList
		err = a.live.List(ctx, &revisions)
		review.Deletion(&findings, v1.ObjectRef{Kind: request.Kind.Kind, Name: object.Name}, revisions.Items)
	}
	return findings, err
}

// admitStackDeletion keeps providers from running on with nothing to say that they do.
func admitStackDeletion(report finding.Report, request admission.Request) error {
	var object v1.Stack
	if err := json.Unmarshal(request.OldObject.Raw, &object); err != nil {
		return err
	}
	if object.Status.Change != nil || slices.ContainsFunc(object.Status.Installed, func(c v1.Installed) bool { return c.Release != "" }) {
		report.Field("spec.components").Error("the Stack has providers installed", "first apply it without them, which removes them")
	}
	return nil
}

func (a admitter) admitClusterDeletion(ctx context.Context, report finding.Report, request admission.Request) error {
	var options metav1.DeleteOptions
	var cluster v1.ManagedCluster
	if err := errors.Join(json.Unmarshal(request.Options.Raw, &options), json.Unmarshal(request.OldObject.Raw, &cluster)); err != nil {
		return err
	}
	// Whoever asks for "--cascade=orphan" expects the machines to stay, and they would not.
	if ptr.Deref(options.PropagationPolicy, "") == metav1.DeletePropagationOrphan || ptr.Deref(options.OrphanDependents, false) { //nolint:staticcheck // Old clients still send it.
		report.Field("propagationPolicy").Error("a cluster cannot be deleted while keeping its machines", "delete it with them, or leave it")
	}
	return a.refuseProtected(ctx, report, &cluster, true)
}

// admitNamespaceDeletion is needed because a namespace takes its Machines along directly.
func (a admitter) admitNamespaceDeletion(ctx context.Context, report finding.Report, namespace string) error {
	var clusters v1.ManagedClusterList
	if err := a.live.List(ctx, &clusters, client.InNamespace(namespace)); err != nil {
		return fmt.Errorf("listing ManagedClusters: %w", err)
	}
	for i := range clusters.Items {
		if err := a.refuseProtected(ctx, report, &clusters.Items[i], false); err != nil {
			return err
		}
	}
	return nil
}

// refuseProtected may ask the cluster whose it is. There is no time to ask all those of a namespace.
func (a admitter) refuseProtected(ctx context.Context, report finding.Report, cluster *v1.ManagedCluster, ask bool) error {
	key, protected := client.ObjectKeyFromObject(cluster), cluster.Spec.DeletionProtection
	revision, err := find[v1.ClusterRevision](ctx, a.live, key)
	switch name := report.Field("metadata.name"); {
	case err != nil:
		return err
	case revision == nil:
	case revision.Hold.Is(v1.HoldForgetting) && ask:
		return nil
	case revision.Hold != nil:
		name.Error("cluster "+cluster.Name+" is on hold", `"slipway why `+cluster.Name+`" says how to resume or forget it`)
	case revision.HostsManager:
		name.Error("the manager runs in cluster "+cluster.Name, "first move the manager out, with: slipway move --back")
	case ask && a.custodian.isTaken(ctx, key):
		name.Error("another manager has claimed cluster "+cluster.Name, "delete it there")
	case protected == nil && cluster.Spec.ClusterTemplate != "" && revision.Spec.Template != nil:
		protected = revision.Spec.Template.DeletionProtection
	}
	guests, err := guestsOf(ctx, a.live, revision)
	if guests != nil {
		report.Field("metadata.name").Error("cluster "+cluster.Name+" hosts the control planes of "+finding.Choices(guests), "first delete those")
	}
	if ptr.Deref(protected, false) && cluster.DeletionTimestamp.IsZero() {
		report.Field("spec.deletionProtection").Error("cluster "+cluster.Name+" is protected from deletion", "set deletionProtection: false in it first")
	}
	return err
}
