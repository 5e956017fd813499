package kube

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

// Object is the part that all have.
type Object struct {
	metav1.ObjectMeta `json:"metadata"`
}

// Path is NAMESPACE/NAME.
func (o Object) Path() string { return path.Join(o.Namespace, o.Name) }

// Names lists those of some objects.
func Names[T interface{ name() string }](objects []T) (names []string) {
	for _, object := range objects {
		names = append(names, object.name())
	}
	return names
}

// Find returns the object of a name.
func Find[T interface{ name() string }](objects []T, name string) (found T, ok bool) {
	if i := slices.IndexFunc(objects, func(object T) bool { return object.name() == name }); i >= 0 {
		return objects[i], true
	}
	return found, false
}

func (o Object) name() string { return o.Name }

// Condition is the part that all kinds of condition have.
type Condition struct{ Type, Status, Reason, Message string }

// Conditions are those of one object.
type Conditions []Condition

// Get returns the zero value for one that is missing.
func (c Conditions) Get(kind string) Condition {
	if i := slices.IndexFunc(c, func(condition Condition) bool { return condition.Type == kind }); i >= 0 {
		return c[i]
	}
	return Condition{}
}

// IsTrue reports whether it holds.
func (c Condition) IsTrue() bool { return c.Status == string(metav1.ConditionTrue) }

// Because quotes its message after a colon, if it has one.
func (c Condition) Because() string {
	if c.Message == "" {
		return ""
	}
	return ": " + site.Said(c.Message)
}

// Checked reports whether a list could be read. If not, the report has a warning.
func Checked(r finding.Report, what string, err error) bool {
	if err != nil {
		r.Warn(site.NotChecked(what, err))
	}
	return err == nil
}

// Installed is Checked for a kind that comes with something that the site needs.
func Installed(r finding.Report, what, cure string, err error) bool {
	if errors.Is(err, ErrNotServed) {
		r.Error(what+" is not installed", cure)
		return false
	}
	return Checked(r, what, err)
}

// Deployment is enough of one to tell what it runs.
type Deployment struct {
	Object
	Spec struct {
		Template struct {
			Spec struct{ Containers []struct{ Image string } }
		}
	}
	Status struct{ AvailableReplicas int }
}

// Running returns the Deployments that have an image of a name, from whichever registry. One that is available comes first.
func (c *Cluster) Running(ctx context.Context, image string) (found []Deployment, _ error) {
	all, err := List[Deployment](ctx, c, appsv1.SchemeGroupVersion.WithResource("deployments"), Query{})
	for _, deployment := range all {
		if slices.ContainsFunc(deployment.Spec.Template.Spec.Containers, func(container struct{ Image string }) bool {
			name, _, _ := strings.Cut(strings.ReplaceAll(path.Base(container.Image), "@", ":"), ":")
			return name == image
		}) {
			found = append(found, deployment)
		}
	}
	slices.SortStableFunc(found, func(a, b Deployment) int { return b.Status.AvailableReplicas - a.Status.AvailableReplicas })
	return found, err
}

// CheckAvailable is given what Running found.
func CheckAvailable(r finding.Report, what string, found []Deployment) {
	if len(found) > 0 && found[0].Status.AvailableReplicas == 0 {
		r.Error(what+" has no pod that is ready", "see why: kubectl describe pods -n "+found[0].Namespace)
	}
}

var errNoRecord = site.Problem{What: "the manager has no record of the cluster", Cure: "look for its machines yourself"}

// NamespaceOf finds that of one of the manager's own clusters, by its revision, which is the last of its objects to go.
func (c *Cluster) NamespaceOf(ctx context.Context, cluster string, revision *v1.ClusterRevisionSpec) (string, error) {
	type record struct {
		Object
		Spec struct{ ID string }
	}
	records, err := List[record](ctx, c, v1.GroupVersion.WithResource("clusterrevisions"), Query{Name: cluster})
	if i := slices.IndexFunc(records, func(found record) bool { return found.Spec.ID == revision.ID }); i >= 0 {
		return records[i].Namespace, nil
	}
	return "", cmp.Or[error](err, errNoRecord)
}

// NamespaceOfRunning is NamespaceOf for a caller that has no name, while the cluster has machines.
func (c *Cluster) NamespaceOfRunning(ctx context.Context, revision *v1.ClusterRevisionSpec) (string, error) {
	found, err := List[Object](ctx, c, clusterv1.GroupVersion.WithResource("clusters"), Query{Labels: v1.LabelClusterID + "=" + revision.ID})
	if len(found) > 0 {
		return found[0].Namespace, nil
	}
	return "", cmp.Or[error](err, errNoRecord)
}

// Core names a resource of Kubernetes' core group.
var Core = corev1.SchemeGroupVersion.WithResource
