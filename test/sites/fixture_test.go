package sites

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/yaml"

	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/incluster"
	"github.com/slipway-k8s/slipway/internal/install"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/all"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/test/harness"
)

type edit = sitetest.Edit

// TestInKubernetes shares one API server. Each part starts with none of its site's kinds.
func TestInKubernetes(t *testing.T) {
	s := startServer(t)
	t.Run("KubeVirt", func(t *testing.T) { testKubeVirt(s.in(t)) })
	t.Run("Metal3", func(t *testing.T) { testMetal3(s.in(t)) })
	t.Run("Sidero", func(t *testing.T) { testSidero(s.in(t)) })
	t.Run("from the embedded plane", func(t *testing.T) { testEmbedded(s.in(t)) })
}

// server is a whole kube-apiserver, since the embedded plane's has no Deployments, storage classes or quotas.
type server struct {
	*testing.T
	admin client.Client
	// config is the administrator's, and manager has only the rights that the chart gives.
	config, manager *rest.Config
}

func startServer(t *testing.T) server {
	environment := &envtest.Environment{BinaryAssetsDirectory: harness.KubernetesBinaries(t, harness.NodeVersion), ControlPlaneStartTimeout: harness.Patience, UseExistingCluster: new(false)}
	environment.ControlPlane.GetAPIServer().Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none").Set("service-cluster-ip-range", "10.96.0.0/12")
	config, err := environment.Start()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, environment.Stop()) })
	s := server{T: t, config: config, admin: harness.NewClient(t, config)}

	chart, err := incluster.Objects(incluster.Options{Image: "localhost/slipway:test", WithoutProviders: true})
	require.NoError(t, err)
	for _, object := range chart {
		if kind := object.GetKind(); kind == "Namespace" || kind == "ServiceAccount" || strings.HasPrefix(kind, "ClusterRole") {
			require.NoError(t, s.admin.Create(t.Context(), object))
		}
	}
	s.manager = rest.AnonymousClientConfig(config)
	s.manager.BearerToken = s.token(incluster.Namespace, incluster.Name)
	s.installFrom(install.CRDs(), "slipway.dev_clusterrevisions.yaml", "cluster.x-k8s.io_clusters.yaml")
	return s
}

func (s server) in(t *testing.T) server {
	s.T = t
	return s
}

func (s server) run(name string, test func(server)) {
	s.Run(name, func(t *testing.T) { test(s.in(t)) })
}

func (s server) token(namespace, account string) string {
	request := &authenticationv1.TokenRequest{}
	owner := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: account}}
	require.NoError(s, s.admin.SubResource("token").Create(s.Context(), owner, request))
	return request.Status.Token
}

func (s server) installFrom(folder fs.FS, files ...string) {
	var crds []*apiextensionsv1.CustomResourceDefinition
	for _, file := range files {
		data, err := fs.ReadFile(folder, file)
		crd := &apiextensionsv1.CustomResourceDefinition{}
		require.NoError(s, cmp.Or(err, yaml.Unmarshal(data, crd)))
		crds = append(crds, crd)
	}
	s.install(crds...)
}

func (s server) install(crds ...*apiextensionsv1.CustomResourceDefinition) {
	_, err := envtest.InstallCRDs(s.config, envtest.CRDInstallOptions{CRDs: crds, MaxTime: harness.Patience})
	require.NoError(s, err)
}

// standIn serves a kind whose real CRD the tests do not have, and takes any fields.
func (s server) standIn(group, version, kind, plural string) {
	crd := &apiextensionsv1.CustomResourceDefinition{}
	require.NoError(s, yaml.Unmarshal(fmt.Appendf(nil, `
metadata: {name: %[4]s.%[1]s, annotations: {api-approved.kubernetes.io: unapproved}}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: %[3]s, plural: %[4]s}
  versions: [{name: %[2]s, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`, group, version, kind, plural), crd))
	s.install(crd)
}

// put stores YAML documents and their status, strictly.
func (s server) put(format string, args ...any) (objects []*unstructured.Unstructured) {
	s.Helper()
	for document := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n---\n") {
		object := &unstructured.Unstructured{}
		require.NoError(s, yaml.Unmarshal([]byte(document), object), document)
		status, hasStatus := object.Object["status"]
		delete(object.Object, "status")
		require.NoError(s, s.admin.Patch(s.Context(), object, client.RawPatch(types.ApplyPatchType, encode(s.T, object)), client.FieldOwner("test"), client.ForceOwnership, client.FieldValidation("Strict")))
		if hasStatus {
			object.Object["status"] = status
			require.NoError(s, s.admin.Status().Update(s.Context(), object, client.FieldValidation("Strict")))
		}
		objects = append(objects, object)
	}
	return objects
}

// lend is put until the test ends.
func (s server) lend(format string, args ...any) {
	s.Helper()
	for _, object := range s.put(format, args...) {
		s.Cleanup(func() {
			require.NoError(s, client.IgnoreNotFound(s.admin.Delete(context.WithoutCancel(s.Context()), object)))
		})
	}
}

func (s server) putExample(path ...string) {
	s.Helper()
	s.put("%s", example(s.T, path...))
}

// deployment has one of an image, with some pods ready.
func (s server) deployment(name, image string, ready int) {
	s.Helper()
	s.put(`
{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, namespace: kube-system}, status: {replicas: 1, readyReplicas: %[3]d, availableReplicas: %[3]d},
 spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: it, image: %[2]q}]}}}}`, name, image, ready)
}

// record stores what the manager has of a cluster that runs.
func (s server) record(cluster review.Cluster) {
	s.Helper()
	s.lend(`{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: prod, namespace: default, labels: {slipway.dev/cluster-id: %q}}, spec: {paused: true}}`, cluster.Revision.ID)
	s.lend(`{apiVersion: slipway.dev/v1, kind: ClusterRevision, metadata: {name: prod, namespace: default}, spec: %s}`, encode(s.T, cluster.Revision))
}

// lab has an example's Site, as a manager in this server's cluster checks it.
func (s server) lab(example string) *sitetest.Lab {
	return checkedLab(s.T, all.InPod(s.manager), example)
}

func checkedLab(t *testing.T, providers site.Providers, example string) *sitetest.Lab {
	l := sitetest.ExampleLab(t, providers, filepath.Join(harness.Root(), "examples", example))
	l.Secret = site.Credentials{}
	return l
}

// withMachines has a lab's cluster run, with ready machines named GROUP-NUMBER.
func withMachines(l *sitetest.Lab) review.Cluster {
	cluster := l.Start()
	for group, count := range spec.Counts(cluster.Revision) {
		for i := range count {
			name := fmt.Sprint(group, "-", i)
			l.Held.Machines[spec.Ref(l.Cluster)] = append(l.Held.Machines[spec.Ref(l.Cluster)],
				explain.Machine{Name: name, Node: name, Group: group, Phase: explain.Ready, Version: cluster.Revision.Image.Version})
		}
	}
	return cluster
}

// twin adds a second cluster to a lab's documents.
func twin(l *sitetest.Lab, namespace, name string) {
	other := l.Cluster.DeepCopy()
	other.Namespace, other.Name = namespace, name
	l.More = append(l.More, other)
}

func example(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(harness.Root(), "examples", filepath.Join(path...)))
	require.NoError(t, err)
	return string(data)
}

func encode(t *testing.T, value any) []byte {
	t.Helper()
	text, err := yaml.Marshal(value)
	require.NoError(t, err)
	data, err := yaml.YAMLToJSON(text)
	require.NoError(t, err)
	return data
}
