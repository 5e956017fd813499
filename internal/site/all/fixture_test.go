package all_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/site/all"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/test/harness"
)

// lab is the Site of an example, with the cluster prod.
type lab struct{ *sitetest.Lab }

func newLab(t *testing.T, example string) lab {
	t.Helper()
	return lab{sitetest.ExampleLab(t, all.Providers(), filepath.Join(harness.Root(), "examples", example))}
}

func talosLab(t *testing.T, example, release string) lab {
	t.Helper()
	return lab{newLab(t, example).WithTalos(release)}
}

func hostedLab(t *testing.T, example string) lab {
	t.Helper()
	return lab{newLab(t, example).WithKamaji()}
}

// with lays fields over the cluster's spec, and at over the Site's.
func (l lab) with(text string) lab { return lab{l.Apply(sitetest.Edit{Cluster: text})} }
func (l lab) at(text string) lab   { return lab{l.Apply(sitetest.Edit{Site: text})} }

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
