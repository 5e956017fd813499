package simulated

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/test/harness"
)

// exampleSite stores the Site and images of an example, and some more documents.
func exampleSite(t *testing.T, p *harness.Plane, folder, more string) {
	t.Helper()
	example, err := os.ReadFile(filepath.Join(harness.Root(), "examples", folder, "site.yaml"))
	require.NoError(t, err)
	p.Must(t, "apply", "-f", p.Write(t, folder+".yaml", strings.Replace(string(example), "pve.example.org:8006", "127.0.0.1:1", 1)+more))
}

func (c cluster) proxmoxFile(spec string) string {
	return c.plane.Write(c, c.name+".yaml", fmt.Sprintf("{apiVersion: slipway.dev/v1, kind: ManagedCluster, metadata: {name: %s}, spec: {site: pve, %s}}\n", c.name, spec))
}

// controlPlane waits for the cluster's, of a kind that has no controller here.
func (c cluster) controlPlane(kind schema.GroupVersionKind) *unstructured.Unstructured {
	c.Helper()
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind)
	harness.Eventually(c, func(t *assert.CollectT) {
		require.NoError(t, c.admin.List(c.Context(), list, client.MatchingLabels{clusterv1.ClusterNameLabel: c.name}))
		require.Len(t, list.Items, 1)
		require.NotEmpty(t, list.Items[0].GetOwnerReferences(), "Cluster API has not adopted it")
	})
	return &list.Items[0]
}

func (c cluster) setStatus(object client.Object, status string) {
	c.Helper()
	patch, err := yaml.YAMLToJSON([]byte("status: " + status))
	require.NoError(c, err)
	require.NoError(c, c.admin.Status().Patch(c.Context(), object, client.RawPatch(types.MergePatchType, patch), client.FieldValidation("Strict")))
}

func (c cluster) awaitWhy(says string) {
	c.Helper()
	harness.Eventually(c, func(t *assert.CollectT) { assert.Contains(t, fmt.Sprint(c.stored().Status.Why), says) })
}

func (c cluster) planFor(file string) (lines []string) {
	c.Helper()
	for _, change := range harness.Decode[planned](c, c.must("plan", "-f", file, "-o", "json")).Changes {
		if change.Group == "control-plane" {
			lines = append(lines, fmt.Sprint(change.Replaced, " ", change.Pods, " ", change.Version, " ", change.Causes))
		}
	}
	return lines
}

// talosCluster has the providers' real CRDs. The test makes what their controllers would.
func talosCluster(c cluster) {
	const spec = `bootstrap: talos, nodeGroups: [{name: web}], healing: {startupTimeout: 30s}, `
	c.must("apply", "-f", c.proxmoxFile(spec+"version: 1.34.3"))
	controlPlane := c.controlPlane(render.TalosControlPlaneKind)
	machine := c.makeTalosMachine(controlPlane)

	require.Empty(c, c.planFor(c.proxmoxFile(spec+"version: 1.34.3, talos: {kubePrism: true}")))
	for edit, want := range map[string]string{
		"version: 1.35.2": "1.35.2 [{spec.version 1.34.3 to 1.35.2}]",
		"version: 1.34.3, talos: {kubePrism: false}":      "1.34.3 [{spec.talos changed}]",
		"version: 1.34.3, controlPlane: {size: {cpu: 4}}": "1.34.3 [{spec.controlPlane.size.cpu 2 to 4}]",
	} {
		require.Equal(c, []string{"[" + machine.Name + "] 0 " + want}, c.planFor(c.proxmoxFile(spec+edit)), edit)
	}

	c.setStatus(controlPlane, `{conditions: [{type: MachinesBootstrapped, status: "False", message: no route to host, lastTransitionTime: "2026-01-01T00:00:00Z"}]}`)
	c.awaitWhy("Talos's provider says: no route to host")
	c.talosconfig()

	c.Run("a machine that never boots is healed", func(t *testing.T) {
		harness.Long(t)
		harness.Eventually(t, func(collect *assert.CollectT) {
			assert.True(collect, apierrors.IsNotFound(c.admin.Get(t.Context(), client.ObjectKeyFromObject(machine), machine)))
		})
	})
	require.NoError(c, client.IgnoreNotFound(c.admin.Delete(c.Context(), machine)))
	c.must("delete", c.name, "--yes", "--wait")
	require.Empty(c, c.specs(render.TalosTemplateKind.GroupVersion().String(), render.TalosTemplateKind.Kind))
}

// makeTalosMachine does as a TalosControlPlane's controller does.
func (c cluster) makeTalosMachine(controlPlane *unstructured.Unstructured) *clusterv1.Machine {
	c.Helper()
	name, labels := controlPlane.GetName()+"-abcde", map[string]string{clusterv1.ClusterNameLabel: c.name, clusterv1.MachineControlPlaneLabel: ""}
	from, _, _ := unstructured.NestedStringMap(controlPlane.Object, "spec", "infrastructureTemplate")
	template := &unstructured.Unstructured{Object: map[string]any{"apiVersion": from["apiVersion"], "kind": from["kind"]}}
	require.NoError(c, c.admin.Get(c.Context(), client.ObjectKey{Namespace: from["namespace"], Name: from["name"]}, template))
	part := func(apiVersion, kind string, source *unstructured.Unstructured, path ...string) clusterv1.ContractVersionedObjectReference {
		spec, _, _ := unstructured.NestedMap(source.Object, path...)
		object := &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind, "spec": spec}}
		object.SetNamespace("default")
		object.SetName(from["name"] + "-fghij")
		object.SetLabels(labels)
		object.SetAnnotations(map[string]string{clusterv1.TemplateClonedFromNameAnnotation: from["name"]})
		require.NoError(c, c.admin.Create(c.Context(), object, client.FieldValidation("Strict")))
		return clusterv1.ContractVersionedObjectReference{APIGroup: object.GroupVersionKind().Group, Kind: kind, Name: object.GetName()}
	}
	machine := &clusterv1.Machine{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name, Labels: labels, OwnerReferences: []metav1.OwnerReference{
			*metav1.NewControllerRef(controlPlane, controlPlane.GroupVersionKind()),
		}},
		Spec: clusterv1.MachineSpec{
			ClusterName: c.name, Version: controlPlane.Object["spec"].(map[string]any)["version"].(string),
			InfrastructureRef: part(from["apiVersion"], "ProxmoxMachine", template, "spec", "template", "spec"),
			Bootstrap: clusterv1.Bootstrap{
				ConfigRef: part(render.TalosTemplateKind.GroupVersion().String(), "TalosConfig", controlPlane, "spec", "controlPlaneConfig", "controlplane"),
			},
		},
	}
	require.NoError(c, c.admin.Create(c.Context(), machine))
	return machine
}

// talosconfig has talosctl make the secrets, as the provider stores them, and read the result.
func (c cluster) talosconfig() {
	talosctl := func(args ...string) string {
		output, err := exec.CommandContext(c.Context(), harness.Talosctl(c), args...).CombinedOutput()
		require.NoError(c, err, "%s", output)
		return string(output)
	}
	require.Contains(c, c.plane.Run(c, "talosconfig", c.name).Stderr, "it has no machine yet")
	bundle := filepath.Join(c.TempDir(), "secrets.yaml")
	talosctl("gen", "secrets", "--output-file", bundle)
	secrets, err := os.ReadFile(bundle)
	require.NoError(c, err)
	require.NoError(c, c.admin.Create(c.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: c.name + "-talos"}, Data: map[string][]byte{"bundle": secrets},
	}))

	for flag, role := range map[string]string{"--ttl=1h": "os:admin", "--read-only": "os:reader"} {
		issued := c.must("talosconfig", c.name, flag).Stdout
		require.Regexp(c, `Roles: +`+role+`\n`, talosctl("config", "info", "--talosconfig", filepath.Join(c.plane.Dir, c.plane.Write(c, "talosconfig", issued))))
		var config struct {
			Contexts map[string]struct{ CA, Crt, Key []byte }
		}
		require.NoError(c, yaml.Unmarshal([]byte(issued), &config))
		own, roots := config.Contexts[c.name+".default"], x509.NewCertPool()
		pair, err := tls.X509KeyPair(own.Crt, own.Key)
		require.NoError(c, err)
		require.True(c, roots.AppendCertsFromPEM(own.CA))
		_, err = pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}})
		require.NoError(c, err)
	}
	viewer := c.plane.Write(c, "viewer.kubeconfig", c.must("kubeconfig", "--manager", "--role", string(v1.RoleViewer)).Stdout)
	require.Contains(c, c.plane.Run(c, "talosconfig", c.name, "--read-only", "--kubeconfig", viewer).Stderr, "needs the editor or admin role")
}
