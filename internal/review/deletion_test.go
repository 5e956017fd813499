package review_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/review"
)

func TestWhatAClusterRunsOnCannotBeDeleted(t *testing.T) {
	uses := func(namespace, image string) v1.ClusterRevision {
		return v1.ClusterRevision{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "demo"},
			Spec:       v1.ClusterRevisionSpec{Cluster: v1.ManagedClusterSpec{Site: "here"}, ImageName: image},
		}
	}
	for object, want := range map[v1.ObjectRef]string{
		{Kind: v1.KindSite, Name: "here"}:       "metadata.name: it is in use by 2 clusters; first delete a/demo, b/demo",
		{Kind: v1.KindNodeImage, Name: "first"}: "metadata.name: it is in use by 1 cluster; first delete a/demo",
		{Kind: v1.KindNodeImage, Name: "here"}:  "",
		{Kind: v1.KindSite, Name: "first"}:      "",
	} {
		var findings finding.List
		review.Deletion(&findings, object, []v1.ClusterRevision{uses("a", "first"), uses("b", "second")})
		require.Equal(t, want, findings.Summary(), object)
	}
}
