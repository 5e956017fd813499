package simulated

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/test/harness"
)

// gitOpsExample makes the requests that Flux makes, with the credential that the guide gives it.
func gitOpsExample(t *testing.T, p *harness.Plane) {
	c := clusterOn(t, p, "prod")
	config, err := clientcmd.RESTConfigFromKubeConfig([]byte(c.must("kubeconfig", "--manager", "--role", "editor", "--ttl", "30d").Stdout))
	require.NoError(t, err)
	flux := harness.NewClient(t, config)
	sync := func(file string) {
		for _, options := range [][]client.ApplyOption{{client.DryRunAll}, nil} {
			object := &unstructured.Unstructured{}
			require.NoError(t, yaml.Unmarshal([]byte(file), object))
			require.NoError(t, flux.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(object), append(options, client.FieldOwner("kustomize-controller"), client.ForceOwnership)...))
		}
	}
	example, err := os.ReadFile(filepath.Join(harness.Root(), "examples", "gitops", "cluster.yaml"))
	require.NoError(t, err)
	for _, name := range []string{"fleet-deploy-key", "fleet-sops-key"} {
		c.storeSecret(name, "", true)
	}
	sync(string(example))
	c.awaitReady()
	c.awaitAddons("flux-keys  Ready", "flux 2.18.3 Ready", "flux-sync  Ready")

	smaller := strings.Replace(string(example), "replicas: 2", "replicas: 1", 1)
	id := harness.Decode[planned](t, c.must("plan", "-o", "json", "-f", p.Write(t, "prod.yaml", smaller))).Clusters[0].ID
	sync(smaller)
	require.Contains(t, c.await(v1.ConditionStalled, v1.ReasonAwaitingApproval).Cure, id)
	require.Len(t, c.names("default"), 2)
	sync(strings.Replace(smaller, "  annotations:\n", "  annotations:\n    slipway.dev/approved-plan: \""+id+"\"\n", 1))
	c.awaitCount(1)
	require.ErrorContains(t, flux.Delete(t.Context(), c.stored()), "deletionProtection")
}
