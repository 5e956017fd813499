package review_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func TestSiteSaysWhichNamespacesMayUseIt(t *testing.T) {
	image, tenant := newImage("first", "1.34.3"), newCluster("1.34")
	tenant.Namespace = "team"

	m := holding(newSite("here"), image)
	require.Contains(t, refused(t, m.review(tenant)), `does not allow clusters in namespace "team"`)

	revision := accepted(t, m.review(newSite("here", "team", "secret"), tenant)).Revision
	require.Empty(t, revision.Site.AllowedNamespaces, "a tenant can read its revision")
	require.Contains(t, refused(t, m.review(newSite("here", "team"), newCluster("1.34"))), `namespace "default"`)
}

func TestWhatMayArriveIsOnlyAWarning(t *testing.T) {
	named := newCluster("1.34")
	named.Spec.Image = "first"
	for _, test := range []struct {
		m      *manager
		object spec.Object
		place  string
	}{
		{holding(), newCluster("1.34"), "demo spec.site"},
		{holding(), newImage("first", "1.34.3"), "first spec.site"},
		{holding(newSite("here")), newCluster("1.34"), "demo spec.version"},
		{holding(newSite("here")), named, "demo spec.image"},
		{holding(newSite("here", "team")), newCluster("1.34"), "demo spec.site"},
	} {
		require.Equal(t, []string{"error " + test.place}, places(test.m.review(test.object).Findings))
		test.m.MayArrive = true
		result := test.m.review(test.object)
		require.Equal(t, []string{"warning " + test.place}, places(result.Findings))
		require.Empty(t, result.Clusters)
	}
}

func TestNoArrivalCuresAMistakeOrATie(t *testing.T) {
	m := holding(newSite("here"), newImage("a", "1.34.3"), newImage("b", "1.34.3"))
	m.MayArrive = true
	require.Contains(t, refused(t, m.review(newCluster("1.34"))), "2 NodeImages")
	require.Contains(t, refused(t, m.review(newCluster("latest"))), "not a Kubernetes version")
}

func TestNothingIsBuiltOnAnInvalidStoredObject(t *testing.T) {
	broken := newSite("here")
	broken.Spec.Local.CIDR = "junk"
	m := holding(broken, newImage("first", "1.34.3"))
	require.Contains(t, refused(t, m.review(newCluster("1.34"))), `the stored Site "here" is not valid: spec.local.cidr`)

	m = holding(newSite("here"), newImage("first", "1.34"))
	require.Contains(t, refused(t, m.review(newCluster("1.34"))), `the stored NodeImage "first" is not valid: spec.version`)
}

// The cluster controller takes Clusters[0] of any result that is not refused.
func TestOneClusterIsEitherRefusedOrResolved(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	mostly := func(usual string, others ...string) string {
		if random.IntN(6) > 0 {
			return usual
		}
		return others[random.IntN(len(others))]
	}
	resolved := 0
	for range 2000 {
		at, image := newSite(mostly("here", "there")), newImage(mostly("first", "Bad"), mostly("1.34.3", "1.34", "1.35.0", ""))
		at.Spec.Local = map[string]*v1.LocalSite{"": {}, "bad": {CIDR: "junk"}, "none": nil}[mostly("", "bad", "none")]
		image.Spec.Site = mostly("here", "there", "")
		cluster := newCluster(mostly("1.34", "1.35", "1.0", ""))
		cluster.Namespace, cluster.Spec.Site, cluster.Spec.Image = mostly("default", "team"), mostly("here", "there", ""), mostly("", "first", "other")

		var held, given []spec.Object
		for _, object := range []spec.Object{at, image} {
			switch mostly("held", "given", "given", "absent") {
			case "held":
				held = append(held, object)
			case "given":
				given = append(given, object)
			}
		}
		m := holding(held...)
		if mostly("new", "running") == "running" {
			m.Held.Running = running(t).Held.Running
		}
		result := m.review(append(given, cluster)...)
		if !result.Findings.Refused() {
			require.Len(t, result.Clusters, 1, "%+v %+v %+v", at, image, cluster)
			resolved++
		}
		for _, f := range result.Findings {
			require.NotEmpty(t, f.Cure)
		}
	}
	require.Greater(t, resolved, 200)
}
