package render_test

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"
	auditinternal "k8s.io/apiserver/pkg/apis/audit"
	"k8s.io/apiserver/pkg/audit/policy"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func withOptions(t *testing.T) (revision *v1.ClusterRevisionSpec) {
	t.Helper()
	stored, err := os.ReadFile("testdata/renderer-3.revision.yaml")
	require.NoError(t, err)
	require.NoError(t, yaml.UnmarshalStrict(stored, &revision))
	return revision
}

func controlPlaneOf(t *testing.T, revision *v1.ClusterRevisionSpec) bootstrapv1.KubeadmConfigSpec {
	t.Helper()
	var controlPlane controlplanev1.KubeadmControlPlane
	require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(render.Objects(objectsOf("demo", revision)).Owner().Object, &controlPlane))
	return controlPlane.Spec.KubeadmConfigSpec
}

func TestTidyingTheOptionsReplacesNoMachine(t *testing.T) {
	tidied := withOptions(t)
	api, site := &tidied.Cluster.APIServer, &tidied.Site
	slices.Reverse(site.NTP)
	site.CABundle = "# Ours\n" + site.CABundle + site.CABundle
	site.Proxy.NoProxy = append(site.Proxy.NoProxy, "localhost")
	tidied.Cluster.SSHKeys[0] += " of 2026"
	api.CertSANs = append(api.CertSANs, tidied.Cluster.Network.EndpointName)
	api.AdmissionPlugins = append(api.AdmissionPlugins, "NodeRestriction")
	api.OIDC.ExtraScopes, api.OIDC.UsernameClaim, api.Audit.MaxBackups = []string{"email"}, "sub", new(int32(10))
	require.Equal(t, objectsOf("demo", withOptions(t)), objectsOf("demo", tidied))
}

func TestAClustersOwnFlagsAndFilesOverruleTheDefaults(t *testing.T) {
	const hosts = "/etc/containerd/certs.d/quay.io/hosts.toml"
	revision := withOptions(t)
	revision.Cluster.Kubelet.ExtraArgs = map[string]string{"tls-cipher-suites": "own"}
	revision.Cluster.Files = []v1.File{{Path: hosts, Permissions: "0600"}}
	bootstrap := controlPlaneOf(t, revision)
	require.Equal(t, []bootstrapv1.Arg{{Name: "tls-cipher-suites", Value: new("own")}}, bootstrap.JoinConfiguration.NodeRegistration.KubeletExtraArgs[1:])
	files := slices.DeleteFunc(bootstrap.Files, func(file bootstrapv1.File) bool { return file.Path != hosts })
	require.Len(t, files, 1)
	require.Equal(t, "0600", files[0].Permissions)
}

func TestPlainHTTPIsSpokenOnlyWhereItIsAskedFor(t *testing.T) {
	for plain, scheme := range map[bool]string{false: "https", true: "http"} {
		revision := withOptions(t)
		revision.Site.Registry.PlainHTTP = plain
		files := controlPlaneOf(t, revision).Files
		i := slices.IndexFunc(files, func(file bootstrapv1.File) bool {
			return file.Path == "/etc/containerd/certs.d/mirror.example.org_5000_/hosts.toml"
		})
		require.Contains(t, files[i].Content, `server = "`+scheme+`://mirror.example.org:5000/v2"`)
	}
}

func TestAnOlderKubeadmTakesTheProxyFromItsEnvironment(t *testing.T) {
	const export = "set -a; . /etc/slipway/proxy.env; set +a"
	revision := withOptions(t)
	require.NotContains(t, controlPlaneOf(t, revision).PreKubeadmCommands, export)
	revision.Image.Version = "1.30.14"
	require.Contains(t, controlPlaneOf(t, revision).PreKubeadmCommands, export)
	require.Nil(t, controlPlaneOf(t, revision).ClusterConfiguration.APIServer.ExtraEnvs)
}

func TestTheDefaultAuditPolicyKeepsWhatMattersAndNoSecret(t *testing.T) {
	text, err := os.ReadFile("audit-policy.yaml")
	require.NoError(t, err)
	parsed, err := spec.ReadAuditPolicy(string(text))
	require.NoError(t, err)
	person, node := &user.DefaultInfo{Name: "ada"}, &user.DefaultInfo{Name: "system:node:a", Groups: []string{user.NodesGroup}}
	for _, test := range []struct {
		who                   user.Info
		verb, group, resource string
		level                 auditinternal.Level
	}{
		{person, "create", "", "secrets", auditinternal.LevelMetadata},
		{person, "create", "authentication.k8s.io", "tokenreviews", auditinternal.LevelMetadata},
		{person, "list", "", "pods", auditinternal.LevelMetadata},
		{person, "update", "coordination.k8s.io", "leases", auditinternal.LevelMetadata},
		{person, "create", "rbac.authorization.k8s.io", "clusterrolebindings", auditinternal.LevelRequest},
		{node, "get", "", "secrets", auditinternal.LevelMetadata},
		{node, "delete", "", "pods", auditinternal.LevelMetadata},
		{node, "update", "coordination.k8s.io", "leases", auditinternal.LevelNone},
	} {
		request := authorizer.AttributesRecord{User: test.who, Verb: test.verb, APIGroup: test.group, Resource: test.resource, ResourceRequest: true}
		require.Equal(t, test.level, policy.NewPolicyRuleEvaluator(parsed).EvaluatePolicyRule(request).Level, "%+v", test)
	}
}
