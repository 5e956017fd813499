package sitetest

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/test/harness"
)

// Kind is a kind of site whose tests start from its example.
type Kind struct {
	site.Provider
	// FirstRenderer is the revision of the renderer that brought it.
	FirstRenderer int
	// Repositories name the upstream projects whose CRDs it renders for, beside Cluster API.
	Repositories []string
}

func (k Kind) folder() string { return filepath.Join(harness.Root(), "examples", k.Kind()) }

// Lab has the example's Site, with some edits.
func (k Kind) Lab(t testing.TB, edits ...Edit) *Lab {
	t.Helper()
	l := ExampleLab(t, site.Providers{k.Provider}, k.folder())
	for _, edit := range edits {
		l.Apply(edit)
	}
	return l
}

// Conform runs the suite, and holds the example, the frozen revisions and some variants to upstream's CRDs.
func (k Kind) Conform(t *testing.T, variants ...Edit) {
	t.Helper()
	var crds []string
	for _, repository := range k.Repositories {
		crds = append(crds, harness.Assets(t, "upstream", repository, "crds"))
	}
	sample := k.Lab(t)
	Run(t, k.Provider, sample.Site, sample.Image, crds...)
	objects := slices.Concat(Frozen(t, k.Provider, "prod", k.FirstRenderer), Example(t, k.Provider, k.folder()))
	for _, variant := range variants {
		more, err := k.Lab(t, variant).Start().Renderer().All()
		require.NoError(t, err)
		objects = append(objects, more...)
	}
	RequireFit(t, objects, append(crds, harness.Assets(t, "upstream", "cluster-api", "crds"))...)
}

// Refuses wants each edit to draw just one error, which has its text.
func (k Kind) Refuses(t *testing.T, edits map[string]Edit) {
	t.Helper()
	for want, edit := range edits {
		t.Run(want, func(t *testing.T) { k.Lab(t, edit).Refuses(want) })
	}
}

// Rendered starts the example's cluster with some edits, and returns its objects as JSON.
func (k Kind) Rendered(t *testing.T, edits ...Edit) string {
	t.Helper()
	objects, err := k.Lab(t, edits...).Start().Renderer().All()
	require.NoError(t, err)
	return encode(t, objects)
}

// Replaces reports whether a running cluster's machines are made from something else after an edit and a refresh.
func (k Kind) Replaces(t *testing.T, edit Edit) bool {
	t.Helper()
	l := k.Lab(t)
	before := encode(t, MachineSources(t, l.Start()))
	l.Apply(edit).Cluster.Spec.Revision = "refreshed"
	return before != encode(t, MachineSources(t, l.Start()))
}
