package v1

// Annotations by which a command asks something of a ManagedCluster. They are
// not fields, so that a GitOps tool which owns the spec leaves them alone.
const (
	// AnnotationRequest holds a Request as JSON.
	AnnotationRequest = "slipway.dev/request"
	// AnnotationRemoveFirst lists, with commas, the machines that go first when their group shrinks.
	AnnotationRemoveFirst = "slipway.dev/remove-first"
	// AnnotationApprovedPlan holds the ID of the plan that may go ahead under approval: Manual.
	AnnotationApprovedPlan = "slipway.dev/approved-plan"
	// AnnotationDeleteVolumes, when "true", has the cluster's deletion delete its volumes too.
	AnnotationDeleteVolumes = "slipway.dev/delete-volumes"
	// AnnotationAbandon, when "true", has the deletion list the load balancers and volumes that are left, and wait for none.
	AnnotationAbandon = "slipway.dev/abandon"
)

// Request asks for something to be done once.
type Request struct {
	// Serial must be greater than status.request, which it becomes once the request is taken up.
	Serial int32 `json:"serial"`
	// Refresh does what a changed spec.revision does.
	Refresh bool `json:"refresh,omitempty"`
	// ReplaceGroups names node groups, or "control-plane", all of whose machines are replaced.
	ReplaceGroups []string `json:"replaceGroups,omitempty"`
	// ReplaceMachines names single machines to replace.
	ReplaceMachines []string `json:"replaceMachines,omitempty"`
}
