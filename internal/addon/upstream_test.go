package addon_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/crdschema"
	"github.com/slipway-k8s/slipway/test/harness"
)

// notAtHand are the charts whose values the test assets lack. The README says so.
var notAtHand = []string{
	"cert-manager", "crd.projectcalico.org.v1", "csi-driver-nfs", "flux2", "kamaji", "metrics-server", "talos-cloud-controller-manager", "tigera-operator", "traefik",
}

// everyAddon has each built-in add-on, in each of the forms that it takes.
func everyAddon(t *testing.T) (addons []v1.ClusterAddonSpec) {
	t.Helper()
	const extras = `{apiServer: {certSANs: [api.example.org]}, addons: {network: {hubble: true, nodeSelector: {edge: "true"}}, ingress: {apiHost: api.example.org},
  flux: {url: "ssh://git@git.example.org/fleet.git", path: clusters/prod, deployKey: deploy, sopsKey: sops}}}`
	facts := v1.SiteFacts{DiskTypes: []string{"fast"}, ShareTypes: []string{"nfs"}}
	for _, kind := range []string{"proxmox", "openstack", "vsphere"} {
		for _, asked := range []string{"{}", extras, "{addons: {network: {plugin: calico}, csrApprover: {enabled: false}}}"} {
			addons = append(addons, newLab(t, kind).with(asked).planned(facts).Addons()...)
		}
	}
	addons = append(addons, newLab(t, "talos").with(`{bootstrap: talos, version: "1.35", addons: {kamaji: {enabled: true}}}`).addons()...)
	return append(addons, newLab(t, "proxmox").on(withBGP).with(extras).addons()...)
}

type schema struct {
	Properties map[string]schema `json:"properties"`
}

// chart is what its makers say that it takes.
type chart struct {
	values map[string]any
	schema schema
}

func upstreamCharts(t *testing.T) map[string]chart {
	t.Helper()
	read := func(folder, name string, into any) {
		data, err := os.ReadFile(filepath.Join(folder, name))
		if !errors.Is(err, fs.ErrNotExist) {
			require.NoError(t, errors.Join(err, yaml.Unmarshal(data, into)))
		}
	}
	files, err := filepath.Glob(harness.Assets(t, "upstream", "charts", "*", "Chart.yaml"))
	require.NoError(t, err)
	charts := map[string]chart{}
	for _, file := range files {
		var c chart
		var metadata struct{ Name string }
		read(filepath.Dir(file), "Chart.yaml", &metadata)
		read(filepath.Dir(file), "values.yaml", &c.values)
		read(filepath.Dir(file), "values.schema.json", &c.schema)
		charts[metadata.Name] = c
	}
	return charts
}

// strangers lists the values that a chart does not have, or has with another type. A map that it leaves empty takes any key.
func (c chart) strangers(path string, ours map[string]any) (found []string) {
	for key, our := range ours {
		their, inValues := c.values[key]
		below, inSchema := c.schema.Properties[key]
		ourMap, isMap := our.(map[string]any)
		theirMap, _ := their.(map[string]any)
		switch {
		case !inValues && !inSchema:
			found = append(found, path+key)
		case their != nil && their != "" && reflect.TypeOf(their) != reflect.TypeOf(our):
			found = append(found, fmt.Sprintf("%s%s is a %T", path, key, their))
		case isMap && len(theirMap)+len(below.Properties) > 0:
			found = append(found, chart{theirMap, below}.strangers(path+key+".", ourMap)...)
		}
	}
	return found
}

func TestEveryValueExistsInItsChart(t *testing.T) {
	charts, checked, unchecked := upstreamCharts(t), map[string]bool{}, map[string]bool{}
	// Its templates read this, and its values.yaml shows it only in a comment.
	charts["openstack-cinder-csi"].values["secret"].(map[string]any)["name"] = ""
	for _, a := range everyAddon(t) {
		if a.Chart == nil {
			continue
		}
		if c, atHand := charts[a.Chart.Name]; atHand {
			checked[a.Chart.Name] = true
			assert.Empty(t, c.strangers("", defaultsOf(t, a)), a.Name)
		} else {
			unchecked[a.Chart.Name] = true
		}
	}
	assert.Equal(t, notAtHand, slices.Sorted(maps.Keys(unchecked)))
	// The autoscaler runs beside the manager, from no chart.
	delete(charts, "cluster-autoscaler")
	assert.ElementsMatch(t, slices.Collect(maps.Keys(charts)), slices.Collect(maps.Keys(checked)))

	mistakes := map[string]any{"hubble": map[string]any{"rely": true}, "rollOutCiliumPods": "yes"}
	assert.ElementsMatch(t, []string{"hubble.rely", "rollOutCiliumPods is a bool"}, charts["cilium"].strangers("", mistakes))
}

func TestCiliumsAndFluxsObjectsPassTheirCRDs(t *testing.T) {
	crds := crdschema.New(os.DirFS(harness.Assets(t, "upstream", "charts", "cilium", "crds")), os.DirFS(harness.Assets(t, "upstream", "charts", "flux", "crds")))
	kinds := map[string]bool{}
	for _, a := range everyAddon(t) {
		if a.Name != "service-addresses" && a.Name != "flux-sync" && a.Name != "hosted-control-planes" {
			continue
		}
		for _, object := range objectsOf(t, a) {
			if object.GetKind() == "Namespace" {
				continue
			}
			violations, err := crds.Violations(object)
			require.NoError(t, err)
			assert.Empty(t, violations, object.GetKind())
			kinds[object.GetKind()] = true
		}
	}
	example, err := os.ReadFile(filepath.Join(harness.Root(), "examples", "gitops", "flux", "sync.yaml"))
	require.NoError(t, err)
	for document := range strings.SplitSeq(string(example), "---\n") {
		object := &unstructured.Unstructured{}
		require.NoError(t, yaml.Unmarshal([]byte(document), object))
		violations, err := crds.Violations(object)
		require.NoError(t, err)
		assert.Empty(t, violations, "the example's %s", object.GetKind())
	}
	assert.Equal(t, []string{
		"CiliumBGPAdvertisement", "CiliumBGPClusterConfig", "CiliumBGPPeerConfig", "CiliumL2AnnouncementPolicy", "CiliumLoadBalancerIPPool", "GitRepository", "Kustomization",
	}, slices.Sorted(maps.Keys(kinds)))
}
