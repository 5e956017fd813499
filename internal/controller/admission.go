package controller

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/access"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// admitter judges the kinds that users write as "slipway validate"
// does. It never asks a site, and only warns of a missing reference.
type admitter struct{ base }

// Handle implements admission.Handler.
func (a admitter) Handle(ctx context.Context, request admission.Request) admission.Response {
	admit := a.admitWrite
	if request.Operation == admissionv1.Delete {
		admit = a.admitDeletion
	}
	findings, err := admit(ctx, request)
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	return respond(request, findings)
}

func (a admitter) admitWrite(ctx context.Context, request admission.Request) (finding.List, error) {
	if restored, err := a.isRestore(ctx, request); restored || err != nil {
		return nil, err
	}
	reader := spec.Reader{Namespace: request.Namespace}
	reader.ReadObject(request.Object.Raw)
	objects := reader.Set.Objects()
	if len(objects) == 0 {
		return reader.Findings, nil
	}
	if request.Operation == admissionv1.Update && !reader.Findings.Refused() {
		// Whatever the rules have become, a finalizer, a label or a safety switch must stay editable.
		var old spec.Reader
		old.ReadObject(request.OldObject.Raw)
		if was := old.Set.Objects(); len(was) == 1 && asksNothingNew(was[0], objects[0]) {
			return nil, nil
		}
	}
	options, err := a.options(ctx, a.live, &reader.Set)
	if err != nil {
		return nil, err
	}
	if cluster, ok := objects[0].(*v1.ManagedCluster); ok {
		if revision, _ := find[v1.ClusterRevision](ctx, a.client, client.ObjectKeyFromObject(cluster)); revision != nil && revision.Hold.Is(v1.HoldLeaving) {
			reader.Findings.About(spec.Ref(cluster)).Field("spec").Error("the cluster is moving to another manager, and this edit would stay behind", "make it there, after the move")
		}
	}
	options.MayArrive = true
	return reader.With(review.Documents(&reader.Set, options).Findings), nil
}

// isRestore holds for what a restore writes, which was admitted once and must not be lost to a newer rule.
func (a admitter) isRestore(ctx context.Context, request admission.Request) (bool, error) {
	var options metav1.CreateOptions
	if err := json.Unmarshal(request.Options.Raw, &options); err != nil || request.Operation != admissionv1.Create || options.FieldManager != v1.RestoreFieldManager {
		return false, nil //nolint:nilerr // Without options it is no restore.
	}
	return access.May(ctx, a.client, request.UserInfo, authorizationv1.ResourceAttributes{Verb: "create", Group: v1.GroupVersion.Group, Resource: "clusterrevisions"})
}

func asksNothingNew(was, is spec.Object) bool {
	if cluster, ok := is.(*v1.ManagedCluster); ok {
		old := was.(*v1.ManagedCluster)
		old.Spec.Paused, old.Spec.DeletionProtection = cluster.Spec.Paused, cluster.Spec.DeletionProtection
	}
	return spec.SameSpec(was, is) && was.GetAnnotations()[v1.AnnotationRequest] == is.GetAnnotations()[v1.AnnotationRequest]
}

func respond(request admission.Request, findings finding.List) admission.Response {
	var warnings, refusals []string
	var causes []metav1.StatusCause
	for _, f := range findings {
		if f.Severity == v1.SeverityWarning {
			warnings = append(warnings, finding.Sentence(f))
			continue
		}
		refusals = append(refusals, finding.Sentence(f))
		causes = append(causes, metav1.StatusCause{
			Type: metav1.CauseTypeFieldValueInvalid, Field: f.Field, Message: finding.Printable(f.Problem + "; " + f.Cure),
		})
	}
	response := admission.Allowed("").WithWarnings(warnings...)
	if refusals != nil {
		response.Allowed = false
		response.Result = &metav1.Status{
			Code: http.StatusUnprocessableEntity, Reason: metav1.StatusReasonInvalid, Message: strings.Join(refusals, "\n"),
			Details: &metav1.StatusDetails{Group: request.Kind.Group, Kind: request.Kind.Kind, Name: request.Name, Causes: causes},
		}
	}
	return response
}
