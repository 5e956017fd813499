package all_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/site/all"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/test/harness"
)

const schematic = "ce4c980550dd2ab1b17bbf2b08801c7eb59418eafe8f279833297925d67c7515"

// lab is the Site of an example, with the cluster prod.
type lab struct{ *sitetest.Lab }

func newLab(t *testing.T, example string) lab {
	t.Helper()
	return lab{sitetest.ExampleLab(t, all.Providers(), filepath.Join(harness.Root(), "examples", example))}
}

// talosLab has, in place of the example's image, one of a release of Talos.
func talosLab(t *testing.T, example, talos string) lab {
	t.Helper()
	l := newLab(t, example).with(`{bootstrap: talos, version: "1.32"}`)
	l.Image = l.talosImage(talos)
	if settings := l.Site.Spec.OpenStack; settings != nil {
		settings.Network = "routed"
	}
	return l
}

func hostedLab(t *testing.T, example string) lab {
	t.Helper()
	return newLab(t, example).at("{kamaji: {host: default/hosting}}").with("{controlPlane: {type: kamaji, replicas: 2}}")
}

func (l lab) talosImage(talos string) *v1.NodeImage {
	image := &v1.NodeImage{Spec: v1.NodeImageSpec{Site: l.Site.Name, Ref: "talos-v" + talos, OS: "talos", Talos: v1.TalosImage{Version: talos, Schematic: schematic}}}
	image.Name = image.Spec.Ref
	return image
}

func (l lab) lay(text string, over any) lab {
	l.T.Helper()
	require.NoError(l.T, yaml.UnmarshalStrict([]byte(text), over))
	return l
}

// with lays fields over the cluster's spec, and at over the Site's.
func (l lab) with(text string) lab { return l.lay(text, &l.Cluster.Spec) }
func (l lab) at(text string) lab   { return l.lay(text, &l.Site.Spec) }

// run starts the cluster, with one ready node in each group.
func (l lab) run() review.Cluster {
	l.T.Helper()
	cluster, ref := l.Start(), spec.Ref(l.Cluster)
	l.Held.Machines[ref] = nil
	for _, group := range spec.Groups(&cluster.Revision.Cluster) {
		name, version := group+"-1", cluster.Revision.ImageOf(group).Spec.Version
		l.Held.Machines[ref] = append(l.Held.Machines[ref], explain.Machine{Name: name, Node: name, Group: group, Phase: explain.Ready, Version: version})
	}
	return cluster
}

// next resolves the cluster, and leaves what runs as it is.
func (l lab) next() review.Cluster {
	l.T.Helper()
	result := l.Review(l.T.Context())
	require.Empty(l.T, sitetest.Sentences(result.Findings.Errors()))
	return result.Clusters[0]
}

func (l lab) render() render.Objects {
	l.T.Helper()
	objects, err := l.next().Renderer().All()
	require.NoError(l.T, err)
	return objects
}

// refuses wants just one error.
func (l lab) refuses(text string) {
	l.T.Helper()
	sitetest.RequireFindings(l.T, l.Review(l.T.Context()).Findings.Errors(), text)
}
