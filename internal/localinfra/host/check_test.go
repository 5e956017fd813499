package host

import (
	"errors"
	"net/netip"
	"os/exec"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

// fakeHost starts out as a healthy Debian host.
type fakeHost struct {
	probes
	tree       fstest.MapFS
	absent     string
	filesystem filesystem
	routes     []netip.Prefix
}

const allModules = "kernel/overlay.ko.xz:\nkernel/veth.ko.xz:\nkernel/bridge.ko.xz:\nkernel/nf_conntrack.ko:\nkernel/nf_nat.ko:\nkernel/nf_tables.ko:\nkernel/nft_compat.ko:\n"

func newFakeHost() *fakeHost {
	h := &fakeHost{tree: fstest.MapFS{}, filesystem: filesystem{kind: "ext4"}}
	h.write("proc/sys/kernel/osrelease", "6.12.0\n")
	h.write("lib/modules/6.12.0/modules.dep", allModules)
	h.write("sys/fs/cgroup/cgroup.controllers", "cpuset cpu io memory pids\n")
	h.write("proc/sys/net/ipv4/ip_forward", "1\n")
	h.write("etc/resolv.conf", "nameserver 192.0.2.53\n")
	for _, kind := range []string{"cgroup", "ipc", "mnt", "net", "pid", "uts"} {
		h.write("proc/self/ns/"+kind, "")
	}
	h.probes = probes{
		linux: true, root: true, files: h.tree,
		filesystem: func(string) (filesystem, error) { return h.filesystem, nil },
		routes:     func() ([]netip.Prefix, error) { return h.routes, nil },
		lookPath: func(program string) (string, error) {
			if program == h.absent {
				return "", exec.ErrNotFound
			}
			return program, nil
		},
	}
	return h
}

func (h *fakeHost) write(path, text string) { h.tree[path] = &fstest.MapFile{Data: []byte(text)} }

var allNeeds = Needs{Directory: "/var/lib/site", CIDR: netip.MustParsePrefix("10.213.0.0/16"), Egress: true}

func TestCheckNamesEachProblemWithItsCure(t *testing.T) {
	for name, test := range map[string]struct {
		spoil      func(*fakeHost)
		what, cure string
	}{
		"not Linux":       {func(h *fakeHost) { h.probes = probes{} }, "needs Linux", "virtual machine"},
		"not root":        {func(h *fakeHost) { h.root = false }, "needs root", "sudo"},
		"no runc":         {func(h *fakeHost) { h.absent = "runc" }, "runc", "apt-get install runc"},
		"no nft":          {func(h *fakeHost) { h.absent = "nft" }, "nft", "apt-get install nftables"},
		"no namespace":    {func(h *fakeHost) { delete(h.tree, "proc/self/ns/net") }, "namespace: net", "kernel"},
		"on an overlay":   {func(h *fakeHost) { h.filesystem.kind = "overlay" }, "/var/lib/site is on overlay", "spec.local.directory"},
		"on FUSE":         {func(h *fakeHost) { h.filesystem.kind = "fuse.sshfs" }, "fuse.sshfs", "ext4"},
		"read-only":       {func(h *fakeHost) { h.filesystem.readOnly = true }, "read-only", "spec.local.directory"},
		"noexec":          {func(h *fakeHost) { h.filesystem.noExec = true }, "noexec", "without noexec"},
		"no forwarding":   {func(h *fakeHost) { h.write("proc/sys/net/ipv4/ip_forward", "0\n") }, "forwarding", "net.ipv4.ip_forward=1"},
		"only a DNS stub": {func(h *fakeHost) { h.write("etc/resolv.conf", "nameserver 127.0.0.1\n") }, "name server", "/etc/resolv.conf"},
		"no module": {
			func(h *fakeHost) { h.write("lib/modules/6.12.0/modules.dep", allModules[len("kernel/overlay.ko"):]) },
			"overlayfs", "modprobe overlay",
		},
		"no controller": {
			func(h *fakeHost) { h.write("sys/fs/cgroup/cgroup.controllers", "cpuset cpu pids\n") },
			": memory", "cgroup_enable=memory",
		},
		"no v1 controller": {
			func(h *fakeHost) {
				delete(h.tree, "sys/fs/cgroup/cgroup.controllers")
				for _, controller := range []string{"cpu", "cpuacct", "cpuset", "devices", "freezer", "memory"} {
					h.write("sys/fs/cgroup/"+controller+"/cgroup.procs", "")
				}
			},
			": pids", "cgroup_enable=pids",
		},
		"range in use": {
			func(h *fakeHost) { h.routes = []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")} },
			"every /24 of 10.213.0.0/16", "spec.local.cidr",
		},
		"routes unreadable": {
			func(h *fakeHost) { h.probes.routes = func() ([]netip.Prefix, error) { return nil, errors.New("busy") } },
			"not checked", "again",
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newFakeHost()
			test.spoil(h)
			problems := h.check(allNeeds)
			require.Len(t, problems, 1)
			require.Contains(t, problems[0].What, test.what)
			require.Contains(t, problems[0].Cure, test.cure)
		})
	}
}

func TestCheckReportsAllProblemsAtOnce(t *testing.T) {
	h := newFakeHost()
	h.root, h.absent, h.filesystem.kind = false, "runc", "nfs4"
	require.Len(t, h.check(Needs{Directory: "/srv", CIDR: netip.MustParsePrefix("10.213.0.0/25")}), 4)
}

func TestCheckAsksForNoMoreThanIsNeeded(t *testing.T) {
	h := newFakeHost()
	require.Empty(t, h.check(allNeeds))

	h.absent = "nft"
	h.write("proc/sys/net/ipv4/ip_forward", "0\n")
	require.Empty(t, h.check(Needs{}), "only egress needs these")

	h.write("lib/modules/6.12.0/modules.dep", "kernel/nf_nat.ko:\nkernel/nf_tables.ko:\nkernel/nft_compat.ko:\n")
	h.write("lib/modules/6.12.0/modules.builtin", "kernel/net/bridge.ko\nkernel/nf_conntrack.ko\n")
	h.write("boot/config-6.12.0", "#\nCONFIG_VETH=y\n")
	h.write("sys/module/overlay/refcnt", "1")
	require.Empty(t, h.check(Needs{}), "loadable, built in and loaded all count")
}
