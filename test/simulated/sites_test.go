package simulated

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/test/harness"
)

// siteLife is an example's Site under a name of its own, and a cluster's life there.
type siteLife struct {
	name, example, exampleName string
	// replaced holds pairs of texts to change in the example.
	replaced []string
	// controlPlane is the size that it is scaled to, and peak the most machines while the whole cluster is upgraded.
	controlPlane, peak int
	// long leaves all of it to "make test-long".
	long bool
}

// TestSites has the providers' real CRDs, and the simulator in place of their managers.
func TestSites(t *testing.T) {
	p := harness.NewSimulatedPlane(t)
	installSiteCRDs(t, p)
	installOtherControlPlanes(t, p)
	t.Run("every combination", func(t *testing.T) { everyCombination(t, p) })
	for _, life := range []siteLife{
		{name: "libvirt", example: "libvirt", exampleName: "kvm", controlPlane: 1, peak: 4},
		{name: "kubevirt", example: "kubevirt", exampleName: "virt", controlPlane: 1, peak: 4},
		{name: "metal3", example: "metal3", exampleName: "metal", controlPlane: 1, peak: 4},
		{name: "no-surge", example: "metal3", exampleName: "metal", replaced: []string{"  metal3:\n", "  metal3:\n    surge: false\n"}, controlPlane: 3, peak: 5, long: true},
	} {
		t.Run(life.name, func(t *testing.T) {
			if life.long {
				harness.Long(t)
			}
			t.Parallel()
			exampleIsAccepted(t, p, life.example)
			life.live(clusterOn(t, p, life.name))
		})
	}
	exampleIsAccepted(t, p, "sidero")
}

func (l siteLife) live(c cluster) {
	example, err := os.ReadFile(filepath.Join(harness.Root(), "examples", l.example, "site.yaml"))
	require.NoError(c, err)
	renamed := append([]string{": " + l.exampleName + "\n", ": " + l.name + "\n", "name: ubuntu-", "name: " + l.name + "-"}, l.replaced...)
	documents := strings.NewReplacer(renamed...).Replace(string(example))
	_, image, _ := strings.Cut(documents, "\n---\n")
	older := strings.NewReplacer("1.35.9", "1.34.3", "1-35", "1-34").Replace(image)
	c.must("apply", "-f", c.plane.Write(c, l.name+"-site.yaml", documents+"---\n"+older))

	file := func(version string, controlPlane, workers int) string {
		return c.plane.Write(c, c.name+".yaml", fmt.Sprintf(`{apiVersion: slipway.dev/v1, kind: ManagedCluster, metadata: {name: %[1]s},
 spec: {site: %[1]s, version: %q, controlPlane: {replicas: %d}, nodeGroups: [{name: web, replicas: %d}]}}`, c.name, version, controlPlane, workers))
	}
	c.changeAsPlanned(file("1.34", 1, 1))
	var made clusterv1.Cluster
	require.NoError(c, c.admin.Get(c.Context(), c.key(), &made))
	require.Equal(c, "127.0.0.1", made.Spec.ControlPlaneEndpoint.Host, "Cluster API could dial the Site's real address")

	c.Run("scale and upgrade", func(t *testing.T) {
		harness.Long(t)
		c := clusterOn(t, c.plane, c.name)
		first := c.names("")
		c.changeAsPlanned(file("1.34", l.controlPlane, 2))
		require.Subset(c, c.names(""), first, "scaling replaces no machine")
		require.Equal(c, l.peak, c.changeAsPlanned(file("1.35", l.controlPlane, 2)).peak)
		for _, machine := range c.machines("") {
			require.Equal(c, "1.35.9", machine.Kubelet)
		}
		c.changeAsPlanned(file("1.35", 1, 1))
	})
	c.must("delete", c.name, "--yes", "--wait")
	c.requireNoInfrastructure()
}

// changeAsPlanned applies a file, and holds what happens to its plan.
func (c cluster) changeAsPlanned(file string) happened {
	c.Helper()
	promise := harness.Decode[planned](c, c.must("plan", "-f", file, "-o", "json"))
	require.NotEmpty(c, promise.Changes)
	var before []string
	for _, machine := range c.listMachines().Items {
		before = append(before, machine.Name)
	}
	history := c.record()
	c.must("apply", "-f", file, "--yes", "--wait")
	got := c.end(history)
	c.requireKept(promise, before, got)
	return got
}

func (c cluster) requireNoInfrastructure() {
	c.Helper()
	var crds apiextensionsv1.CustomResourceDefinitionList
	require.NoError(c, c.admin.List(c.Context(), &crds))
	for _, crd := range crds.Items {
		if group := crd.Spec.Group; group == "infrastructure.cluster.x-k8s.io" || group == "ipam.cluster.x-k8s.io" {
			left := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": group + "/" + crd.Status.StoredVersions[0], "kind": crd.Spec.Names.ListKind}}
			require.NoError(c, c.admin.List(c.Context(), left, client.MatchingLabels{clusterv1.ClusterNameLabel: c.name}))
			require.Empty(c, left.Items)
		}
	}
}
