package simulator

import (
	"cmp"
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/controllers/external"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/cluster-api/util/contract"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/slipway-k8s/slipway/internal/simulator/workload"
)

const finalizer = "simulator.slipway.dev/infrastructure"

// infrastructure is a provider's cluster or machine, of which only the fields
// in Cluster API's contract are known.
type infrastructure struct {
	*unstructured.Unstructured
	owner  workload.Owner
	paused bool
	// legacy is set for a provider on the v1beta1 contract.
	legacy bool
}

type contractStatus struct {
	Initialization struct {
		Provisioned bool `json:"provisioned,omitempty"`
	} `json:"initialization,omitzero"`
	// Ready is what the v1beta1 contract has for that.
	Ready      bool                       `json:"ready,omitempty"`
	Addresses  []clusterv1.MachineAddress `json:"addresses,omitempty"`
	Conditions []metav1.Condition         `json:"conditions,omitempty"`
}

func (s *contractStatus) setReady() {
	s.Initialization.Provisioned = true
	meta.SetStatusCondition(&s.Conditions, metav1.Condition{Type: clusterv1.ReadyCondition, Status: metav1.ConditionTrue, Reason: clusterv1.ReadyReason})
}

func (s *contractStatus) setNotReady(reason, message string) {
	meta.SetStatusCondition(&s.Conditions, metav1.Condition{Type: clusterv1.ReadyCondition, Status: metav1.ConditionFalse, Reason: reason, Message: message})
}

// asLegacy fits it to the v1beta1 contract, whose conditions have no generation and no empty message.
func (s *contractStatus) asLegacy() {
	s.Ready = s.Ready || s.Initialization.Provisioned
	for i := range s.Conditions {
		condition := &s.Conditions[i]
		condition.ObservedGeneration, condition.Message = 0, cmp.Or(condition.Message, condition.Reason)
	}
}

// find returns nil if there is no such object. It watches the kind from then on.
func (p *pass) find(ctx context.Context, ref clusterv1.ContractVersionedObjectReference) (*infrastructure, error) {
	if !ref.IsDefined() {
		return nil, nil
	}
	object, err := external.GetObjectFromContractVersionedRef(ctx, p.client, ref, p.key.Namespace)
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	kind := object.GroupVersionKind()
	if _, known := p.watched.LoadOrStore(kind, true); !known {
		example := &unstructured.Unstructured{}
		example.SetGroupVersionKind(kind)
		if err := p.controller.Watch(source.Kind[client.Object](p.cache, example, toCluster)); err != nil {
			p.watched.Delete(kind)
			return nil, err
		}
	}
	crd := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"}}
	if err := p.client.Get(ctx, client.ObjectKey{Name: contract.CalculateCRDName(kind.Group, kind.Kind)}, crd); err != nil {
		return nil, err
	}
	return &infrastructure{
		Unstructured: object, owner: workload.Owner{Ref: ref, UID: object.GetUID()},
		paused: annotations.IsPaused(&p.cluster, object), legacy: crd.Labels[clusterv1.GroupVersion.String()] == "",
	}, nil
}

func (i *infrastructure) deleting() bool { return i.GetDeletionTimestamp() != nil }

// claim adds the finalizer, and sets a field of the spec unless it is set or the value is nil.
func (p *pass) claim(ctx context.Context, object *infrastructure, value any, field ...string) error {
	before := object.DeepCopy()
	controllerutil.AddFinalizer(object, finalizer)
	if old, _, _ := unstructured.NestedFieldNoCopy(object.Object, field...); value != nil && (old == nil || old == "") {
		if err := unstructured.SetNestedField(object.Object, value, field...); err != nil {
			return err
		}
	}
	return p.save(ctx, object, before)
}

func (p *pass) release(ctx context.Context, object *infrastructure) error {
	before := object.DeepCopy()
	controllerutil.RemoveFinalizer(object, finalizer)
	return client.IgnoreNotFound(p.save(ctx, object, before))
}

func (p *pass) save(ctx context.Context, object *infrastructure, before *unstructured.Unstructured) error {
	if equality.Semantic.DeepEqual(before.Object, object.Object) {
		return nil
	}
	return p.client.Patch(ctx, object.Unstructured, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// report writes the status, if edit or a pause changes it.
func (p *pass) report(ctx context.Context, object *infrastructure, edit func(*contractStatus)) error {
	var old, status contractStatus
	stored, _ := object.Object["status"].(map[string]any)
	converter := runtime.DefaultUnstructuredConverter
	if err := errors.Join(converter.FromUnstructured(stored, &old), converter.FromUnstructured(stored, &status)); err != nil {
		return err
	}
	paused := metav1.Condition{Type: clusterv1.PausedCondition, Status: metav1.ConditionTrue, Reason: clusterv1.PausedReason}
	if !object.paused {
		paused.Status, paused.Reason = metav1.ConditionFalse, clusterv1.NotPausedReason
		edit(&status)
	}
	meta.SetStatusCondition(&status.Conditions, paused)
	if object.legacy {
		status.asLegacy()
	}
	if equality.Semantic.DeepEqual(old, status) {
		return nil
	}
	fields, err := converter.ToUnstructured(&status)
	if err != nil {
		return err
	}
	before := object.DeepCopy()
	for name, value := range fields {
		if err := unstructured.SetNestedField(object.Object, value, "status", name); err != nil {
			return err
		}
	}
	return client.IgnoreNotFound(p.client.Status().Patch(ctx, object.Unstructured, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})))
}
