//go:build e2e && linux

package host

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"

	"github.com/slipway-k8s/slipway/internal/localinfra/network"
	"github.com/slipway-k8s/slipway/internal/localinfra/thread"
)

// The "outside" is a namespace that the test links to its sandbox.
const (
	hostOnLAN = "198.51.100.1"
	outside   = "198.51.100.2"
	thisHost  = "/proc/self/ns/net"

	// startPod does with the machine's CNI list what containerd would.
	startPod = `ip netns add pod
		python3 -c 'import json; l = json.load(open("/etc/cni/net.d/10-slipway.conflist")); print(json.dumps(l | l["plugins"][0]))' |
		CNI_COMMAND=ADD CNI_CONTAINERID=pod CNI_NETNS=/run/netns/pod CNI_IFNAME=eth0 CNI_PATH=/usr/lib/cni /usr/lib/cni/ptp`
	inPod = "ip netns exec pod "
)

func TestNetwork(t *testing.T) {
	f, neighbour := newFixture(t).up(t), newFixture(t).up(t)
	require.NotEqual(t, f.Endpoint, neighbour.Endpoint)
	outsideNamespace := makeOutside(t)
	// As on a Docker host, minus its firewall for now.
	require.NoError(t, os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("1"), 0))

	neighbourAddress := ensure(t, neighbour.machine("a")).Address
	ensure(t, f.machine("b"))
	address := f.boot(t, "a").Address
	f.boot(t, "b")
	f.mustShell(t, "a", startPod)
	f.mustShell(t, "b", startPod)
	for _, namespace := range []string{
		thisHost, outsideNamespace, f.process(t, "a").NetworkNamespace(), neighbour.process(t, "a").NetworkNamespace(),
		fmt.Sprintf("/proc/%d/root/run/netns/pod", f.process(t, "b").PID),
	} {
		serveSource(t, namespace)
	}
	sourceSeenAt := func(prefix string, server any) (string, error) {
		return f.shell(t, "a", fmt.Sprintf("%scurl -sS --max-time 2 http://%s:8080", prefix, server))
	}
	requireSource := func(want any, prefix string, server any) {
		t.Helper()
		source, err := sourceSeenAt(prefix, server)
		require.NoError(t, err, source)
		require.Equal(t, fmt.Sprint(want), source)
	}
	requireIsolated := func() {
		t.Helper()
		for _, prefix := range []string{"", inPod} {
			for _, server := range []string{outside, hostOnLAN, neighbourAddress.String()} {
				output, err := sourceSeenAt(prefix, server)
				require.Error(t, err, "reached %s from %s", server, output)
			}
			began := time.Now()
			_, err := f.shell(t, "a", prefix+"getent hosts example.test")
			require.Error(t, err)
			require.Less(t, time.Since(began), 3*time.Second, "DNS must fail before its 5 s timeout")
		}
	}

	// Pods see each other's own addresses. The host and machines reach each other.
	requireSource("10.244.1.2", inPod, "10.244.0.2")
	requireSource(address, inPod, f.hub().Subnet.Host())
	require.NoError(t, dial(t, thisHost, address))

	requireIsolated()
	f.mustShell(t, "a", fmt.Sprintf("ip route add %s via %s", outside, f.hub().Subnet.Host()))
	_, err := sourceSeenAt("", outside)
	require.Error(t, err, "a route of the machine's own led out")
	f.mustShell(t, "a", "ip route del "+outside)

	run(t, "nft", "add table ip filter; add chain ip filter FORWARD { type filter hook forward priority 0; policy drop; }")
	t.Cleanup(func() { run(t, "nft", "delete table ip filter") })
	firewall := run(t, "nft", "list", "ruleset")
	replaceFile(t, "/etc/resolv.conf", "nameserver 127.0.0.53\nnameserver "+outside+"\n")
	serveDNS(t, outsideNamespace)
	f.Egress, neighbour.Egress = true, true
	f.up(t)
	neighbour.up(t)
	for _, prefix := range []string{"", inPod} {
		requireSource(hostOnLAN, prefix, outside)
		require.Contains(t, f.mustShell(t, "a", prefix+"busybox nslookup -type=a example.test"), "203.0.113.7")
	}
	_, err = sourceSeenAt("", neighbourAddress)
	require.Error(t, err, "egress led into another cluster")
	require.Error(t, dial(t, outsideNamespace, address), "egress let the outside in")
	opened := run(t, "nft", "--handle", "list", "ruleset")
	f.up(t)
	require.Equal(t, opened, run(t, "nft", "--handle", "list", "ruleset"))

	run(t, "nft", "flush ruleset; add table ip filter; add chain ip filter FORWARD { type filter hook forward priority 0; policy drop; }")
	f.up(t)
	requireSource(hostOnLAN, inPod, outside)

	f.Egress = false
	f.up(t)
	requireIsolated()
	neighbour.up(t)
	require.NoError(t, Host{}.DeleteCluster(t.Context(), neighbour.Cluster))
	require.Equal(t, firewall, run(t, "nft", "list", "ruleset"))
}

func TestSubnetsAvoidTheHostsRoutes(t *testing.T) {
	f := newFixture(t)
	f.CIDR = netip.MustParsePrefix("10.218.0.0/22")
	_, used, err := net.ParseCIDR("10.218.0.0/23")
	require.NoError(t, err)
	vpn := &netlink.Route{Dst: used, Type: unix.RTN_BLACKHOLE, Table: 52}
	require.NoError(t, netlink.RouteAdd(vpn))
	t.Cleanup(func() { require.NoError(t, netlink.RouteDel(vpn)) })

	require.Equal(t, "10.218.2.1", f.up(t).Endpoint.String())
	require.Empty(t, Check(t.Context(), Needs{Directory: f.Directory, CIDR: f.hub().Subnet.Prefix}))
}

// makeOutside returns a namespace on the host's LAN that routes everything to it.
func makeOutside(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "outside")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	require.NoError(t, thread.Disposable(func() error {
		if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
			return err
		}
		return unix.Mount("/proc/thread-self/ns/net", path, "", unix.MS_BIND, "")
	}))
	t.Cleanup(func() {
		run(t, "ip", "link", "del", "lan")
		require.NoError(t, unix.Unmount(path, unix.MNT_DETACH))
	})
	run(t, "sh", "-ec", `
		ip link add lan up type veth peer name lan netns "$1"
		ip address add "$2/24" dev lan
		nsenter --net="$1" ip link set lan up
		nsenter --net="$1" ip address add "$3/24" dev lan
		nsenter --net="$1" ip route add default via "$2"`, "sh", path, hostOnLAN, outside)
	return path
}

// serveSource answers HTTP on port 8080 with the client's address.
func serveSource(t *testing.T, namespace string) {
	server := &httptest.Server{
		Listener: listen(t, namespace, ":8080"),
		Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.WriteString(w, netip.MustParseAddrPort(r.RemoteAddr).Addr().String())
		})},
	}
	server.Start()
	t.Cleanup(server.Close)
}

// serveDNS answers every query with the address 203.0.113.7.
func serveDNS(t *testing.T, namespace string) {
	var conn net.PacketConn
	require.NoError(t, network.Within(namespace, func() (err error) {
		conn, err = new(net.ListenConfig).ListenPacket(t.Context(), "udp4", ":53")
		return err
	}))
	t.Cleanup(func() { _ = conn.Close() })
	go func() {
		message := make([]byte, 512)
		for {
			n, client, err := conn.ReadFrom(message)
			if err != nil {
				return
			}
			message[2], message[3], message[7] = 0x81, 0x80, 1 // a response with one answer
			_, _ = conn.WriteTo(append(message[:n:n], 0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4, 203, 0, 113, 7), client)
		}
	}()
}

func dial(t *testing.T, namespace string, server netip.Addr) error {
	return network.Within(namespace, func() error {
		conn, err := (&net.Dialer{Timeout: time.Second}).DialContext(t.Context(), "tcp", server.String()+":8080")
		if err != nil {
			return err
		}
		return conn.Close()
	})
}
