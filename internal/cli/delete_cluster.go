package cli

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func (a *app) deleteClusters(ctx context.Context, m *manager, clusters []*v1.ManagedCluster, o deleteOptions, wait bool) error {
	if err := a.checkDeletable(ctx, m, clusters); err != nil {
		return err
	}
	if len(clusters) > 0 && !o.yes {
		what := "delete every machine of "
		if o.volumes || slices.ContainsFunc(clusters, func(c *v1.ManagedCluster) bool { return c.Annotations[v1.AnnotationDeleteVolumes] == "true" }) {
			what = "delete every machine and volume of "
		}
		if err := a.confirm(what + finding.Choices(spec.NamesOf(clusters))); err != nil {
			return err
		}
	}
	for _, cluster := range clusters {
		if err := m.noteDeletion(ctx, cluster, o); err != nil {
			return err
		}
		if err := m.remove(ctx, cluster); err != nil {
			return err
		}
	}
	if !wait {
		for _, cluster := range clusters {
			a.printf("%s is being deleted", label(spec.Ref(cluster)))
		}
		return nil
	}

	remains, err := a.awaitGone(ctx, m, clusters, o.timeout)
	if err != nil {
		return err
	}
	for _, cluster := range clusters {
		a.printf("%s deleted", label(spec.Ref(cluster)))
		for _, item := range remains[client.ObjectKeyFromObject(cluster)] {
			a.printf("  left at the site: %s", finding.Printable(item))
		}
	}
	return nil
}

// checkDeletable tries every deletion first, so that one protected cluster deletes none.
func (a *app) checkDeletable(ctx context.Context, m *manager, clusters []*v1.ManagedCluster) error {
	for _, cluster := range clusters {
		err := m.Delete(ctx, cluster.DeepCopy(), client.DryRunAll)
		if status, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsInvalid(err) && status.ErrStatus.Details != nil && len(status.ErrStatus.Details.Causes) > 0 {
			return refuse("%s; nothing was deleted", finding.Printable(status.ErrStatus.Details.Causes[0].Message))
		} else if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

// noteDeletion tells the manager how to delete a cluster.
func (m *manager) noteDeletion(ctx context.Context, cluster *v1.ManagedCluster, o deleteOptions) error {
	if !o.volumes && !o.abandon {
		return nil
	}
	noted, bare := cluster.DeepCopy(), cluster.DeepCopy()
	// With the UID in the patch, a later cluster of this name is not touched.
	bare.UID = ""
	for key, asked := range map[string]bool{v1.AnnotationDeleteVolumes: o.volumes, v1.AnnotationAbandon: o.abandon} {
		if asked {
			metav1.SetMetaDataAnnotation(&noted.ObjectMeta, key, "true")
		}
	}
	return client.IgnoreNotFound(m.Patch(ctx, noted, client.MergeFrom(bare), operate.FieldOwner))
}
