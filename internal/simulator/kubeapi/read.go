package kubeapi

import (
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	optionscheme "k8s.io/apimachinery/pkg/apis/meta/internalversion/scheme"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/slipway-k8s/slipway/internal/simulator/store"
)

func (c call) get() error {
	var object store.Object
	err := c.Store.View(func(tx *store.Tx) (err error) {
		object, err = tx.Get(c.kind, c.Namespace, c.Name)
		return err
	})
	if err == nil {
		writeJSON(c.writer, http.StatusOK, c.present(object))
	}
	return err
}

// list returns everything at once, as a server may whatever the client's limit.
func (c call) list() error {
	query, err := c.query()
	if err != nil {
		return err
	}
	objects, revision, err := c.snapshot(query)
	if err == nil {
		writeJSON(c.writer, http.StatusOK, c.presentList(objects, revision))
	}
	return err
}

func (c call) snapshot(q query) (objects []store.Object, revision uint64, err error) {
	err = c.Store.View(func(tx *store.Tx) error {
		revision = tx.Revision()
		objects, err = tx.List(c.kind, c.Namespace)
		return err
	})
	return slices.DeleteFunc(objects, func(object store.Object) bool { return !q.matches(object) }), revision, err
}

// query is what a list or a watch asks for.
type query struct {
	internalversion.ListOptions
	namespace string
}

func (c call) query() (query, error) {
	q := query{namespace: c.Namespace}
	if err := optionscheme.ParameterCodec.DecodeParameters(c.request.URL.Query(), metav1.SchemeGroupVersion, &q.ListOptions); err != nil {
		return q, apierrors.NewBadRequest(err.Error())
	}
	if q.LabelSelector == nil {
		q.LabelSelector = labels.Everything()
	}
	if q.FieldSelector == nil {
		q.FieldSelector = fields.Everything()
	}
	for _, requirement := range q.FieldSelector.Requirements() {
		if !fieldsOf(c.kind.New()).Has(requirement.Field) {
			return q, apierrors.NewBadRequest("field label not supported: " + requirement.Field)
		}
	}
	return q, nil
}

func (q query) matches(object store.Object) bool {
	return object != nil && (q.namespace == "" || q.namespace == object.GetNamespace()) &&
		q.LabelSelector.Matches(labels.Set(object.GetLabels())) && q.FieldSelector.Matches(fieldsOf(object))
}

func fieldsOf(object store.Object) fields.Set {
	set := fields.Set{"metadata.name": object.GetName(), "metadata.namespace": object.GetNamespace()}
	switch typed := object.(type) {
	case *corev1.Pod:
		set["spec.nodeName"], set["status.phase"] = typed.Spec.NodeName, string(typed.Status.Phase)
	case *corev1.Secret:
		set["type"] = string(typed.Type)
	}
	return set
}
