package sites

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/site/sitetest"
)

// bareMetalHost is one of the example's pool. What is left out makes it free, and fit for any group.
type bareMetalHost struct {
	name, namespace, labels, annotations, machine, state, failure, card, arch string
}

func (s server) enrol(hosts ...bareMetalHost) {
	s.Helper()
	for _, h := range hosts {
		consumer := ""
		if h.machine != "" {
			consumer, h.state, h.labels = "consumerRef: {kind: Metal3Machine, name: "+h.machine+"}", cmp.Or(h.state, "provisioned"), "cluster.x-k8s.io/cluster-name: prod, "+h.labels
		}
		s.lend(`
apiVersion: metal3.io/v1alpha1
kind: BareMetalHost
metadata: {name: %s, namespace: %s, labels: {example.org/pool: kubernetes, %s}, annotations: {%s}}
spec: {online: true, %s}
status:
  operationalStatus: OK
  poweredOn: true
  errorCount: 0
  errorType: provisioning error
  errorMessage: %q
  provisioning: {ID: "", state: %s}
  hardware: {cpu: {arch: %s, count: 16}, ramMebibytes: 65536, nics: [{name: %s}], storage: [{sizeBytes: 107374182400}]}`,
			h.name, cmp.Or(h.namespace, "default"), h.labels, h.annotations, consumer, h.failure, cmp.Or(h.state, "available"), cmp.Or(h.arch, "x86_64"), cmp.Or(h.card, "eno1"))
	}
}

func freeHosts(count int) (hosts []bareMetalHost) {
	for i := range count {
		hosts = append(hosts, bareMetalHost{name: fmt.Sprint("host-", i)})
	}
	return hosts
}

// metal3Lab has its image on a server that has only that file.
func (s server) metal3Lab() *sitetest.Lab {
	const file = "/ubuntu-2404-kube-v1.35.9.raw"
	mux := http.NewServeMux()
	mux.HandleFunc("HEAD "+file, func(http.ResponseWriter, *http.Request) {})
	images := httptest.NewServer(mux)
	s.Cleanup(images.Close)
	l := s.lab("metal3")
	l.Image.Spec.Source.URL = images.URL + file
	return l
}

func testMetal3(s server) {
	s.metal3Lab().Refuses("the Bare Metal Operator is not installed", "Ironic is not installed", "whether enough hosts are free is not checked")
	s.standIn("metal3.io", "v1alpha1", "BareMetalHost", "baremetalhosts")
	s.run("prerequisites", metal3Prerequisites)
	s.run("image", metal3Image)
	s.run("hosts that are not free", metal3BusyHosts)
	s.run("hosts that do not fit", metal3UnfitHosts)
	s.run("surge", metal3Surge)
	s.run("evidence", metal3Evidence)
	s.run("the examples of hosts", func(s server) {
		s.putExample("metal3", "hosts", "server.yaml")
		s.putExample("metal3", "hosts", "vm.yaml")
		s.metal3Lab().Refuses("(2 not yet seen by the operator)", "(2 not yet seen by the operator)")
	})
}

func metal3Prerequisites(s server) {
	const ironic = `{apiVersion: ironic.metal3.io/v1alpha1, kind: Ironic, metadata: {name: ironic, namespace: kube-system}, status: {conditions: [{type: Ready, status: %q, message: no address}]}}`
	s.enrol(freeHosts(6)...)
	s.metal3Lab().Refuses("the Bare Metal Operator has its CRDs, and no Deployment", "Ironic is not installed")
	s.deployment("operator", "mirror.example.org:5000/metal3-io/baremetal-operator:v0.13.2", 0)
	s.deployment("ironic", "quay.io/metal3-io/ironic@sha256:"+strings.Repeat("0", 64), 0)
	s.metal3Lab().Refuses("the Bare Metal Operator has no pod that is ready", "Ironic has no pod that is ready")
	s.deployment("operator", "quay.io/metal3-io/baremetal-operator", 1)
	s.deployment("ironic", "quay.io/metal3-io/ironic", 1)
	s.metal3Lab().Expect()

	s.standIn("ironic.metal3.io", "v1alpha1", "Ironic", "ironics")
	s.put(ironic, "False")
	s.metal3Lab().Refuses(`Ironic is not ready: "no address"`)
	s.put(ironic, "True")
	s.metal3Lab().Expect()
}

func metal3Image(s server) {
	s.enrol(freeHosts(6)...)
	l := s.metal3Lab()
	l.Image.Spec.Source.URL += ".gone"
	l.Expect("error spec.ref: there is no file at http://127.0.0.1:")
	l.Image.Spec.Source.URL = "http://" + freeAddress(s.T) + "/ubuntu-2404-kube-v1.34.3.raw"
	l.Expect("warning spec.ref: the image's URL is not checked", "holds Kubernetes 1.34.3 by its file name")
}

func metal3BusyHosts(s server) {
	s.put("{apiVersion: v1, kind: Namespace, metadata: {name: team}}")
	s.enrol(freeHosts(4)...)
	s.enrol(
		bareMetalHost{name: "theirs", namespace: "team"}, bareMetalHost{name: "used", machine: "other"}, bareMetalHost{name: "broken", failure: "no power"},
		bareMetalHost{name: "new", state: "inspecting"}, bareMetalHost{name: "paused", annotations: `baremetalhost.metal3.io/paused: ""`},
		bareMetalHost{name: "ill", annotations: `capm3.metal3.io/unhealthy: ""`},
	)
	s.metal3Lab().Refuses("spec.nodeGroups[0]: it needs 2 free hosts in namespace default with the labels example.org/pool=kubernetes, and can have 1 " +
		"(3 for other groups, 1 in use, 1 inspecting, 1 marked unhealthy, 1 paused, 1 with an error)")
	s.metal3Lab().Apply(edit{Cluster: "{waivedChecks: [hosts]}"}).Refuses()
	s.metal3Lab().Apply(edit{Web: "{zone: rack9}"}).Refuses("topology.kubernetes.io/zone=rack9, and can have 0")

	l := s.metal3Lab().Apply(edit{Web: "{replicas: 0}"})
	twin(l, "default", "second")
	l.Refuses("and can have 1 (3 for another cluster of this plan")
}

func metal3UnfitHosts(s server) {
	s.enrol(freeHosts(6)...)
	s.metal3Lab().Apply(edit{Web: "{size: {cpu: 16, memory: 64Gi, disk: 100Gi}}"}).Expect()
	s.metal3Lab().Apply(edit{Web: "{size: {cpu: 17, memory: 65Gi, disk: 101Gi}}"}).Refuses(
		"size.cpu: the group may be given a host with fewer than 17 processors: default/host-0,", "with less than 65Gi of memory", "with no disk of 101Gi")
	s.enrol(bareMetalHost{name: "odd", arch: "aarch64", card: "enp1s0"})
	s.metal3Lab().Apply(edit{Web: "{replicas: 0}"}).Refuses("that is not amd64, as its image is: default/odd", "on which inspection found no interface eno1: default/odd")
}

func metal3Surge(s server) {
	const goesFirst = "is spare, so in a rollout each machine goes before its successor comes"
	s.enrol(freeHosts(5)...)
	l := s.metal3Lab()
	l.Expect(goesFirst, goesFirst)
	require.Equal(s, []string{"control-plane", "web"}, withMachines(l).Revision.WithoutSurge)
	for i, machine := range []string{"control-plane-0", "control-plane-1", "control-plane-2", "web-0", "web-1"} {
		s.enrol(bareMetalHost{name: fmt.Sprint("host-", i), machine: machine})
	}
	l.Apply(edit{Web: "{labels: {replaces: nothing}}", Cluster: "{healing: {drainTimeout: 7m}}"}).Expect()
	l.Apply(edit{Cluster: "{kubelet: {extraArgs: {v: '3'}}}"}).Expect(goesFirst, goesFirst)

	s.enrol(bareMetalHost{name: "spare"})
	l.Expect()
	require.Empty(s, l.Start().Revision.WithoutSurge)
	l.Apply(edit{Web: "{replicas: 4}"}).Refuses("it needs 2 free hosts")
}

func metal3Evidence(s server) {
	s.enrol(freeHosts(6)...)
	l := s.metal3Lab()
	cluster := l.Start()
	s.record(cluster)
	require.Empty(s, l.Provider.Connect(nil).Leftovers(s.Context(), "prod", cluster.Revision))

	s.enrol(bareMetalHost{name: "stuck", machine: "web-0", state: "provisioning", failure: "checksum mismatch"}, bareMetalHost{name: "theirs", namespace: "team", machine: "web-1"})
	connection := l.Provider.Connect(nil)
	require.Equal(s, []string{"host stuck is provisioning, and powered on", `it has a provisioning error: "checksum mismatch"`}, connection.BootLog(s.Context(), cluster.Revision, "web-0"))
	require.Equal(s, []string{"no host has been given to it", "hosts in its namespace: 6 free, 1 in use"}, connection.BootLog(s.Context(), cluster.Revision, "web-1"))
	require.Equal(s, []string{"BareMetalHost default/stuck, which is provisioning and still given to web-0"}, connection.Leftovers(s.Context(), "prod", cluster.Revision))
}
