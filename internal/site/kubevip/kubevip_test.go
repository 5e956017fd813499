package kubevip_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/kubevip"
)

// machine runs the real commands on a folder that stands for its root.
type machine struct {
	*testing.T
	root string
}

func (m machine) write(path, content string) {
	require.NoError(m, os.MkdirAll(filepath.Dir(m.root+path), 0o700))
	require.NoError(m, os.WriteFile(m.root+path, []byte(content), 0o600))
}

func (m machine) run(commands []string) error {
	script := strings.NewReplacer("path: /", "path: /", " /", " "+m.root+"/").Replace(strings.Join(commands, "\n"))
	return exec.CommandContext(m.Context(), "sh", "-ec", script).Run()
}

func (m machine) pod() (pod corev1.Pod) {
	data, err := os.ReadFile(m.root + kubevip.ManifestPath)
	require.NoError(m, err)
	require.NoError(m, yaml.UnmarshalStrict(data, &pod))
	return pod
}

func (m machine) kubeconfig() string {
	pod := m.pod()
	require.Equal(m, "/etc/kubernetes/admin.conf", pod.Spec.Containers[0].VolumeMounts[0].MountPath)
	return filepath.Base(pod.Spec.Volumes[0].HostPath.Path)
}

func TestOnlyTheFirstMachineHasTheStrongerKubeconfigAndOnlyDuringSetup(t *testing.T) {
	for _, test := range []struct{ version, file, kind, during string }{
		{"1.29.0", "/run/kubeadm/kubeadm.yaml", "InitConfiguration", "super-admin.conf"},
		{"1.35.9", "/etc/kubeadm.yml", "InitConfiguration", "super-admin.conf"},
		{"1.35.9", "/run/kubeadm/kubeadm-join-config.yaml", "JoinConfiguration", "admin.conf"},
		{"1.35.9", "/etc/kubeadm.yml", "JoinConfiguration", "admin.conf"},
		{"1.28.9", "/run/kubeadm/kubeadm.yaml", "InitConfiguration", "admin.conf"},
	} {
		var rendered site.Infrastructure
		kubevip.Add(&rendered, &v1.ClusterRevisionSpec{Reserved: v1.Reservation{Endpoint: "192.0.2.10"}, Image: v1.NodeImageSpec{Version: test.version}})
		m := machine{t, t.TempDir()}
		m.write(kubevip.ManifestPath, rendered.ControlPlaneFiles[0].Content)
		m.write(test.file, "---\nkind: "+test.kind+"\n")

		require.NoError(t, m.run(rendered.ControlPlaneCommands))
		require.Equal(t, test.during, m.kubeconfig(), test)
		if rendered.ControlPlaneFinalCommands != nil {
			require.Error(t, m.run(rendered.ControlPlaneFinalCommands), "kubeadm's failure would be hidden")
		}
		m.write("/run/cluster-api/bootstrap-success.complete", "success")
		require.NoError(t, m.run(rendered.ControlPlaneFinalCommands))
		require.Equal(t, "admin.conf", m.kubeconfig(), test)
	}
}

func TestOnlyAnEndpointOutsideTheSubnetIsAnnouncedByBGP(t *testing.T) {
	revision := &v1.ClusterRevisionSpec{Site: v1.SiteSpec{Networks: []v1.SiteNetwork{{CIDR: "192.0.2.0/24", BGP: &v1.BGP{
		ASN: 64512, Peers: []v1.BGPPeer{{Address: "192.0.2.4", ASN: 4200000000}, {Address: "192.0.2.3", ASN: 64500}},
	}}}}}
	revision.Cluster.Addons.Network.ASN, revision.Cluster.Network.EndpointName = new(int64(64513)), "api.example.org"
	environmentFor := func(endpoint string) map[string]string {
		var rendered site.Infrastructure
		revision.Reserved.Endpoint = endpoint
		kubevip.Add(&rendered, revision)
		m := machine{t, t.TempDir()}
		m.write(kubevip.ManifestPath, rendered.ControlPlaneFiles[0].Content)
		script := "ip() { echo dev eth0 src 192.0.2.21 uid 0; }\n" + strings.ReplaceAll(strings.Join(rendered.ControlPlaneCommands, "\n"), " /etc/", " "+m.root+"/etc/")
		require.NoError(t, exec.CommandContext(t.Context(), "sh", "-ec", script).Run())
		environment := map[string]string{}
		for _, variable := range m.pod().Spec.Containers[0].Env {
			environment[variable.Name] = variable.Value
		}
		require.Equal(t, endpoint, environment["address"], "given a name, kube-vip would follow DNS")
		return environment
	}
	inside := environmentFor("192.0.2.10")
	require.Equal(t, "true", inside["vip_arp"])
	require.NotContains(t, inside, "bgp_enable")
	require.Subset(t, environmentFor("198.51.100.10"), map[string]string{
		"vip_arp": "false", "vip_interface": "lo", "vip_leaderelection": "true",
		"bgp_enable": "true", "bgp_routerid": "192.0.2.21", "bgp_as": "64513", "bgp_peers": "192.0.2.3:64500,192.0.2.4:4200000000",
	})
	require.Equal(t, "api.example.org", kubevip.Endpoint(revision).Host)
}
