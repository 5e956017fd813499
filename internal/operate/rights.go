package operate

import (
	"context"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// Right is something that a user may be allowed to do to one of Slipway's kinds.
type Right struct{ verb, resource, subresource string }

// The rights that set the tenants' roles apart.
var (
	MayCreate       = Right{verb: "create", resource: "managedclusters"}
	MayEdit         = Right{verb: "update", resource: "managedclusters"}
	MayAdminister   = Right{verb: "create", resource: "managedclusters", subresource: "admin"}
	MayObtainAccess = Right{verb: "create", resource: "clusteraccesses"}
)

// Has asks whether the user has a right to an object, or with no name, to any. It only spares
// the user a refusal: the API server judges each request for itself.
func (m *Manager) Has(ctx context.Context, right Right, name string) (bool, error) {
	question := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
		Group: v1.GroupVersion.Group, Verb: right.verb, Resource: right.resource, Subresource: right.subresource, Namespace: m.Namespace, Name: name,
	}}}
	err := m.Create(ctx, question)
	return question.Status.Allowed, err
}

// User is the name by which the manager knows the user.
func (m *Manager) User(ctx context.Context) (string, error) {
	question := &authenticationv1.SelfSubjectReview{}
	err := m.Create(ctx, question)
	return question.Status.UserInfo.Username, err
}
