package magnum

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/again"
	"github.com/slipway-k8s/slipway/internal/magnum/wire"
)

// plan has the manager judge a cluster as "slipway plan" would, so that a mistake fails the request and not the operation.
func (c *call) plan(ctx context.Context, k *cluster) error {
	asked := k.object.DeepCopy()
	writeRecord(&asked.ObjectMeta, k)
	// Quotas are judged at each group's maximum.
	readCluster(asked).startAutoscaling()
	delete(asked.Annotations, annotationRecord)
	document, err := json.Marshal(struct {
		metav1.TypeMeta
		Metadata metav1.ObjectMeta     `json:"metadata"`
		Spec     v1.ManagedClusterSpec `json:"spec"`
	}{
		metav1.TypeMeta{APIVersion: v1.GroupVersion.String(), Kind: v1.KindManagedCluster},
		metav1.ObjectMeta{Namespace: asked.Namespace, Name: asked.Name, Annotations: asked.Annotations}, asked.Spec,
	})
	question := &v1.ClusterPlan{
		ObjectMeta: metav1.ObjectMeta{Namespace: asked.Namespace, GenerateName: asked.Name + "-"},
		Spec:       v1.ClusterPlanSpec{Documents: []kruntime.RawExtension{{Raw: document}}},
	}
	if err := cmp.Or(err, c.client.Create(ctx, question)); err != nil {
		return err
	}
	// The manager deletes one that stays.
	defer func() { _ = c.client.Delete(ctx, question) }()
	err = wait.PollUntilContextCancel(ctx, pollEvery, false, func(ctx context.Context) (bool, error) {
		err := c.client.Get(ctx, client.ObjectKeyFromObject(question), question)
		return question.Status.ObservedGeneration == question.Generation, client.IgnoreNotFound(err)
	})
	return cmp.Or(err, refusal(question.Status.Findings))
}

// change edits a cluster as it is now, and stores it if the manager accepts the result. The edit may run again.
func (c *call) change(ctx context.Context, of *cluster, edit func(*cluster) error) (k *cluster, _ error) {
	var planned *v1.ManagedClusterSpec
	err := again.While(patiently, apierrors.IsConflict, func() error {
		object := &v1.ManagedCluster{}
		err := c.live.Get(ctx, client.ObjectKeyFromObject(of.object), object)
		if k = readCluster(object); k == nil {
			return cmp.Or(client.IgnoreNotFound(err), wire.Errorf(http.StatusNotFound, "Cluster %s could not be found", of.UUID))
		}
		before := object.Spec.DeepCopy()
		if err := edit(k); err != nil {
			return err
		}
		// Most conflicts are with a new status, which changes no plan.
		if !equality.Semantic.DeepEqual(&object.Spec, before) && !equality.Semantic.DeepEqual(&object.Spec, planned) {
			if err := c.plan(ctx, k); err != nil {
				return err
			}
			planned = object.Spec.DeepCopy()
		}
		writeRecord(&object.ObjectMeta, k)
		return c.client.Update(ctx, object)
	})
	if err != nil {
		return nil, err
	}
	c.see(ctx, k.object)
	return k, nil
}

// operate is change for an operation, whose end the caller waits for.
func (c *call) operate(ctx context.Context, of *cluster, edit func(*cluster) error) (*cluster, error) {
	return c.change(ctx, of, func(k *cluster) error {
		if err := k.mayChange(); err != nil {
			return err
		}
		return edit(k)
	})
}
