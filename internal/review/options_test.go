package review_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func TestAMirrorOfItsOwnNeedsTheSitesLeaveOnlyWhenItIsNew(t *testing.T) {
	m, cluster := running(t), newCluster("1.34")
	cluster.Spec.Registry = &v1.Registry{Mirror: "own.example"}
	require.Contains(t, refused(t, m.review(cluster)), "allowedOverrides")

	m.Held.Sites[0].Spec.AllowedOverrides = []string{"registry"}
	require.Empty(t, m.start(t, cluster).review(cluster).Updates(accepted(t, m.review(cluster))), "the leave is no setting to refresh")

	m.Held.Sites[0].Spec.AllowedOverrides = nil
	accepted(t, m.review(cluster))
	cluster.Spec.Registry.PlainHTTP = true
	require.Contains(t, refused(t, m.review(cluster)), "allowedOverrides")
}

func TestAStoredClusterWithTheOptionsAsFlagsStaysAndUpgrades(t *testing.T) {
	cluster := newCluster("1.33")
	cluster.Spec.APIServer.ExtraArgs = map[string]string{
		"oidc-issuer-url": "https://login.example", "audit-log-path": "-", "tls-cipher-suites": "x", "enable-admission-plugins": "x", "profiling": "true",
	}
	m := holding(newSite("here"), newImage("old", "1.33.4"), newImage("new", "1.34.3")).start(t, cluster)
	m.Held.Running[spec.Ref(cluster)].Renderer = 2
	require.False(t, accepted(t, m.review(cluster)).Changed())

	cluster.Spec.Version, cluster.Spec.Revision = "1.34", "refreshed"
	require.EqualValues(t, 3, accepted(t, m.review(cluster)).Revision.Renderer)
}

func TestAPluginMustExistAtEveryStopOfAnUpgrade(t *testing.T) {
	m := holding(newSite("here"), newImage("a", "1.31.9"), newImage("b", "1.32.3"), newImage("c", "1.33.4")).start(t, newCluster("1.31"))
	cluster := newCluster("1.33")
	cluster.Spec.APIServer.AdmissionPlugins = []string{"MutatingAdmissionPolicy"}
	accepted(t, m.review(cluster))
	cluster.Spec.APIServer.AdmissionPlugins = []string{"PodTopologyLabels"}
	require.Contains(t, refused(t, m.review(cluster)), "passes through Kubernetes 1.32")
}

func TestATemplateMayGiveAPartOfAnOptionAndAClusterTurnItOff(t *testing.T) {
	template := &v1.ClusterTemplate{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "base"}, Spec: v1.ManagedClusterSpec{
		APIServer: v1.APIServer{OIDC: &v1.OIDC{IssuerURL: "https://login.example"}, Audit: &v1.Audit{}},
		SSHKeys:   []string{"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f"},
	}}
	m, cluster := holding(newSite("here"), newImage("first", "1.34.3")), newCluster("1.34")
	cluster.Spec.ClusterTemplate = "base"
	require.Contains(t, refused(t, m.review(template, cluster)), "a client ID is required")

	cluster.Spec.APIServer, cluster.Spec.SSHKeys = v1.APIServer{OIDC: &v1.OIDC{ClientID: "demo"}, Audit: &v1.Audit{Enabled: new(false)}}, []string{"none"}
	resolved := accepted(t, m.review(template, cluster)).Revision.Cluster
	require.Equal(t, &v1.OIDC{IssuerURL: "https://login.example", ClientID: "demo"}, resolved.APIServer.OIDC)
	require.False(t, resolved.APIServer.Audit.IsOn())
	require.Empty(t, spec.SSHKeys(&resolved))
}
