package sites

import (
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/test/harness"
)

const (
	abandoned    = "warning spec.sidero: Sidero Labs no longer develops Sidero Metal"
	sideroServer = `{apiVersion: metal.sidero.dev/v1alpha2, kind: Server, metadata: {name: s%d}, status: {power: "on", %s},
 spec: {accepted: true, %s hardware: {compute: {totalThreadCount: 8}, memory: {totalSize: 16 GB}}}}`
	serverClass = `{apiVersion: metal.sidero.dev/v1alpha2, kind: ServerClass, metadata: {name: small}, spec: {environmentRef: {name: %s}},
 status: {serversInUse: [], serversAvailable: [s0, s1, s2, s3, s4, s5]}}`
	environment = `{apiVersion: metal.sidero.dev/v1alpha2, kind: Environment, metadata: {name: talos-v1.12.6},
 spec: {kernel: {url: %[1]q}, initrd: {url: %[1]q}}, status: {conditions: [{type: Ready, status: "True", url: %[1]q}]}}`
	serverBinding = `{apiVersion: infrastructure.cluster.x-k8s.io/v1alpha3, kind: ServerBinding, metadata: {name: s%d, labels: {cluster.x-k8s.io/cluster-name: prod}},
 spec: {metalMachineRef: {namespace: %s, name: %s}}, status: {ready: true, conditions: [%s]}}`
)

// testSidero has Sidero's real CRDs.
func testSidero(s server) {
	s.lab("sidero").Expect(abandoned, "the site is not checked: Sidero is not installed", "the image is not checked", "error spec.site: whether enough hosts are free is not checked")
	crds := os.DirFS(harness.Assets(s, "upstream", "sidero", "crds"))
	files, err := fs.Glob(crds, "*.yaml")
	require.NoError(s, err)
	s.installFrom(crds, files...)
	const noHosts = "free hosts in ServerClass small, and can have 0"
	s.lab("sidero").Refuses("has no Deployment", `there is no ServerClass "small"`, `there is no Environment "talos-v1.12.6"`, noHosts, noHosts)

	s.deployment("sidero", "ghcr.io/siderolabs/sidero-controller-manager:v0.6.13", 1)
	s.putExample("sidero", "hosts", "classes.yaml")
	s.putExample("sidero", "hosts", "server.yaml")
	s.put(serverClass, "talos-v1.12.6")
	for i := range 6 {
		s.put(sideroServer, i, "isClean: true", "")
	}
	s.lab("sidero").Refuses("Sidero has not downloaded https://github.com/siderolabs/talos/releases/download/v1.12.6/vmlinuz-amd64")
	s.put(environment, "https://pxe.example.org/image/v1.11.6/kernel-amd64")
	s.lab("sidero").Refuses("holds Talos 1.11.6 by its kernel's folder v1.11.6")
	s.put(environment, "https://pxe.example.org/image/v1.12.6/kernel-amd64")
	s.lab("sidero").Expect(abandoned, "warning spec.sidero: ServerClass large has no server")

	s.lab("sidero").Apply(edit{Web: "{size: {cpu: 9, memory: 17Gi}}"}).Refuses("with fewer than 9 processors", "with less than 17Gi")
	s.put(sideroServer, 5, "isClean: true", "environmentRef: {name: other},")
	s.lab("sidero").Apply(edit{Web: "{replicas: 0}"}).Refuses("that boots Environment other, where its image is talos-v1.12.6: s5")
	s.put(sideroServer, 5, "isClean: false", "")
	s.lab("sidero").Apply(edit{Web: "{replicas: 3}"}).Refuses("and can have 2 (3 for other groups, 1 not yet wiped)")
	s.run("a running cluster", sideroRunning)
}

func sideroRunning(s server) {
	l := s.lab("sidero")
	cluster := withMachines(l)
	require.Equal(s, []string{"control-plane", "web"}, cluster.Revision.WithoutSurge)
	s.record(cluster)
	var left []string
	for i := range l.Held.Machines[spec.Ref(l.Cluster)] {
		// Talos's control plane does not name a MetalMachine after its Machine.
		l.Held.Machines[spec.Ref(l.Cluster)][i].Infrastructure = fmt.Sprint("metal-", i)
		s.lend(serverBinding, i, "default", fmt.Sprint("metal-", i), `{type: TalosConfigLoaded, status: "True", lastTransitionTime: "2026-01-01T00:00:00Z"},
 {type: TalosConfigValidated, status: "False", message: no such disk, lastTransitionTime: "2026-01-01T00:00:00Z"}`)
		left = append(left, fmt.Sprintf("ServerBinding s%d, which keeps that server for metal-%[1]d", i))
	}
	l.Apply(edit{Cluster: "{kubelet: {extraArgs: {v: '3'}}}"}).Refuses()

	s.lend(serverBinding, 5, "team", "theirs", "")
	connection := l.Provider.Connect(nil)
	says := func(machine string) string {
		return strings.Join(connection.BootLog(s.Context(), cluster.Revision, machine), "\n")
	}
	require.Equal(s, "server s0 is powered on\n"+`Talos has not said that it has accepted its configuration: "no such disk"`, says("metal-0"))
	require.Equal(s, "no host has been given to it\nhosts in the cluster's classes: 6 in use", says("theirs"))
	require.Equal(s, left, connection.Leftovers(s.Context(), "prod", cluster.Revision))
}
