package sites

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/site/all"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
)

const (
	openToAll = "warning spec.libvirt: the provider connects without authentication or TLS"
	pool      = `<pool type='dir'><name>kubernetes</name><target><path>/var/lib/libvirt/kubernetes</path></target>
<volume type='file'><name>ubuntu-2404-kube-v1.35.9.qcow2</name><capacity unit='GiB'>8</capacity><allocation unit='GiB'>2</allocation><target><format type='qcow2'/></target></volume>
</pool>`
	shutOff = 5
)

func domain(name string, gibibytes, state int) string {
	return fmt.Sprintf(`<domain type='test' xmlns:test='http://libvirt.org/schemas/domain/test/1.0'><name>%s</name><memory unit='GiB'>%d</memory>
<os><type>hvm</type></os><test:runstate>%d</test:runstate><devices><interface type='network'><source network='kubernetes'/></interface></devices></domain>`, name, gibibytes, state)
}

func withVolumes(names ...string) []string {
	var volumes strings.Builder
	for _, name := range names {
		fmt.Fprintf(&volumes, "<volume type='file'><name>%s</name><capacity>1</capacity></volume>", name)
	}
	return []string{"</pool>", volumes.String() + "</pool>"}
}

// exampleHost has what the example names, but for some pairs of replacements.
func exampleHost(t *testing.T, replaced ...string) string {
	return strings.NewReplacer(replaced...).Replace(example(t, "libvirt", "host", "network.xml") + pool)
}

// libvirtLab's cluster peaks at 28Gi of memory and 70Gi of disks.
func libvirtLab(t *testing.T, uri string) *sitetest.Lab {
	l := checkedLab(t, all.Providers(), "libvirt").Apply(edit{Cluster: "{controlPlane: {size: {disk: 10Gi}}}", Web: "{size: {disk: 10Gi}}"})
	l.Site.Spec.Libvirt.URI = uri
	return l
}

func TestLibvirtChecks(t *testing.T) {
	d := startLibvirtd(t, "none")
	for _, c := range []struct {
		want string
		edit
		replaced []string
		more     string
	}{
		{want: ""},
		{want: "", more: domain("idle", 60, shutOff)},
		{want: "", more: domain("big", 60, 1), edit: edit{Site: "{libvirt: {maxMemoryPercent: 150}}"}},
		{want: `no storage pool "kubernete"; write "kubernetes"`, edit: edit{Site: "{libvirt: {storagePool: kubernete}}"}},
		{want: `warning spec.libvirt: the host has no storage pool "fast"`, edit: edit{Site: "{libvirt: {allowedStoragePools: [fast]}}"}},
		{want: `no network "other"`, edit: edit{Network: "{libvirt: {network: other}}"}},
		{want: "is at 192.0.2.0/23, and the Site has it at 192.0.2.0/24", replaced: []string{"prefix='24'", "netmask='255.255.254.0'"}},
		{want: "has no DHCP of libvirt's own", replaced: []string{"<range start='192.0.2.20' end='192.0.2.199'/>", ""}},
		{want: "gives out 192.0.2.15-192.0.2.19, which the Site keeps", replaced: []string{"start='192.0.2.20'", "start='192.0.2.15'"}},
		{want: "gives out 192.0.2.249,", replaced: []string{"</dhcp>", "<host mac='52:54:00:00:53:01' ip='192.0.2.249'/></dhcp>"}},
		{want: "can reach 7 machines while some are replaced, and network kubernetes leases 6", replaced: []string{"192.0.2.199", "192.0.2.25"}},
		{want: "no running pool has the volume /elsewhere/a.qcow2", edit: edit{Image: "{ref: /elsewhere/a.qcow2}"}},
		{want: `is of the format "raw", and by its name would be read as qcow2`, replaced: []string{"type='qcow2'", "type='raw'"}},
		{want: "holds Kubernetes 1.35.9 by its name", edit: edit{Image: "{version: 1.35.8}", Cluster: "{version: 1.35.8}"}},
		{want: "size.cpu: the host has 8 processors", edit: edit{Web: "{size: {cpu: 9}}"}},
		{want: "size.disk: a disk of 6Gi would cut off the 8Gi", edit: edit{Web: "{size: {disk: 6Gi}}"}},
		{want: "can take 100Gi more for disks while machines are replaced, and pool kubernetes has 98Gi left", edit: edit{Web: "{size: {disk: 20Gi}}"}},
		{want: "can take 28Gi more for memory while machines are replaced, and the host has 27Gi left", more: domain("other", 37, 1)},
		{want: "warning spec: the memory check is waived", more: domain("other", 37, 1), edit: edit{Cluster: "{waivedChecks: [memory]}"}},
	} {
		t.Run(cmp.Or(c.want, "passes"), func(t *testing.T) {
			l := libvirtLab(t, d.host(t, exampleHost(t, c.replaced...)+c.more)).Apply(c.edit)
			if c.want == "" {
				l.Expect(openToAll)
			} else {
				l.Expect(openToAll, c.want)
			}
		})
	}
	t.Run("the clusters of one plan share the host", func(t *testing.T) {
		l := libvirtLab(t, d.host(t, exampleHost(t)))
		twin(l, "default", "second")
		l.Refuses("can take 70Gi more for disks while machines are replaced, and pool kubernetes has 28Gi left")
	})
	t.Run("a running cluster's machines count once", func(t *testing.T) {
		l := libvirtLab(t, d.host(t, exampleHost(t)))
		withMachines(l)
		l.Site.Spec.Libvirt.URI = d.host(t, exampleHost(t)+domain("its-own-and-others", 53, 1))
		l.Apply(edit{Web: "{replicas: 3}", Cluster: "{revision: moved}"}).Refuses("can take 12Gi more for memory while machines are replaced, and the host has 11Gi left")
	})
}

func TestLibvirtThatCannotBeAsked(t *testing.T) {
	for want, uri := range map[string]string{
		"libvirt does not answer":         "qemu+tcp://" + freeAddress(t) + "/system",
		"does not answer as libvirt does": "qemu+tcp://" + greeter(t, "SSH-2.0-OpenSSH_9.2 and some more than a header\r\n") + "/system",
		"libvirt asks for a login":        startLibvirtd(t, "sasl").host(t, ""),
		"no connection driver available":  "qemu+tcp://" + startLibvirtd(t, "none").address + "/system",
	} {
		l := libvirtLab(t, uri)
		findings := l.Review(t.Context()).Findings
		sitetest.RequireFindings(t, findings, openToAll, "warning spec.libvirt: the site is not checked", "warning spec.ref: the image is not checked", "error spec.site: the cluster is not checked")
		require.Contains(t, sitetest.Sentences(findings.Errors()), want)
	}
}

func TestLibvirtEvidence(t *testing.T) {
	d := startLibvirtd(t, "none")
	l := libvirtLab(t, d.host(t, exampleHost(t)))
	revision := l.Start().Revision
	require.Empty(t, l.Provider.Connect(nil).Leftovers(t.Context(), "prod", revision))

	revision.Site.Libvirt.URI = d.host(t, exampleHost(t, withVolumes("prod-web-ccccc-cloudinit.iso", "prod-web-2-ddddd.qcow2")...)+
		domain("prod-cp-aaaaa", 1, 1)+domain("prod-web-bbbbb", 1, shutOff)+domain("prod-2-web-eeeee", 1, 1))
	connection := l.Provider.Connect(nil)
	for machine, want := range map[string]string{
		"prod-cp-aaaaa":  `^domain prod-cp-aaaaa is running\nit has the address 192\.0\.2\.\d+$`,
		"prod-web-bbbbb": "^domain prod-web-bbbbb is shut off",
		"prod-web-ccccc": "^the host has no domain called prod-web-ccccc\nvolume prod-web-ccccc-cloudinit.iso in pool kubernetes is left from a failed try",
	} {
		require.Regexp(t, want, strings.Join(connection.BootLog(t.Context(), revision, machine), "\n"))
	}
	const byName = " (going by its name alone)"
	require.Equal(t, []string{"domain prod-cp-aaaaa" + byName, "domain prod-web-bbbbb" + byName, "volume prod-web-ccccc-cloudinit.iso in pool kubernetes" + byName},
		connection.Leftovers(t.Context(), "prod", revision))

	revision.Site.Libvirt.URI = "qemu+tcp://" + freeAddress(t) + "/system"
	require.Contains(t, connection.Leftovers(t.Context(), "prod", revision)[0], "not checked")
	require.Contains(t, connection.BootLog(t.Context(), revision, "prod-cp-aaaaa")[0], "not read")
}

// greeter is a server of another protocol, whose first four bytes read as a length of over a gigabyte.
func greeter(t *testing.T, greeting string) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for socket, err := listener.Accept(); err == nil; socket, err = listener.Accept() {
			_, _ = io.WriteString(socket, greeting)
			go func() {
				defer socket.Close()
				_, _ = io.Copy(io.Discard, socket)
			}()
		}
	}()
	return listener.Addr().String()
}
