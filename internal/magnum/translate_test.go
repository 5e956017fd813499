package magnum

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/magnum/label"
	"github.com/slipway-k8s/slipway/internal/magnum/wire"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/openstack"
	"github.com/slipway-k8s/slipway/internal/spec"
)

var served = v1.Magnum{PublicURL: "https://cloud.example:9511"}

// composed returns a new cluster with labels such as "a=1 b=2". One named network_driver is taken for that field.
func composed(t *testing.T, labels string) *cluster {
	t.Helper()
	from := &template{identity: identity{UUID: "0123456789"}, templateFields: templateFields{COE: "kubernetes", Image: "node", LoadBalancer: true, VolumeSize: new(wire.Int(50)), Labels: wire.Map{}}}
	for pair := range strings.FieldsSeq(labels) {
		key, value, _ := strings.Cut(pair, "=")
		from.Labels[key] = value
	}
	from.NetworkDriver = wire.Text(from.Labels["network_driver"])
	require.NoError(t, from.complete())
	c := &call{api: &api{site: "cloud", settings: served}, caller: &openstack.Caller{Project: "p1"}}
	k := recordOf(c.newIdentity(), clusterRequest{}, from)
	c.compose(k, from, references{
		image: v1.OwnImage{Name: "node", Ref: "node", Version: "1.34.3", OS: "ubuntu"}, masterFlavor: "m1", workerFlavor: "m1",
		settings: v1.OpenStackSettings{ExternalNetwork: "public"}, hasVolumes: true,
	})
	require.NoError(t, k.setCount(k.group(workers), 1, nil))
	return k
}

// outcome is all that the manager would make of a cluster, on one line.
func outcome(t *testing.T, labels string) string {
	t.Helper()
	k, documents := composed(t, labels), &spec.Set{}
	k.startAutoscaling()
	documents.Add(k.object)
	documents.Add(&v1.Site{ObjectMeta: metav1.ObjectMeta{Name: "cloud"}, Spec: v1.SiteSpec{
		Credentials: "cloud", Magnum: &served, OpenStack: &v1.OpenStackSite{AuthURL: "https://cloud.example:5000/v3"},
	}})
	result := review.Documents(documents, review.Options{Providers: site.Providers{openstack.Provider{}}})
	require.Empty(t, result.Findings.Errors(), labels)
	result.Clusters[0].Revision.Facts.ShareTypes = []string{"nfs"}
	objects, err := result.Clusters[0].Renderer().All()
	require.NoError(t, err)
	_, addons := result.Clusters[0].Addons()
	text, err := yaml.Marshal([]any{objects, addons})
	require.NoError(t, err)
	return fmt.Sprint(strings.Join(strings.Fields(string(text)), " "), " policy: ", k.policyOf(k.group(workers), nil))
}

func TestEveryHonouredLabelReachesTheCluster(t *testing.T) {
	const cipher = "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"
	const oidc, audit = " oidc_issuer_url=https://login.example oidc_client_id=k8s", " audit_log_enabled=true"
	// The first label makes the difference. With a "!", it is that the text goes.
	effects := map[string]string{
		"container_infra_prefix=mirror.example/k8s/":                "imageRepository: mirror.example/k8s",
		"auto_healing_enabled=false":                                "!kind: MachineHealthCheck",
		"auto_scaling_enabled=true":                                 `node-group-max-size: "1"`,
		"max_node_count=7 auto_scaling_enabled=true":                `node-group-max-size: "7"`,
		"availability_zone=east":                                    "failureDomain: east",
		"control_plane_availability_zones=a,b":                      "Zones: - a - b",
		"server_group_policies=affinity":                            "policy: affinity",
		"boot_volume_size=30":                                       "rootVolume: sizeGiB: 30",
		"boot_volume_type=fast boot_volume_size=30":                 "sizeGiB: 30 type: fast",
		"boot_volume_availability_zone=z boot_volume_size=30":       "from: Name name: z",
		"etcd_volume_size=8":                                        "name: etcd sizeGiB: 8",
		"etcd_volume_type=fast etcd_volume_size=8":                  "volume: type: fast",
		"docker_volume_type=big":                                    "volume: type: big",
		"fixed_subnet_cidr=10.9.0.0/24":                             "cidr: 10.9.0.0/24",
		"service_cluster_ip_range=10.8.0.0/16":                      "services: cidrBlocks: - 10.8.0.0/16",
		"dns_cluster_domain=shop.internal":                          "serviceDomain: shop.internal",
		"calico_ipv4pool=10.7.0.0/16 network_driver=calico":         "pods: cidrBlocks: - 10.7.0.0/16",
		"cilium_ipv4pool=10.7.0.0/16":                               "pods: cidrBlocks: - 10.7.0.0/16",
		"cilium_hubble_ui_enabled=true":                             "ui: enabled: true",
		"master_lb_floating_ip_enabled=false":                       "disableAPIServerFloatingIP: true",
		"octavia_provider=ovn":                                      "provider: ovn",
		"api_server_cert_sans=api.example":                          "certSANs: - api.example",
		"api_server_tls_cipher_suites=" + cipher:                    "value: " + cipher + " ",
		"kubelet_tls_cipher_suites=" + cipher:                       "value: " + cipher + " ",
		"admission_control_list=AlwaysPullImages":                   "AlwaysPullImages",
		"audit_log_enabled=true":                                    "audit-policy-file",
		"audit_log_max_age=3" + audit:                               `audit-log-maxage value: "3"`,
		"audit_log_max_backup=3" + audit:                            `audit-log-maxbackup value: "3"`,
		"audit_log_max_size=3" + audit:                              `audit-log-maxsize value: "3"`,
		"oidc_issuer_url=https://other.example oidc_client_id=k8s":  "other.example",
		"oidc_client_id=shop oidc_issuer_url=https://login.example": "shop",
		"oidc_username_claim=nick" + oidc:                           "nick",
		"oidc_username_prefix=sso:" + oidc:                          "sso:",
		"oidc_groups_claim=teams" + oidc:                            "teams",
		"oidc_groups_prefix=sso:" + oidc:                            "sso:",
		"keystone_auth_enabled=false":                               "!authentication-token-webhook-config-file",
		"cinder_csi_enabled=false":                                  "!cinder-csi",
		"manila_csi_enabled=false":                                  "!manila-csi",
		"manila_csi_share_network_id=" + uuid.NewString():           "shareNetworkID",
	}
	// A request's checks read these two, and need a cloud.
	plain, tried := outcome(t, ""), []string{label.KubeTag.Name, label.MinNodes.Name}
	for labels, effect := range effects {
		name, _, _ := strings.Cut(labels, "=")
		tried = append(tried, name)
		text, goes := strings.CutPrefix(effect, "!")
		assert.Equal(t, []bool{goes, !goes}, []bool{strings.Contains(plain, text), strings.Contains(outcome(t, labels), text)}, labels)
	}
	for _, each := range label.All {
		if each.Treatment == label.Honoured {
			assert.Contains(t, tried, each.Name)
		}
	}
}
