package sites

import (
	"strings"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/kubevirt"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
)

const (
	installation = `{apiVersion: kubevirt.io/v1, kind: KubeVirt, metadata: {name: kubevirt, namespace: kube-system}, spec: {},
 status: {conditions: [{type: Available, status: %q, message: %q}]}}`
	noBalancers = "Services of type LoadBalancer get no address"
)

func (s server) kubeconfig(token string) []byte {
	data, err := clientcmd.Write(api.Config{
		CurrentContext: "it", Contexts: map[string]*api.Context{"it": {Cluster: "it", AuthInfo: "it"}},
		Clusters:  map[string]*api.Cluster{"it": {Server: s.config.Host, CertificateAuthorityData: s.config.CAData}},
		AuthInfos: map[string]*api.AuthInfo{"it": {Token: token}},
	})
	require.NoError(s, err)
	return data
}

// remoteLab takes the server for another cluster, with the example's account.
func (s server) remoteLab() *sitetest.Lab {
	l := s.lab("kubevirt")
	l.Site.Spec.KubeVirt.Server, l.Secret[kubevirt.KeyKubeconfig] = s.config.Host, s.kubeconfig(s.token("machines", "slipway"))
	return l
}

// ownLab has its VMs in the manager's cluster, on the pod network.
func (s server) ownLab() *sitetest.Lab {
	return s.lab("kubevirt").Apply(edit{
		Site: `{credentials: "", networks: null, kubevirt: {server: "", namespace: ""}}`, Cluster: "{network: {pods: 10.243.0.0/16, services: 10.95.0.0/16}}",
	})
}

func testKubeVirt(s server) {
	s.putExample("kubevirt", "host-cluster", "rights.yaml")
	s.remoteLab().Refuses("KubeVirt is not installed", "the Containerized Data Importer is not installed", `no storage class "ceph-block"`, "Multus is not installed",
		"spec.controlPlane: no node of the host cluster", "spec.nodeGroups[0]: no node of the host cluster")

	s.standIn("kubevirt.io", "v1", "KubeVirt", "kubevirts")
	s.standIn("kubevirt.io", "v1", "VirtualMachine", "virtualmachines")
	s.standIn("kubevirt.io", "v1", "VirtualMachineInstance", "virtualmachineinstances")
	s.standIn("cdi.kubevirt.io", "v1beta1", "DataVolume", "datavolumes")
	s.standIn("k8s.cni.cncf.io", "v1", "NetworkAttachmentDefinition", "network-attachment-definitions")
	s.putExample("kubevirt", "host-cluster", "network.yaml")
	s.put(`{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: ceph-block}, provisioner: example.org/ceph}
---
{apiVersion: v1, kind: Node, spec: {podCIDR: 10.244.3.0/24}, status: {allocatable: {memory: 32Gi}, addresses: [{type: InternalIP, address: 198.51.100.7}]},
 metadata: {name: host-1, labels: {kubevirt.io/schedulable: "true", kubernetes.io/arch: amd64, topology.kubernetes.io/zone: east}}}`)
	s.remoteLab().Refuses("KubeVirt is not installed")
	s.put(installation, "False", "Deploying version v1.9.0")
	s.remoteLab().Refuses(`KubeVirt is not available: "Deploying version v1.9.0"`)
	s.put(installation, "True", "")
	s.remoteLab().Expect()
	s.ownLab().Expect(noBalancers)

	for want, change := range map[string]edit{
		`has no storage class "ceph-blok"; write "ceph-block"`: {Site: "{kubevirt: {storageClass: ceph-blok}}"},
		"has no default storage class":                         {Site: `{kubevirt: {storageClass: ""}}`},
		`nodeGroups[0]: the host cluster has no storage class`: {Site: "{kubevirt: {allowedStorageClasses: [fast]}}", Web: "{kubevirt: {storageClass: fast}}"},
		`has no NetworkAttachmentDefinition "other"`:           {Network: "{kubevirt: {attachment: machines/other}}"},
		"topology.kubernetes.io/zone=west":                     {Web: "{zone: west}"},
		"asks for about 32.3Gi, and the largest host node":     {Web: "{zone: east, size: {memory: 32Gi}}"},
		"holds Kubernetes 1.35.1 by its tag":                   {Image: "{ref: 'registry.example.org/disks/ubuntu:v1.35.1'}"},
	} {
		s.remoteLab().Apply(change).Refuses(want)
	}
	s.run("ranges", kubeVirtRanges)
	s.run("quota", kubeVirtQuota)
	s.run("names", kubeVirtNames)
	s.run("rights", kubeVirtRights)
	s.run("evidence", kubeVirtEvidence)
}

func kubeVirtRanges(s server) {
	s.ownLab().Apply(edit{Cluster: `{network: {pods: "", services: ""}}`}).Refuses(
		"network.pods: 10.244.0.0/16 holds 10.244.3.0/24, which the host cluster has for its own pods, Services or nodes; choose a range that the host cluster does not use, such as 10.243.0.0/16",
		"network.services: 10.96.0.0/16 holds 10.96.0.0/16")
	s.ownLab().Apply(edit{Cluster: "{network: {services: 198.51.100.0/24}}"}).Refuses("holds 198.51.100.7/32")
	s.ownLab().Apply(edit{Site: "{kubevirt: {namespace: gone}}"}).Refuses("has no namespace gone")
}

func kubeVirtQuota(s server) {
	const quota = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: tenant, namespace: default}, spec: {hard: {%[1]s: %[2]q}}, status: {hard: {%[1]s: %[2]q}, used: {%[1]s: %[3]q}}}"
	for want, limit := range map[string][]any{
		"29.8Gi more of requests.memory while machines are replaced, and quota default/tenant has 24Gi left": {"requests.memory", "64Gi", "40Gi"},
		"280Gi more of ceph-block.storageclass.storage.k8s.io/requests.storage":                              {"ceph-block.storageclass.storage.k8s.io/requests.storage", "279Gi", "0"},
		"1400m more of requests.cpu":                  {"requests.cpu", "2", "700m"},
		"7 more of count/virtualmachines.kubevirt.io": {"count/virtualmachines.kubevirt.io", "6", "0"},
		"1 more of services.loadbalancers":            {"services.loadbalancers", "2", "2"},
	} {
		s.lend(quota, limit...)
		s.ownLab().Refuses(want)
		s.ownLab().Apply(edit{Cluster: "{waivedChecks: [quota]}"}).Refuses()
	}
	s.lend(quota, "pods", "13", "0")
	l := s.ownLab()
	l.Refuses()
	twin(l, "default", "second")
	l.Refuses("7 more of pods while machines are replaced, and quota default/tenant has 6 left")
}

func kubeVirtNames(s server) {
	const taken = "the Service prod-lb in the host's namespace machines belongs to something else"
	l := s.remoteLab().Apply(edit{Site: "{allowedNamespaces: [default, team]}"})
	twin(l, "team", "prod")
	l.Refuses(taken)
	s.lend("{apiVersion: v1, kind: Service, metadata: {name: prod-lb, namespace: machines}, spec: {ports: [{port: 6443}]}}")
	s.remoteLab().Refuses(taken)
}

func kubeVirtRights(s server) {
	s.put("{apiVersion: v1, kind: ServiceAccount, metadata: {name: powerless, namespace: machines}}")
	l := s.remoteLab()
	l.Secret[kubevirt.KeyKubeconfig] = s.kubeconfig(s.token("machines", "powerless"))
	l.Refuses("may not get, create, update, delete virtualmachines.kubevirt.io in namespace machines", "virtualmachineinstances", "datavolumes", "secrets", "services")
	require.Contains(s, sitetest.Sentences(l.Review(s.Context()).Findings), "warning spec.kubevirt: the storage class is not checked: the manager may not list storageclasses.storage.k8s.io")

	l.Secret[kubevirt.KeyKubeconfig] = s.kubeconfig("expired")
	l.Refuses("the cluster is not checked: the cluster does not accept the credentials")
}

func kubeVirtEvidence(s server) {
	l := s.remoteLab()
	revision := l.Start().Revision
	credentials, err := l.Provider.Credentials(&revision.Site, l.Secret)
	require.NoError(s, err)
	connect := func() site.Connection { return l.Provider.Connect(credentials.Login()) }
	lend := func(apiVersion, kind, name, fields string) {
		s.lend("{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: machines, labels: {slipway.dev/cluster-id: %q}}, %s}", apiVersion, kind, name, revision.ID, fields)
	}
	says := func(want string) {
		require.Contains(s, strings.Join(connect().BootLog(s.Context(), revision, "vm"), "\n"), want)
	}

	s.lend("{apiVersion: kubevirt.io/v1, kind: VirtualMachine, metadata: {name: foreign, namespace: machines}}")
	require.Empty(s, connect().Leftovers(s.Context(), "prod", revision))
	says("the host cluster has no VM called vm")
	lend("kubevirt.io/v1", "VirtualMachine", "vm", "status: {printableStatus: Provisioning}")
	lend("cdi.kubevirt.io/v1beta1", "DataVolume", "vm-root", `status: {phase: ImportScheduled, conditions: [{type: Running, status: "False", message: manifest unknown}]}`)
	says("VM machines/vm is Provisioning\n" + `its disk is ImportScheduled: "manifest unknown"`)
	lend("kubevirt.io/v1", "VirtualMachineInstance", "vm", `status: {conditions: [{type: PodScheduled, status: "False", message: Insufficient memory}]}`)
	says(`it is on no host node: "Insufficient memory"`)
	lend("kubevirt.io/v1", "VirtualMachineInstance", "vm", "status: {nodeName: host-1}")
	says("it runs on host-1, and reports no address")
	lend("kubevirt.io/v1", "VirtualMachineInstance", "vm", "status: {nodeName: host-1, interfaces: [{ipAddress: 192.0.2.77}]}")
	says("with the address 192.0.2.77")

	lend("v1", "Service", "prod-lb", "spec: {ports: [{port: 6443}]}")
	require.Equal(s, []string{"VM machines/vm", "DataVolume machines/vm-root", "Service machines/prod-lb"}, connect().Leftovers(s.Context(), "prod", revision))
	machines, err := connect().(site.Census).ListMachines(s.Context(), "prod", revision)
	require.NoError(s, err)
	require.Equal(s, []string{"vm"}, machines)
}
