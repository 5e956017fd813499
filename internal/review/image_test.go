package review_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestImageChoice(t *testing.T) {
	elsewhere := newImage("elsewhere", "1.34.11")
	elsewhere.Spec.Site = "there"
	m := holding(newSite("here"), newSite("there"), elsewhere, newImage("nine", "1.34.9"), newImage("ten", "v1.34.10"),
		newImage("twin-b", "1.34.2"), newImage("twin-a", "1.34.2"), newImage("next", "1.35.0"))

	for _, test := range []struct{ name, version, image, chosen, refusal string }{
		{name: "newest patch, by number", version: "1.34", chosen: "ten"},
		{name: "exact patch", version: "1.34.9", chosen: "nine"},
		{name: "patch zero", version: "1.35.0", chosen: "next"},
		{name: "tie", version: "1.34.2", refusal: "2 NodeImages hold Kubernetes 1.34.2; set spec.image to one of: twin-a, twin-b"},
		{name: "named", version: "1.34", image: "twin-b", chosen: "twin-b"},
		{name: "named, of another version", version: "1.34", image: "next", refusal: "holds Kubernetes 1.35.0"},
		{name: "named, at another site", version: "1.34", image: "elsewhere", refusal: `is at site "there"`},
		{name: "only at another site", version: "1.34.11", refusal: "(1.35.0, 1.34.10, 1.34.9, 1.34.2)"},
		{name: "minor that is a prefix", version: "1.3", refusal: "no NodeImage with Kubernetes 1.3;"},
	} {
		t.Run(test.name, func(t *testing.T) {
			cluster := newCluster(test.version)
			cluster.Spec.Image = test.image
			if test.refusal != "" {
				require.Contains(t, refused(t, m.review(cluster)), test.refusal)
				return
			}
			revision := accepted(t, m.review(cluster)).Revision
			require.Equal(t, test.chosen, revision.ImageName)
			require.Equal(t, test.chosen, revision.Image.Ref)
			require.Regexp(t, `^1\.\d+\.\d+$`, revision.Image.Version)
		})
	}
}

func TestStoredImageCanBeRespeltButNotChanged(t *testing.T) {
	m := holding(newSite("here"), newImage("first", "1.34.3"))
	respelt := newImage("first", "v1.34.3")
	respelt.Spec.Arch = "amd64"
	require.Empty(t, m.review(respelt).Findings)
	require.Contains(t, refused(t, m.review(newImage("first", "1.34.4"))), "cannot be changed")
}
