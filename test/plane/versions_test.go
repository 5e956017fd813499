//go:build linux

package plane

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/buildinfo"
	"github.com/slipway-k8s/slipway/test/harness"
)

func TestVersionsCheckReadsALiveManager(t *testing.T) {
	t.Parallel()
	definition, err := os.ReadFile(harness.Assets(t, "upstream", "cluster-api", "crds", "clusterctl.cluster.x-k8s.io_providers.yaml"))
	require.NoError(t, err)
	p := harness.NewUnprivilegedPlane(t).Up(t)
	c := p.Client(t)
	builtin := harness.Decode[buildinfo.Versions](t, p.Must(t, "version", "-o", "json"))
	check := func(t *testing.T, code int) (pins map[string]string, findings string) {
		t.Helper()
		result := p.Run(t, "versions", "check", "-o", "json")
		require.Equal(t, code, result.Code, result.Stdout+result.Stderr)
		pins = map[string]string{}
		for _, pin := range harness.Decode[struct{ Components []v1.Pin }](t, result).Components {
			pins[pin.Name] = pin.Version
		}
		return pins, result.Stdout
	}

	t.Run("with no Stack, the built-in Cluster API", func(t *testing.T) {
		pins, _ := check(t, 0)
		assert.Equal(t, map[string]string{"cluster-api": builtin.ClusterAPI}, pins)
	})

	t.Run("clusterctl's inventory, with the management cluster", func(t *testing.T) {
		var crd apiextensionsv1.CustomResourceDefinition
		require.NoError(t, yaml.Unmarshal(definition, &crd))
		require.NoError(t, client.IgnoreAlreadyExists(c.Create(t.Context(), &crd)))
		for _, entry := range [][3]string{
			{"CoreProvider", "cluster-api", "v1.12.7"}, {"BootstrapProvider", "kubeadm", "v1.12.7"}, {"InfrastructureProvider", "proxmox", "v0.9.0"},
			{"IPAMProvider", "in-cluster", "v1.0.3"}, {"InfrastructureProvider", "aws", "v2.9.0"},
		} {
			provider := &unstructured.Unstructured{Object: map[string]any{
				"apiVersion": "clusterctl.cluster.x-k8s.io/v1alpha3", "kind": "Provider", "type": entry[0], "providerName": entry[1], "version": entry[2],
				"metadata": map[string]any{"namespace": "default", "name": strings.ToLower(entry[0]) + "-" + entry[1]},
			}}
			harness.Eventually(t, func(collect *assert.CollectT) { assert.NoError(collect, c.Create(t.Context(), provider)) })
		}
		pins, findings := check(t, 2)
		assert.Equal(t, map[string]string{"cluster-api": "v1.12.7", "proxmox": "v0.9.0", "ipam-in-cluster": "v1.0.3", "management-kubernetes": builtin.Kubernetes}, pins)
		assert.Contains(t, findings, "proxmox v0.9.0 needs ipam-in-cluster v1.1.0 or later, not v1.0.3")
		assert.Contains(t, findings, "1.31 to 1.35 for the management cluster, not management-kubernetes")
		assert.Contains(t, findings, `not checked: the InfrastructureProvider \"aws\"`)
	})

	t.Run("a Stack comes first", func(t *testing.T) {
		// It names no provider, so the manager has nothing to fetch.
		require.NoError(t, c.Create(t.Context(), &v1.Stack{
			ObjectMeta: metav1.ObjectMeta{Name: v1.StackName},
			Spec:       v1.StackSpec{Components: map[string]v1.StackComponent{"kubernetes": {Version: "v1.37.1"}, "cilium": {Version: "1.20.2"}}},
		}))
		p.Must(t, "stack", "apply")
		pins, findings := check(t, 0)
		assert.Equal(t, map[string]string{"cluster-api": builtin.ClusterAPI, "kubernetes": "v1.37.1", "cilium": "1.20.2"}, pins)
		assert.Contains(t, findings, "cilium 1.20.2 declares only kubernetes 1.33 to 1.36, not v1.37.1")
	})
}
