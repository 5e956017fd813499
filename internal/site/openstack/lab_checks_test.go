//go:build openstack

package openstack_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
)

func (l lab) references(t *testing.T) {
	alice, admin := l.As(t, "alice"), l.As(t, "admin")
	alice.Make("compute", "os-keypairs", "keypair", object{"name": "laptop"})
	group := alice.Make("compute", "os-server-groups", "server_group", object{"name": "apart", "policies": []string{"soft-anti-affinity"}})
	for _, name := range []string{"ssh", "twin", "twin", "k8s-cluster-default-taken-secgroup-controlplane"} {
		alice.Make("network", "v2.0/security-groups", "security_group", object{"name": name})
	}
	wide := alice.Make("network", "v2.0/networks", "network", object{"name": "wide"})
	alice.Make("network", "v2.0/subnets", "subnet", object{"name": "pods", "network_id": wide, "ip_version": 4, "cidr": "10.244.0.0/24"})
	other := alice.Make("network", "v2.0/subnets", "subnet", object{"name": "other", "network_id": wide, "ip_version": 4, "cidr": "10.9.0.0/24"})
	l.scene(t).withSite("network: wide, subnet: other").finds(`error spec.openstack.network: network "wide" has no router`)
	router := alice.Make("network", "v2.0/routers", "router", object{"external_gateway_info": object{"network_id": alice.Network("public")}})
	alice.Call(http.MethodPut, "network", "v2.0/routers/"+router+"/add_router_interface", object{"subnet_id": other})
	l.scene(t).withSite("network: wide, subnet: other").finds()
	admin.Make("compute", "flavors", "flavor", object{"name": "tiny", "vcpus": 1, "ram": 256, "disk": 20})

	l.scene(t).withSite(`network: private, subnet: private-subnet, keyPair: laptop, serverGroup: ` + group + `, securityGroups: [ssh], controlPlaneZones: [nova],
		bootVolume: {size: 20Gi, type: fast, inMachineZone: true}`).finds()
	for fields, want := range map[string]string{
		`externalNetwork: pubic`:                  `no network "pubic"; write "public"`,
		`externalNetwork: private`:                "is not an external one",
		`network: privat`:                         `write "private"`,
		`network: private, subnet: public-subnet`: `no subnet "public-subnet"`,
		`network: wide`:                           "has 2 subnets",
		`network: wide, subnet: pods`:             "spec.network.pods: .*the subnet of network",
		`keyPair: lapto`:                          `write "laptop"`,
		`serverGroup: aprt`:                       `write "apart"`,
		`securityGroups: [twin]`:                  "2 security groups are called",
		`controlPlaneZones: [nov]`:                `write "nova"`,
		`etcdVolume: {size: 8Gi, type: fas}`:      `write "fast"`,
		`loadBalancer: true`:                      "no public endpoint of Octavia; set loadBalancer: false",
	} {
		t.Run(fields, func(t *testing.T) {
			l.scene(t).withSite(fields).finds("error .*" + want)
			l.scene(t).withCluster("openstack: {" + fields + "}").finds("error .*" + want)
		})
	}
	for size, want := range map[string]string{"m1.larg": `write "m1.large"`, "m1.nodisk": "has no disk", "tiny": "too little for"} {
		l.scene(t).withSite("flavors: []").withCluster(`controlPlane: {size: {flavor: m1.nodisk, disk: 20Gi}}, nodeGroups: [{name: web, size: {flavor: ` + size + `}}]`).finds(want)
	}
	l.scene(t).withSite(`flavors: [{name: m1.medium, cpu: 4, memory: 4Gi}]`).finds("has 2 cores and 4096Mi, and the Site says 4")
	l.scene(t).withCluster(`nodeGroups: [{name: web, zone: nov}]`).finds(`nodeGroups\[0\].zone: .*write "nova"`)
	s := l.scene(t)
	s.cluster.Name = "taken"
	s.finds("metadata.name: the project has the security group")

	alice.Upload("greedy", object{"kube_version": "1.34.3", "min_disk": 50, "min_ram": 8192})
	alice.Upload("arm", object{"kube_version": "1.34.3", "architecture": "aarch64"})
	alice.Upload("older", object{"kube_version": "1.33.4"})
	alice.Call(http.MethodPost, "image", "v2/images", object{"name": "queued", "kube_version": "1.34.3"})
	for ref, want := range map[string][]string{
		"greedy": {"needs 50Gi", "needs 8192Mi"}, "arm": {"is for arm64"}, "older": {"error .*holds Kubernetes 1.33.4"}, "queued": {"not active"},
		"ubuntu-kube": {"warning .*taken on trust"}, imageName[1:]: {`write "` + imageName}, l.image: nil, someID: {"sees no image"},
	} {
		s := l.scene(t).withCluster("nodeGroups: []")
		s.images[0].Spec.Ref = ref
		s.finds(want...)
	}
}

func (l lab) recordedImage(t *testing.T) {
	alice, s := l.As(t, "alice"), l.scene(t)
	id := alice.Upload("rebuilt-kube-v1.34.3", nil)
	s.images[0].Spec.Ref = "rebuilt-kube-v1.34.3"
	revision := s.start().Revision
	require.Contains(t, asYAML(t, provider.Render(revision).MachineSpec("web", revision.Cluster.NodeGroups[0].Size)), "id: "+id)

	alice.Call(http.MethodDelete, "image", "v2/images/"+id, nil)
	alice.Upload("rebuilt-kube-v1.34.3", nil)
	s.withCluster("nodeGroups: [{name: web, replicas: 3}]").finds("error .*is gone", "error .*is gone")
	require.Contains(t, s.connect().BootLog(t.Context(), revision, "prod-web-abcde"), "image rebuilt-kube-v1.34.3 ("+id+") is gone")
	s.withCluster("revision: next").finds("error spec.controlPlane: this would replace")
}

func (l lab) ownCredentials(t *testing.T) {
	s := l.scene(t).withCluster("credentials: bobs")
	bobs, _ := l.logIn(t, "bob")
	s.options.OwnSecrets = func(namespace string) site.SecretReader {
		return func(_ context.Context, name string) (site.Credentials, error) {
			if namespace+"/"+name != "default/bobs" {
				return nil, site.ErrNoSecret
			}
			return bobs, nil
		}
	}
	// The image is alice's.
	s.finds("error spec.version: the project sees no image")
	s.withCluster("credentials: none").finds("error spec.credentials: .*no Secret default/none; run: slipway site login cloud --secret-name none -n default")
}

func (l lab) quotas(t *testing.T) {
	admin, project := l.As(t, "admin"), l.As(t, "alice").Project
	limit := func(service string, quotas object) {
		admin.Call(http.MethodPut, service, "os-quota-sets/"+project, object{"quota_set": quotas})
	}
	defer limit("compute", object{"instances": -1, "cores": -1, "ram": -1, "server_group_members": -1})
	defer limit("volumev3", object{"volumes": -1, "gigabytes": -1})
	scene := func() *scene { return l.scene(t).withSite("bootVolume: {size: 20Gi}, serverGroup: counted") }
	l.As(t, "alice").Make("compute", "os-server-groups", "server_group", object{"name": "counted", "policies": []string{"soft-anti-affinity"}})

	limit("compute", object{"instances": 5, "cores": 10, "ram": 5 * 4096, "server_group_members": 5})
	limit("volumev3", object{"volumes": 5, "gigabytes": 100})
	scene().finds()
	over := func(severity string) (want []string) {
		for _, name := range []string{"instances", "cores", "ram", "volumes", "gigabytes", "server-group-members"} {
			want = append(want, severity+" .*the quota "+name+" ")
		}
		return want
	}
	more := "nodeGroups: [{name: web, replicas: 3}]"
	scene().withCluster(more).finds(over("error")...)
	scene().withCluster(more + ", waivedChecks: [quota]").finds(over("warning")...)
	require.Contains(t, sentences(scene().withCluster(more).review(t.Context()).Findings), "openstack quota set --cores 12 "+project)

	both := scene()
	second := both.cluster.DeepCopy()
	second.Name, both.more = "second", append(both.more, second)
	both.finds(over("error")...)

	// The lab's Neutron keeps no quotas.
	scene().answering("/details", http.StatusOK, `{"quota": {"port": {"used": 3, "reserved": 1, "limit": 10}, "floatingip": {"used": 1, "reserved": 0, "limit": 2}}}`).
		finds("the quota ports is 10, of which 4 is taken, and the cluster needs 7 more")
}

func (l lab) octavia(t *testing.T) {
	octavia := l.AddOctavia(t)
	s := l.scene(t).withSite("loadBalancer: true, loadBalancerProvider: ovn").withCluster("controlPlane: {replicas: 3}")
	octavia.Add(object{"id": "a", "project_id": l.As(t, "alice").Project})
	s.finds()
	l.scene(t).withSite("loadBalancer: true").finds()
	l.scene(t).withSite("loadBalancer: true").answering("/providers", http.StatusOK, `{"providers": [{"name": "ovn"}]}`).finds("warning .*set loadBalancerProvider: ovn")
	l.scene(t).withSite("loadBalancer: true").answering("/providers", http.StatusForbidden, "{}").finds("not checked: .*openstack role add .* load-balancer_member")
	octavia.Limit(1)
	s.withSite("loadBalancerProvider: amfora").finds(`write "amphora"`, "loadbalancer quota set --loadbalancer 2")
}

func (l lab) notChecked(t *testing.T) {
	for path, what := range map[string]string{"/limits": "quota of Nova", "/os-availability-zone": "availability zone", "/networks": "network", "/flavors": "flavor", "/images": "image"} {
		findings := l.scene(t).withSite("controlPlaneZones: [nova]").answering(path, http.StatusForbidden, "{}").review(t.Context()).Findings
		require.Regexp(t, what+".* is not checked: .* with 403", sentences(findings))
		require.Equal(t, findings, findings.Unchecked())
		// Without its ID, an image could not be recorded.
		require.Equal(t, what == "image", findings.Refused())
	}
	l.scene(t).through(func(*http.Request) (*http.Response, error) { return nil, syscall.ECONNREFUSED }).finds(
		"warning .*site is not checked: cannot reach Keystone", "warning .*image is not checked", "error .*cluster is not checked")

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	defer cancel()
	slow := l.scene(t).through(func(r *http.Request) (_ *http.Response, err error) {
		if strings.Contains(r.URL.Path, "/flavors") {
			<-r.Context().Done()
			err = r.Context().Err()
		}
		return nil, err
	})
	require.Contains(t, sentences(slow.review(ctx).Findings), "flavors is not checked: cannot reach Nova: no answer in time")
}

// As the worst case, each group has an image of its own.
func BenchmarkCheckingTenGroupsBesideOne(b *testing.B) {
	l := newLab(b)
	alice := l.As(b, "alice")
	sitetest.TenGroupsBesideOne(b, func(groups int) func() {
		s := l.scene(b).withCluster("image: image0, nodeGroups: []").through(func(*http.Request) (_ *http.Response, _ error) {
			<-time.After(100 * time.Millisecond)
			return
		})
		for group := range groups {
			ref := fmt.Sprintf("build%d-%d-kube-v1.34.3", groups, group)
			alice.Upload(ref, nil)
			name := s.withImage(ref, "1.34.3").images[group+1].Name
			s.cluster.Spec.NodeGroups = append(s.cluster.Spec.NodeGroups, v1.NodeGroup{Name: name, Image: name, Zone: "nova", Size: v1.MachineSize{Disk: "20Gi"}})
		}
		// The services' first answers are slow.
		s.finds()
		return func() { s.finds() }
	})
}
