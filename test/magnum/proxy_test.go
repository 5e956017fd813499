//go:build openstack

package magnum

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vishvananda/netlink"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/internal/localinfra/thread"
	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/test/harness"
)

const isolated = `{apiVersion: slipway.dev/v1, kind: Site, metadata: {name: cloud}, spec: {credentials: cloud, workloadCredentials: cloud-workloads,
  openstack: {authURL: "https://127.0.0.1:1/v3", externalNetwork: public, floatingIP: false, apiProxy: true, flavors: [{name: m1, cpu: 2, memory: 4Gi}]}}}
---
{apiVersion: slipway.dev/v1, kind: NodeImage, metadata: {name: node}, spec: {site: cloud, ref: node, version: 1.34.3, os: ubuntu}}
---
{apiVersion: slipway.dev/v1, kind: ManagedCluster, metadata: {name: shut}, spec: {site: cloud, version: "1.34", nodeGroups: [{name: a}]}}`

// proxied is a simulated cluster, and the agents that lead to it.
type proxied struct {
	*testing.T
	plane      *harness.Plane
	admin      client.Client
	namespaces string
	// agents are by their URLs.
	agents map[string]*exec.Cmd
}

func TestTheAPIProxy(t *testing.T) {
	harness.RequireLoopbackOnly(t, "test-magnum")
	p := proxied{T: t, plane: harness.NewSimulatedPlane(t), namespaces: t.TempDir(), agents: map[string]*exec.Cmd{}}
	p.plane.InstallCRDs(t, "cluster-api-provider-openstack", "v1beta1", "v1beta1")
	p.plane.Must(t, "apply", "--wait", "-f", p.plane.Write(t, "shut.yaml", isolated))
	p.admin = p.plane.Client(t)
	direct := p.connection()
	network, carried := p.newNetwork(strings.TrimPrefix(direct.Host, "https://"))
	p.giveNetwork(network)

	login := p.plane.Must(t, "api-proxy", "login").Stdout
	p.plane.Write(t, "agent.kubeconfig", login)
	limited, err := clientcmd.RESTConfigFromKubeConfig([]byte(login))
	require.NoError(t, err)
	assert.True(t, apierrors.IsForbidden(harness.NewClient(t, limited).List(t.Context(), &corev1.SecretList{})))
	p.startAgent("elsewhere", t.TempDir())
	clear(p.agents)
	for _, name := range []string{"one", "two", "three"} {
		p.startAgent(name, p.namespaces)
	}

	first := p.awaitAgent()
	before := carried.Load()
	assert.Len(t, nodesOf(t, first), 2)
	assert.Greater(t, carried.Load(), before, "the session went through the namespace")
	for _, name := range []string{"", "localhost", "0123456789" + first.ServerName[10:]} {
		_, err := (&tls.Dialer{Config: &tls.Config{ServerName: name}}).DialContext(t.Context(), "tcp", strings.TrimPrefix(first.Host, "https://"))
		require.ErrorIs(t, err, io.EOF, "%q is no cluster's name", name)
	}

	p.failOver(first, syscall.SIGTERM)
	// The controllers still have the direct connections that only a simulated cluster allows.
	p.plane.Must(t, "down")
	p.plane.Up(t, "--simulate")
	scale := func(replicas string) {
		before := carried.Load()
		p.plane.Must(t, "scale", "shut", "--replicas", replicas, "--wait")
		assert.Greater(t, carried.Load(), before, "the controllers go through the namespace")
	}
	scale("2")
	third := p.failOver(p.connection(), syscall.SIGKILL)
	rerouted := time.Now()
	scale("3")
	t.Logf("it had another node %s after that", time.Since(rerouted).Round(time.Second))
	assert.Len(t, nodesOf(t, third), 4)

	p.plane.Must(t, "delete", "shut", "--yes", "--wait")
	harness.Eventually(t, func(c *assert.CollectT) {
		var routes corev1.ConfigMap
		require.NoError(c, p.admin.Get(t.Context(), client.ObjectKey{Namespace: "slipway-api-proxy", Name: "routes"}, &routes))
		assert.Empty(c, routes.Data)
	})
}

// connection is the one that the manager's controllers use.
func (p proxied) connection() *rest.Config {
	p.Helper()
	var stored corev1.Secret
	require.NoError(p, p.admin.Get(p.Context(), client.ObjectKey{Namespace: "default", Name: "shut-kubeconfig"}, &stored))
	config, err := clientcmd.RESTConfigFromKubeConfig(stored.Data["value"])
	require.NoError(p, err)
	return config
}

// newNetwork makes a namespace as Neutron names them, in which the API's address leads to the
// simulator. It returns the network's ID, and a count of the bytes that have been answered there.
func (p proxied) newNetwork(api string) (string, *atomic.Int64) {
	id, carried := uuid.NewString(), &atomic.Int64{}
	path := filepath.Join(p.namespaces, "qdhcp-"+id)
	require.NoError(p, os.WriteFile(path, nil, 0o600))
	var listener net.Listener
	require.NoError(p, thread.Disposable(func() error {
		if err := syscall.Unshare(syscall.CLONE_NEWNET); err != nil {
			return err
		}
		assert.NoError(p, syscall.Mount("/proc/thread-self/ns/net", path, "", syscall.MS_BIND, ""))
		assert.NoError(p, netlink.LinkSetUp(&netlink.Device{LinkAttrs: netlink.LinkAttrs{Name: "lo"}}))
		listener, _ = new(net.ListenConfig).Listen(p.Context(), "tcp", api)
		return nil
	}))
	p.Cleanup(func() { assert.NoError(p, syscall.Unmount(path, syscall.MNT_DETACH)) })
	require.NotNil(p, listener)
	p.Cleanup(func() { assert.NoError(p, listener.Close()) })
	go func() {
		for inside, err := listener.Accept(); err == nil; inside, err = listener.Accept() {
			go p.forward(inside, api, carried)
		}
	}()
	return id, carried
}

type counter struct{ *atomic.Int64 }

func (c counter) Write(data []byte) (int, error) {
	c.Add(int64(len(data)))
	return len(data), nil
}

func (p proxied) forward(inside net.Conn, api string, carried *atomic.Int64) {
	defer inside.Close()
	outside, err := new(net.Dialer).DialContext(p.Context(), "tcp", api)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(outside, inside)
		_ = outside.Close()
	}()
	_, _ = io.Copy(io.MultiWriter(counter{carried}, inside), outside)
}

// giveNetwork says what the provider would.
func (p proxied) giveNetwork(id string) {
	cluster := &unstructured.Unstructured{Object: object{
		"apiVersion": "infrastructure.cluster.x-k8s.io/v1beta1", "kind": "OpenStackCluster", "metadata": object{"namespace": "default", "name": "shut"},
	}}
	require.NoError(p, p.admin.Status().Patch(p.Context(), cluster, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"status": {"network": {"id": %q, "name": "own"}}}`, id))))
}

func (p proxied) startAgent(name, namespaces string) {
	ports, err := plane.FreePorts(p.Context(), 1)
	require.NoError(p, err)
	address := fmt.Sprint("127.0.0.1:", ports[0])
	agent := p.plane.Command("api-proxy", "--kubeconfig", "agent.kubeconfig", "--name", name, "--listen", address, "--namespaces", namespaces)
	agent.SysProcAttr, agent.Stderr = nil, p.Output()
	require.NoError(p, agent.Start())
	p.Cleanup(func() {
		// It may have ended.
		_ = agent.Process.Kill()
		_ = agent.Wait()
	})
	p.agents["https://"+address] = agent
}

func (p proxied) awaitAgent() (config *rest.Config) {
	p.Helper()
	harness.Eventually(p, func(c *assert.CollectT) {
		config = p.connection()
		assert.Contains(c, p.agents, config.Host)
	})
	return config
}

func (p proxied) failOver(from *rest.Config, signal syscall.Signal) *rest.Config {
	p.Helper()
	require.NoError(p, p.agents[from.Host].Process.Signal(signal))
	delete(p.agents, from.Host)
	ended := time.Now()
	next := p.awaitAgent()
	p.Logf("another agent had the cluster %s after the first was %s", time.Since(ended).Round(time.Second), signal)
	return next
}
