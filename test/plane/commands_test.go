//go:build linux

package plane

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/cli"
	"github.com/slipway-k8s/slipway/test/harness"
)

func TestARefusedApplyStoresNothing(t *testing.T) {
	t.Parallel()
	p := harness.NewUnprivilegedPlane(t).Up(t)
	site := p.Write(t, "site.yaml", siteYAML+"---\n"+imageYAML)

	t.Run("every mistake comes in one run, the manager's too", func(t *testing.T) {
		result := p.Run(t, "apply", "-f", site, "-f", p.Write(t, "cluster.yaml", `apiVersion: slipway.dev/v1
kind: ManagedCluster
metadata: {name: demo}
spec:
  site: local
  version: 1.30
  controlPlane:
    replicas: 2
  nodegroups: []
`))
		assert.Equal(t, 2, result.Code)
		assert.Empty(t, result.Stdout)
		assert.Regexp(t, `cluster.yaml:6: error: spec.version: .* Kubernetes 1\.30\n  fix: .*1\.34\.3`, result.Stderr)
		assert.Regexp(t, `cluster.yaml:8: error: spec.controlPlane.replicas: .*\n  fix: use 1 or 3`, result.Stderr)
		assert.Regexp(t, `cluster.yaml:9: error: .*\n  fix: write "nodeGroups"`, result.Stderr)
		assert.Regexp(t, `site.yaml:5: error: spec.local: .*root.*\n  fix: `, result.Stderr)
	})

	t.Run("as JSON", func(t *testing.T) {
		result := p.Run(t, "apply", "-o", "json", "-f", site)
		assert.Equal(t, 2, result.Code)
		findings := harness.Decode[struct{ Findings []v1.Finding }](t, result).Findings
		require.NotEmpty(t, findings)
		assert.Equal(t, v1.ObjectRef{Kind: v1.KindSite, Name: "local"}, findings[0].Object)
		assert.Equal(t, "site.yaml", findings[0].File)
	})

	t.Run("a namespace that does not exist", func(t *testing.T) {
		result := p.Run(t, "apply", "-n", "nowhere", "-f", p.Write(t, "other.yaml",
			`{apiVersion: slipway.dev/v1, kind: ManagedCluster, metadata: {name: a}, spec: {site: local, version: "1.34"}}`))
		assert.Equal(t, 2, result.Code)
		assert.Contains(t, result.Stderr, `has no namespace "nowhere"`)
	})

	admin := p.Client(t)
	for _, list := range []client.ObjectList{&v1.SiteList{}, &v1.NodeImageList{}, &v1.ManagedClusterList{}, &v1.ClusterPlanList{}} {
		require.NoError(t, admin.List(t.Context(), list))
		assert.Zero(t, meta.LenList(list), "%T", list)
	}
}

func TestNoLibraryAddsAFlag(t *testing.T) {
	t.Parallel()
	// This process does not link Kubernetes' servers, and the binary does.
	var own strings.Builder
	require.Zero(t, cli.Run(t.Context(), []string{"get", "--help"}, cli.Env{Stdout: &own}))
	p := harness.NewPlane(t, harness.Binary(t))
	assert.Equal(t, own.String(), p.Must(t, "get", "--help").Stdout)
	assert.Regexp(t, `^slipway version \S+\n$`, p.Must(t, "--version").Stdout)
}

func TestLookingAndDeleting(t *testing.T) {
	t.Parallel()
	p := harness.NewUnprivilegedPlane(t).Up(t)
	admin := p.Client(t)

	empty := p.Must(t, "get")
	assert.Empty(t, empty.Stdout)
	assert.Contains(t, empty.Stderr, "There are no ManagedClusters")
	assert.JSONEq(t, `{"apiVersion": "v1", "kind": "List", "items": []}`, p.Must(t, "get", "-o", "json").Stdout)

	for _, document := range []string{siteYAML, imageYAML, clusterYAML("alpha", `site: local, version: "1.34"`), clusterYAML("sites", `site: local, version: "1.34"`)} {
		require.NoError(t, admin.Create(t.Context(), object(t, document)))
	}

	t.Run("get", func(t *testing.T) {
		assert.Regexp(t, `^NAMESPACE +NAME +SITE.*\ndefault +alpha +local.*\ndefault +sites `, p.Must(t, "get", "-A").Stdout)
		assert.Regexp(t, `^NAME +SITE +VERSION +OS.*\ndebian +local +1\.34\.3 +debian`, p.Must(t, "get", "images").Stdout)
		assert.NotContains(t, p.Must(t, "get", "alpha").Stdout, "sites ")
		assert.Equal(t, v1.KindSite, harness.Decode[v1.Site](t, p.Must(t, "get", "site/local", "-o", "json")).Kind)
		assert.Equal(t, "sites", harness.Decode[v1.ManagedCluster](t, p.Must(t, "get", "cluster", "sites", "-o", "json")).Name)
	})

	t.Run("what get prints can be read again", func(t *testing.T) {
		p.Must(t, "validate",
			"-f", p.Write(t, "1.yaml", p.Must(t, "get", "sites", "-o", "yaml").Stdout),
			"-f", p.Write(t, "2.json", p.Must(t, "get", "images", "-o", "json").Stdout),
			"-f", p.Write(t, "3.yaml", p.Must(t, "get", "alpha", "-o", "yaml").Stdout))
	})

	t.Run("a wrong name is answered with the likely one", func(t *testing.T) {
		for _, command := range []string{"get", "describe", "kubeconfig", "delete"} {
			result := p.Run(t, command, "alhpa")
			assert.Equal(t, 1, result.Code, command)
			assert.Contains(t, result.Stderr, `write "alpha"`, command)
		}
	})

	t.Run("the shell completes live names", func(t *testing.T) {
		assert.Regexp(t, `^alpha\nsites\n:`, p.Must(t, "__complete", "describe", "").Stdout)
		assert.Regexp(t, `^debian\n:`, p.Must(t, "__complete", "delete", "image", "").Stdout)
	})

	t.Run("the manager can be named as in kubectl", func(t *testing.T) {
		cmd := p.Command("get", "--kubeconfig", p.Home.Kubeconfig(), "--context", "slipway")
		cmd.Env = append(cmd.Env, "SLIPWAY_HOME="+p.Dir+"/elsewhere")
		assert.Contains(t, harness.MustExec(t, cmd).Stdout, "alpha")
		assert.Equal(t, 2, p.Run(t, "get", "--kubeconfig", p.Home.Kubeconfig(), "--context", "other").Code)
		assert.Equal(t, 2, p.Run(t, "get", "-n", "a/b").Code)
		assert.Equal(t, 2, p.Run(t, "down", "--kubeconfig", "another").Code)
	})

	t.Run("delete", func(t *testing.T) {
		unasked := p.Run(t, "delete", "alpha")
		assert.Equal(t, 2, unasked.Code)
		assert.Contains(t, unasked.Stderr, "--yes")
		assert.Equal(t, 1, p.Run(t, "delete", "--yes", "alpha", "beta").Code)
		assert.Equal(t, 2, p.Run(t, "delete", "--yes", "--timeout", "-1s", "alpha").Code)
		orphaning := admin.Delete(t.Context(), object(t, clusterYAML("alpha", "")), client.PropagationPolicy(metav1.DeletePropagationOrphan))
		require.ErrorContains(t, orphaning, "while keeping its machines")
		p.Must(t, "get", "alpha")

		assert.Equal(t, "managedcluster/alpha deleted\n", p.Must(t, "delete", "--yes", "--ignore-not-found", "alpha", "beta").Stdout)
		assert.Equal(t, "nodeimage/debian deleted\n", p.Must(t, "delete", "-f", "2.json").Stdout)
		assert.Equal(t, "managedcluster/sites deleted\nsite/local deleted\n", p.Must(t, "delete", "--yes", "managedcluster/sites", "site/local").Stdout)
		assert.Equal(t, 1, p.Run(t, "get", "alpha").Code)
	})
}
