package simulated

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/test/harness"
)

// patches has a tenant patch its cluster, at a Site that allows all it can.
func patches(t *testing.T, p *harness.Plane) {
	c := clusterOn(t, p, "patched")
	tenant := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "tenant"}}
	require.NoError(t, c.admin.Create(t.Context(), tenant))
	c.must("apply", "-f", p.Write(t, "open.yaml", `
{apiVersion: slipway.dev/v1, kind: Site, metadata: {name: open}, spec: {local: {}, allowedNamespaces: [tenant], allowedPatches: [
  {kind: KubeadmControlPlane, path: /spec}, {kind: Cluster, path: /spec}, {kind: MachineHealthCheck, path: /spec}]}}
---
{apiVersion: slipway.dev/v1, kind: NodeImage, metadata: {name: open}, spec: {site: open, ref: open, version: 1.33.4, os: debian}}`))
	editor := filepath.Join(p.Dir, p.Write(t, "editor.kubeconfig", c.must("kubeconfig", "--manager", "-n", "tenant", "--role", "editor").Stdout))
	apply := func(patch string) harness.Result {
		return p.Run(t, "apply", "--kubeconfig", editor, "--yes", "--wait", "-f", p.Write(t, "patched.yaml",
			"{apiVersion: slipway.dev/v1, kind: ManagedCluster, metadata: {name: patched}, spec: {site: open, version: 1.33, deletionProtection: true, patches: ["+patch+"]}}"))
	}

	const config = "{kind: KubeadmControlPlane, path: /spec/kubeadmConfigSpec"
	for patch, refusal := range map[string]string{
		config + "/files/-, value: {path: /x, contentFrom: {secret: {name: site-login, key: token}}}}": "no patch may refer to a Secret",
		config + "/files/0/contentFrom/secret, value: {name: patched-ca, key: tls.key}}":               "no patch may refer to a Secret",
		config + ", value: {users: [{name: x, passwdFrom: {secret: {name: other-ca, key: k}}}]}}":      "no patch may refer to a Secret",
		"{kind: Cluster, path: /spec/infrastructureRef/name, value: other}":                            "Slipway's to set",
		"{kind: Cluster, path: /spec, value: {}}":                                                      "Slipway's to set",
		"{kind: Cluster, path: /metadata/namespace, value: default}":                                   "not a JSON Pointer below /spec",
		"{kind: MachineHealthCheck, path: /spec/clusterName, value: other}":                            "Slipway's to set",
		"{kind: LocalCluster, path: /spec/directory, value: /etc/x}":                                   `site "open" does not allow patches here`,
		config + "/ntp/enabeld, value: true}":                                                          "unknown field spec.kubeadmConfigSpec.ntp.enabeld",
		// Only Cluster API's webhook knows this rule.
		config + "/files/-, value: {path: /etc/slipway/kube-proxy.yaml}}": "the API server would refuse this",
	} {
		result := apply(patch)
		assert.Equal(t, 2, result.Code, patch)
		assert.Contains(t, result.Stderr, refusal, patch)
	}

	result := apply(config + "/ntp, value: {enabled: true, servers: [ntp.example.org]}}")
	require.Zero(t, result.Code, result.Stderr)
	assert.Contains(t, result.Stderr, `patch KubeadmControlPlane: add /spec/kubeadmConfigSpec/ntp = {"enabled":true,"servers":["ntp.example.org"]}`)
	var stored controlplanev1.KubeadmControlPlaneList
	require.NoError(t, c.admin.List(t.Context(), &stored, client.InNamespace("tenant")))
	assert.Equal(t, []string{"ntp.example.org"}, stored.Items[0].Spec.KubeadmConfigSpec.NTP.Servers)

	require.ErrorContains(t, c.admin.Delete(t.Context(), tenant), "cluster patched is protected", "the namespace would take the machines along")
}
