//go:build openstack

package openstack_test

import (
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/test/harness"
)

func (l lab) evidenceAndLeftovers(t *testing.T) {
	alice, s := l.As(t, "alice"), l.scene(t)
	revision := s.start().Revision
	tags := []string{"slipway-" + revision.ID}
	require.Empty(t, s.connect().Leftovers(t.Context(), "prod", revision))

	huge := l.As(t, "admin").Make("compute", "flavors", "flavor", object{"name": "huge", "vcpus": 100000, "ram": 4096, "disk": 20})
	boot := func(name, flavor string, tags []string) string {
		return alice.Make("compute", "servers", "server", object{"name": name, "flavorRef": flavor, "imageRef": l.image, "networks": "none", "tags": tags})
	}
	medium := l.As(t, "admin").Make("compute", "flavors", "flavor", object{"name": "usual", "vcpus": 2, "ram": 4096, "disk": 20})
	boot("prod-web-other", medium, []string{"slipway-another"})
	own := []string{boot("prod-web-alive", medium, tags), boot("prod-web-large", huge, tags)}
	machines, err := s.connect().(site.Census).ListMachines(t.Context(), "prod", revision)
	require.NoError(t, err)
	require.ElementsMatch(t, []string{"prod-web-alive", "prod-web-large"}, machines)
	log := func(machine string) string {
		return strings.Join(s.connect().BootLog(t.Context(), revision, machine), "\n")
	}
	harness.Eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, log("prod-web-alive"), "server "+own[0]+" is ACTIVE")
		assert.Contains(c, log("prod-web-large"), "is ERROR\nits fault: No valid host")
	})
	require.NotContains(t, log("prod-web-alive"), "not read")
	require.Equal(t, "Nova has no server called prod-web-other", log("prod-web-other"))
	// No guest runs in the lab.
	s.answering("/action", http.StatusOK, `{"output": "[   31.2] cloud-init[912]: error execution phase preflight: token abcdef.0123456789abcdef is invalid\r\n"}`)
	require.Contains(t, log("prod-web-alive"), "\nerror execution phase preflight")
	require.NotContains(t, log("prod-web-alive"), "0123456789abcdef")

	tagged := func(path, key string, thing object) string {
		id := alice.Make("network", "v2.0/"+path, key, thing)
		alice.Call(http.MethodPut, "network", "v2.0/"+path+"/"+id+"/tags", object{"tags": tags})
		own = append(own, id)
		return id
	}
	tagged("ports", "port", object{"network_id": tagged("networks", "network", object{"name": "left"})})
	tagged("routers", "router", object{"name": "left"})
	tagged("security-groups", "security_group", object{"name": "left"})
	tagged("floatingips", "floatingip", object{"floating_network_id": alice.Network("public")})
	alice.Make("volumev3", "volumes", "volume", object{"name": "production-cp-abcde-etcd", "size": 1})
	own = append(own, alice.Make("volumev3", "volumes", "volume", object{"name": "prod-cp-abcde-etcd", "size": 1}))
	claimed := func(cluster string) string {
		return alice.Make("volumev3", "volumes", "volume", object{"name": "pvc-1", "size": 1, "metadata": object{"cinder.csi.openstack.org/cluster": cluster}})
	}
	claimed("another")
	own = append(own, claimed(revision.ID))
	harness.Eventually(t, func(c *assert.CollectT) {
		var ids []string
		for _, line := range s.connect().Leftovers(t.Context(), "prod", revision) {
			before, _, _ := strings.Cut(line, " (")
			ids = append(ids, before[strings.LastIndex(before, " ")+1:])
		}
		assert.ElementsMatch(c, own, ids)
	})
	require.Contains(t, s.answering("/routers", http.StatusForbidden, "{}").connect().Leftovers(t.Context(), "prod", revision),
		"any routers: not checked: Neutron answers GET /v2.0/routers with 403")
}

func (l lab) sweep(t *testing.T) {
	alice, bob, s := l.As(t, "alice"), l.As(t, "bob"), l.scene(t)
	s.cluster.Name = "swept"
	revision := s.start().Revision
	sweep := func() error { return s.connect().(site.Sweeper).Sweep(t.Context(), revision) }
	require.NoError(t, sweep(), "there need be no Octavia")

	octavia, public := l.AddOctavia(t), alice.Network("public")
	network := alice.Make("network", "v2.0/networks", "network", object{"name": "services"})
	subnet := alice.Make("network", "v2.0/subnets", "subnet", object{"network_id": network, "ip_version": 4, "cidr": "10.8.0.0/24"})
	router := alice.Make("network", "v2.0/routers", "router", object{"external_gateway_info": object{"network_id": public}})
	alice.Call(http.MethodPut, "network", "v2.0/routers/"+router+"/add_router_interface", object{"subnet_id": subnet})

	// These are the cloud controller's words.
	name := func(cluster string) string { return "kube_service_" + cluster + "_default_web" }
	made := func(cluster string) string {
		return "Floating IP for Kubernetes external service default/web from cluster " + cluster
	}
	service := func(id, cluster, description string, more object) (address string) {
		port := alice.Make("network", "v2.0/ports", "port", object{"network_id": network})
		balancer := object{"id": id, "name": name(cluster), "project_id": alice.Project, "vip_port_id": port, "tags": []string{name(cluster)}}
		maps.Copy(balancer, more)
		octavia.Add(balancer)
		return alice.Make("network", "v2.0/floatingips", "floatingip", object{"floating_network_id": public, "port_id": port, "description": description})
	}
	id := revision.ID
	loose := object{"floating_network_id": public, "description": made(id)}
	going := []string{service("own", id, made(id), nil), alice.Make("network", "v2.0/floatingips", "floatingip", loose)}
	tagged := func(address string) string {
		alice.Call(http.MethodPut, "network", "v2.0/floatingips/"+address+"/tags", object{"tags": []string{"slipway-" + id}})
		return address
	}
	going = append(going, tagged(alice.Make("network", "v2.0/floatingips", "floatingip", object{"floating_network_id": public})))
	staying := []string{
		service("with a user's address", id, "reserved for the shop", nil),
		service("another's", id+"0", made(id+"0"), nil),
		tagged(service("by the cluster's name", "swept", made("swept"), nil)),
		service("shared", id, made(id), object{"tags": []string{name(id), name("another")}}),
		service("another project's", id, made(id), object{"project_id": bob.Project}),
		bob.Make("network", "v2.0/floatingips", "floatingip", loose),
	}
	octavia.Add(object{"id": "busy", "name": name(id), "project_id": alice.Project, "provisioning_status": "PENDING_UPDATE"})

	s.answering("/loadbalancers/own", http.StatusForbidden, "{}")
	require.ErrorContains(t, sweep(), "Octavia answers DELETE /v2.0/lbaas/loadbalancers/own with 403")
	s.straight()
	require.NoError(t, sweep())
	require.Equal(t, []string{"another's", "by the cluster's name", "shared", "another project's", "busy"}, octavia.IDs())
	var addresses []string
	for _, address := range l.As(t, "admin").List("network", "v2.0/floatingips", "floatingips") {
		addresses = append(addresses, address["id"].(string))
	}
	require.Subset(t, addresses, staying)
	for _, address := range going {
		require.NotContains(t, addresses, address)
	}
	require.Subset(t, s.connect().Leftovers(t.Context(), "swept", revision), []string{"load balancer shared (" + name(id) + ")", "load balancer busy (" + name(id) + ")"})
}
