package access

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/access/credential"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// maxHeld bounds the revocable credentials of one kind that one user has asked for in a namespace.
const maxHeld = 200

// requestGuard records who asks for a credential, and keeps full rights from those who may only look.
type requestGuard struct{ live client.Client }

// Handle implements admission.Handler.
func (g requestGuard) Handle(ctx context.Context, request admission.Request) admission.Response {
	var access v1.Access = &v1.ClusterAccess{}
	if request.Kind.Kind == v1.KindTenantAccess {
		access = &v1.TenantAccess{}
	}
	if err := json.Unmarshal(request.Object.Raw, access); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	if _, err := credential.ParsePublic(access.Request().PublicKey); err != nil {
		return admission.Errored(http.StatusUnprocessableEntity, err)
	}
	if len(access.GetFinalizers())+len(access.GetOwnerReferences()) > 0 {
		return admission.Denied("the manager decides when a request goes; leave out its finalizers and owners")
	}
	if denial, err := g.judge(ctx, request, access); err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	} else if denial != "" {
		return admission.Denied(denial)
	}
	access.Request().Requester = request.UserInfo.Username
	stamped, err := json.Marshal(access)
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	return admission.PatchResponseFromRaw(request.Object.Raw, stamped)
}

func (g requestGuard) judge(ctx context.Context, request admission.Request, access v1.Access) (denial string, err error) {
	if cluster, ok := access.(*v1.ClusterAccess); ok && !cluster.Revocable() {
		allowed, err := May(ctx, g.live, request.UserInfo, authorizationv1.ResourceAttributes{
			Verb: "create", Resource: "managedclusters", Subresource: adminSubresource, Namespace: request.Namespace, Name: cluster.Spec.Cluster,
		})
		if !allowed && cluster.Spec.Talos {
			denial = "Talos's API shows logs, so any credential for it needs the editor or admin role"
		} else if !allowed {
			denial = "full rights in a cluster need the editor or admin role; ask for an inspector with --read-only"
		}
		return denial, err
	}
	held, err := requestedBy(ctx, g.live, access, request.Namespace, request.UserInfo.Username)
	if len(slices.DeleteFunc(held, func(a v1.Access) bool { return !a.Revocable() })) >= maxHeld {
		denial = fmt.Sprintf("you hold %d credentials of this kind already; have some revoked, or wait until they expire", maxHeld)
	}
	return denial, err
}

// planGuard admits a plan with a Site or NodeImage only from someone who could
// store one. The manager checks these with its own rights, on paths and
// credentials that the document names.
type planGuard struct{ live client.Client }

// Handle implements admission.Handler.
func (g planGuard) Handle(ctx context.Context, request admission.Request) admission.Response {
	var plan v1.ClusterPlan
	if err := json.Unmarshal(request.Object.Raw, &plan); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	for _, kind := range sharedKinds(&plan) {
		allowed, err := May(ctx, g.live, request.UserInfo, authorizationv1.ResourceAttributes{Verb: "create", Resource: strings.ToLower(kind) + "s"})
		if err != nil {
			return admission.Errored(http.StatusInternalServerError, err)
		}
		if !allowed {
			return admission.Denied(fmt.Sprintf("only someone who may create a %s can have one checked; leave out the %s documents, and the stored ones are used", kind, kind))
		}
	}
	return admission.Allowed("")
}

// sharedKinds lists the cluster-scoped kinds in a plan. It uses the reader that
// answers the plan, so that whatever that would find, in a List too, is found here.
func sharedKinds(plan *v1.ClusterPlan) (kinds []string) {
	if len(plan.Spec.Components) > 0 {
		kinds = []string{v1.KindStack}
	}
	for _, document := range plan.Spec.Documents {
		var reader spec.Reader
		reader.ReadObject(document.Raw)
		for _, object := range reader.Set.Objects() {
			if kind := spec.Ref(object).Kind; !spec.IsNamespaced(kind) && !slices.Contains(kinds, kind) {
				kinds = append(kinds, kind)
			}
		}
	}
	return kinds
}

// May asks the API server whether a user may do something to one of Slipway's kinds.
func May(ctx context.Context, live client.Client, who authenticationv1.UserInfo, what authorizationv1.ResourceAttributes) (bool, error) {
	what.Group = v1.GroupVersion.Group
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		ResourceAttributes: &what, User: who.Username, UID: who.UID, Groups: who.Groups, Extra: map[string]authorizationv1.ExtraValue{},
	}}
	for key, values := range who.Extra {
		review.Spec.Extra[key] = authorizationv1.ExtraValue(values)
	}
	if err := live.Create(ctx, review); err != nil {
		return false, fmt.Errorf("checking the caller's rights: %w", err)
	}
	return review.Status.Allowed, nil
}
