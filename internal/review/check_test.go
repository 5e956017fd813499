package review_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/spec"
)

func TestCheckAsksOnceAndReportsWhereTheUserCanAct(t *testing.T) {
	const site, image = "site 10.213.0.0/16", "image first"
	scaled, second, badSite, movedSite := newCluster("1.34"), newCluster("1.34"), newSite("here"), newSite("here")
	scaled.Spec.NodeGroups[0].Replicas, second.Name = new(int32(5)), "second"
	badSite.Spec.Local.CIDR, movedSite.Spec.Local.CIDR = "junk", "10.9.0.0/16"
	held := func() *manager { return holding(newSite("here"), newImage("first", "1.34.3")) }

	for name, test := range map[string]struct {
		m             *manager
		given         []spec.Object
		calls, places []string
	}{
		"all in the files": {
			holding(), []spec.Object{newSite("here"), newImage("first", "1.34.3"), newCluster("1.34"), second},
			[]string{site, image}, []string{"error here spec.local", "error first spec.ref"},
		},
		"new cluster alone": {held(), []spec.Object{newCluster("1.34")}, []string{site, image}, []string{"error demo spec.site", "error demo spec.version"}},
		"unchanged cluster": {running(t), []spec.Object{newCluster("1.34")}, nil, nil},
		"scaled cluster, on its recorded Site": {
			running(t), []spec.Object{movedSite, scaled},
			[]string{"site 10.9.0.0/16", site, image}, []string{"error here spec.local", "error demo spec.site", "error demo spec.version"},
		},
		"invalid Site":    {holding(), []spec.Object{badSite, newImage("first", "1.34.3"), newCluster("1.34")}, nil, nil},
		"invalid image":   {held(), []spec.Object{newImage("second", "1.34")}, nil, nil},
		"invalid cluster": {held(), []spec.Object{newCluster("")}, nil, nil},
	} {
		t.Run(name, func(t *testing.T) {
			test.m.provider.failing = true
			result := test.m.review(test.given...)
			require.Empty(t, test.m.provider.calls, "Documents does no I/O")

			before := len(result.Findings)
			result.Check(t.Context())
			require.ElementsMatch(t, test.calls, test.m.provider.calls)
			require.Equal(t, test.places, places(result.Findings[before:]))
		})
	}
}
