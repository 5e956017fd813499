package review_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

func stackWith(name string, pin v1.StackComponent) *v1.Stack {
	return &v1.Stack{ObjectMeta: metav1.ObjectMeta{Name: v1.StackName}, Spec: v1.StackSpec{Components: map[string]v1.StackComponent{name: pin}}}
}

func TestANewVersionIsHeldToTheStack(t *testing.T) {
	m := withMinors(30, 31, 32, 37)
	require.Contains(t, refused(t, m.review(newCluster("1.30"))), "spec.version: Kubernetes 1.30.1 is too old: cluster-api v1.14.2")
	lagging := newCluster("1.32")
	lagging.Spec.NodeGroups[0].Version = "1.30"
	require.Contains(t, refused(t, m.review(lagging)), "spec.nodeGroups[0].version: Kubernetes 1.30.1 is too old")

	older := stackWith("cluster-api", v1.StackComponent{Version: "v1.12.10"})
	accepted(t, m.review(older, newCluster("1.30")))
	require.Contains(t, refused(t, m.review(older, newCluster("1.37"))), "cluster-api v1.12.10")

	m.Held.Stack.Stored = older
	refused(t, m.review(newCluster("1.30")))
	older.Status.Installed = []v1.Installed{{Name: "cluster-api", Version: "v1.12.10", Mode: v1.RunUpstream}}
	accepted(t, m.review(newCluster("1.30")))
}

func TestAVersionThatRunsIsNotHeldAgainstItsCluster(t *testing.T) {
	m := withMinors(30, 31)
	m.Held.Stack.BuiltIn = "v1.13.6"
	m.start(t, newCluster("1.30")).Held.Stack.BuiltIn = "v1.14.2"

	grown := newCluster("1.30")
	grown.Spec.NodeGroups = append(grown.Spec.NodeGroups, v1.NodeGroup{Name: "more"})
	accepted(t, m.review(grown))
	accepted(t, m.review(newCluster("1.31")))
}

func TestAMalformedStackIsRefused(t *testing.T) {
	const version = "v1.14.2"
	for says, object := range map[string]*v1.Stack{
		"write name: default":          {ObjectMeta: metav1.ObjectMeta{Name: "mine"}},
		"a version is required":        stackWith("cluster-api", v1.StackComponent{}),
		"is not an image":              stackWith("cluster-api", v1.StackComponent{Version: version, Image: "manager"}),
		"has 3 images":                 stackWith("cluster-api", v1.StackComponent{Version: version, Image: "example.org/manager:v1"}),
		"neither an absolute path":     stackWith("cluster-api", v1.StackComponent{Version: version, Manifest: "releases"}),
		"not the name of a variable":   stackWith("cluster-api", v1.StackComponent{Version: version, Variables: map[string]string{"${A}": ""}}),
		"more than one line":           stackWith("cluster-api", v1.StackComponent{Version: version, Variables: map[string]string{"A": "x\n---"}}),
		"only its version is recorded": stackWith("cilium", v1.StackComponent{Version: "1.20.2", Image: "example.org/cilium:v1"}),
	} {
		require.Contains(t, refused(t, holding().review(object)), says)
	}
}
