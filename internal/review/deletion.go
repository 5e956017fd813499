package review

import (
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// Deletion refuses to delete a Site or NodeImage that any of the revisions uses.
func Deletion(findings *finding.List, object v1.ObjectRef, revisions []v1.ClusterRevision) {
	if users := Users(object, revisions); users != nil {
		findings.About(object).Field("metadata.name").Error("it is in use by "+finding.Count(len(users), "cluster"), "first delete "+finding.Choices(users))
	}
}

// Users lists, as NAMESPACE/NAME, the clusters that use a Site or NodeImage.
func Users(object v1.ObjectRef, revisions []v1.ClusterRevision) (users []string) {
	for _, revision := range revisions {
		if object.Kind == v1.KindSite && object.Name == revision.Spec.Cluster.Site ||
			object.Kind == v1.KindNodeImage && usesImage(&revision.Spec, object.Name) {
			users = append(users, revision.Namespace+"/"+revision.Name)
		}
	}
	return users
}

// usesImage also counts the images that a rollout passes through or has yet to leave.
func usesImage(revision *v1.ClusterRevisionSpec, name string) bool {
	for _, image := range revision.GroupImages {
		if image.Name == name {
			return true
		}
	}
	return revision.ImageName == name || revision.Rollout != nil && slices.Contains(revision.Rollout.Images, name)
}
