package openstack_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gopkg.in/gcfg.v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site/openstack/openstacktest"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
)

// cloudConfig has the keys of cloud-provider-openstack v1.30 to v1.36 that are set. Reading fails on any other.
type cloudConfig struct {
	Global struct {
		URL              string `gcfg:"auth-url"`
		Interface        string `gcfg:"os-endpoint-type"`
		Region           string
		Username         string
		Password         string
		UserDomainID     string `gcfg:"user-domain-id"`
		UserDomainName   string `gcfg:"user-domain-name"`
		Project          string `gcfg:"tenant-id"`
		CredentialID     string `gcfg:"application-credential-id"`
		CredentialSecret string `gcfg:"application-credential-secret"`
	}
	LoadBalancer struct {
		Enabled  bool
		Provider string `gcfg:"lb-provider"`
		Method   string `gcfg:"lb-method"`
		Monitor  bool   `gcfg:"create-monitor"`
		Network  string `gcfg:"floating-network-id"`
		Internal bool   `gcfg:"internal-lb"`
	}
	Networking struct {
		OnlyIPv4 bool `gcfg:"ipv6-support-disabled"`
	}
	BlockStorage struct {
		IgnoreZone bool `gcfg:"ignore-volume-az"`
	}
}

func (k keystone) workloadFiles(revision *v1.ClusterRevisionSpec, auth string) (config cloudConfig, manila map[string]string) {
	files, authority := sitetest.WorkloadFiles(k.t, provider, revision, k.logIn(func(r *request, _ map[string]string) {
		r.Workloads, r.Given = true, k.clouds(auth, "region_name: one")
	}))
	require.Equal(k.t, k.Authority, authority)
	require.NoError(k.t, gcfg.ReadStringInto(&config, files["kube-system/cloud-config/cloud.conf"]))
	manila = map[string]string{}
	for path, value := range files {
		if key, ok := strings.CutPrefix(path, "kube-system/manila-credentials/os-"); ok {
			manila[key] = value
		}
	}
	return config, manila
}

// Before 1.34, Manila's driver takes a user only with a password, and that only with a domain, which excludes a user's ID.
func TestEveryFormOfLoginReachesTheDriversInOneThatTheyTake(t *testing.T) {
	k, secret := newKeystone(t), openstacktest.Secret
	revision := newScene(t).withSite(`interface: internal, authURL: "` + k.URL + `"`).start().Revision
	revision.Facts = v1.SiteFacts{ShareTypes: []string{"nfs"}, PublicURL: "https://public.example.org/v3"}
	credential := map[string]string{"applicationCredentialID": "c1", "applicationCredentialSecret": secret}
	for auth, want := range map[string]map[string]string{
		byPassword: {"userName": "alice", "password": secret, "projectID": "p1", "userDomainName": "Corp", "domainName": "Corp"},
		"user_id: u1, password: SECRET, project_id: p1": {"userName": "alice", "password": secret, "projectID": "p1", "userDomainID": "d1", "domainID": "d1"},
		byCredential: credential,
		"application_credential_name: mine, username: alice, application_credential_secret: SECRET": credential,
	} {
		config, manila := k.workloadFiles(revision, auth)
		want["authURL"], want["region"], want["endpointType"] = revision.Facts.PublicURL, "one", "public"
		require.Equal(t, want, manila)
		g := config.Global
		require.Subset(t, map[string]string{
			"authURL": g.URL, "region": g.Region, "endpointType": g.Interface, "userName": g.Username, "password": g.Password, "projectID": g.Project,
			"userDomainID": g.UserDomainID, "domainID": g.UserDomainID, "userDomainName": g.UserDomainName, "domainName": g.UserDomainName,
			"applicationCredentialID": g.CredentialID, "applicationCredentialSecret": g.CredentialSecret,
		}, want)
	}
}

func TestTheDriversFollowTheSite(t *testing.T) {
	k := newKeystone(t)
	for fields, want := range map[string]string{
		`loadBalancerProvider: ovn`:                     "{true ovn SOURCE_IP_PORT true  false} {true}",
		`network: a, externalNetwork: ""`:               "{true   true  true} {true}",
		`loadBalancer: false`:                           "{false   true  false} {true}",
		`bootVolume: {size: 20Gi, inMachineZone: true}`: "{true   true  false} {false}",
	} {
		config, manila := k.workloadFiles(newScene(t).withSite(`authURL: "`+k.URL+`", `+fields).start().Revision, byCredential)
		require.Equal(t, want, fmt.Sprint(config.LoadBalancer, config.BlockStorage), fields)
		require.True(t, config.Networking.OnlyIPv4)
		require.Empty(t, manila, "the cloud has no shares")
	}
}

func TestCindersDriverFindsItsFileUnderEveryChart(t *testing.T) {
	values := asYAML(t, provider.Addons(newScene(t).start().Revision).Disks.Releases[0].Values)
	for _, folder := range []string{"/etc/kubernetes", "/etc/config"} {
		require.Regexp(t, `mountPath: `+folder+`\s+name: cloud-config`, values)
	}
}

func TestAClusterMayBeAllowedEverySetting(t *testing.T) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[v1.OpenStackSettings]()) {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" {
			newScene(t).withSite("allowedOverrides: [" + key + "]").finds()
		}
	}
	revision := newScene(t).withSite("allowedOverrides: [shareClients], shareNetwork: " + someID).withCluster("openstack: {shareClients: [10.6.0.0/22]}").start().Revision
	revision.Facts.ShareTypes = []string{"nfs"}
	require.Subset(t, provider.Addons(revision).Shares.Types[0].Parameters, map[string]string{
		"type": "nfs", "nfs-shareClient": "10.6.0.0/22", "shareNetworkID": someID, "csi.storage.k8s.io/node-publish-secret-name": "manila-credentials",
	})
}
