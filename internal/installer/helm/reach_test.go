package helm

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/registry"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/installer"
)

const hostsOwn = "the manager's own host"

func TestWhichAddressesAreTheHostsOwn(t *testing.T) {
	t.Parallel()
	interfaces := []net.Addr{&net.IPNet{IP: net.ParseIP("192.0.2.7"), Mask: net.CIDRMask(24, 32)}, &net.IPNet{IP: net.ParseIP("2001:db8::7"), Mask: net.CIDRMask(64, 128)}}
	for want, addresses := range map[bool]string{
		true: "127.0.0.1 127.9.9.9 ::1 ::ffff:127.0.0.1 0.0.0.0 :: 169.254.169.254 ::ffff:169.254.169.254 fe80::1%eth0 224.0.0.1 255.255.255.255 " +
			"100.100.100.200 fd00:ec2::254 192.0.2.7 ::ffff:192.0.2.7 2001:db8::7 2001:db8::7%eth0",
		false: "192.0.2.8 10.1.2.3 2001:db8::8 fd00::1",
	} {
		for address := range strings.FieldsSeq(addresses) {
			require.Equal(t, want, isHostsOwn(netip.MustParseAddr(address), interfaces), address)
		}
	}
}

func TestWhichSourcesAreBelowAnAllowedOne(t *testing.T) {
	t.Parallel()
	for want, sources := range map[bool]string{
		true: "https://charts.example/team https://CHARTS.example:443/team/shop/",
		false: "https://charts.example https://charts.example/teammate https://charts.example/team/../other https://charts.example/team/%2e%2e/other " +
			"http://charts.example/team oci://charts.example/team https://charts.example:8443/team https://charts.example.org/team https://charts.example@other.example/team",
	} {
		for source := range strings.FieldsSeq(sources) {
			parsed, err := url.Parse(source)
			require.NoError(t, err)
			require.Equal(t, want, isBelow(parsed, "https://charts.example/team/"), source)
		}
	}
}

func TestATenantsSourceDoesNotLeadToTheManagersHost(t *testing.T) {
	t.Parallel()
	inside, archive := newServer(t, true, ""), smallChart(t)
	inside.publish("", archive)
	byName := strings.Replace(inside.host(), "127.0.0.1", "localhost", 1)
	front := newServer(t, true, "")
	front.Handle("/moved/", http.RedirectHandler(inside.URL+"/index.yaml", http.StatusFound))
	front.Handle("GET /v2/moved/", http.RedirectHandler("https://"+byName+"/index.yaml", http.StatusFound))
	front.index("/listed", "https://"+byName+"/all/shop.tgz", "")
	front.index("/pushed", "oci://"+inside.host()+"/shop", "")

	jobs := map[string]installer.Job{}
	for _, repository := range []string{inside.URL, "https://" + byName, "oci://" + inside.host(), "oci://" + byName} {
		job := inside.job(repository)
		job.Reach.Allowed = nil
		jobs[repository] = job
	}
	for _, repository := range []string{front.URL + "/moved", "oci://" + front.host() + "/moved", front.URL + "/listed", front.URL + "/pushed"} {
		jobs[repository] = front.job(repository)
	}
	manifest := newJob()
	manifest.Addon.Manifest = &v1.Manifest{URL: inside.URL + "/index.yaml"}
	mirrored := front.job(front.URL)
	mirrored.Addon.Pinned, mirrored.Addon.Pods.Mirror, mirrored.Reach.Allowed = true, inside.host(), nil
	proxied := inside.job("https://" + byName)
	proxied.Reach = installer.Reach{HTTPSProxy: "https://" + byName}
	jobs["a manifest"], jobs["a cluster's own mirror"], jobs["the Site's proxy itself"] = manifest, mirrored, proxied
	for name, job := range jobs {
		require.Contains(t, mustFail(t, job).What, hostsOwn, name)
	}
	require.Zero(t, inside.connections.Load())
}

func TestNoSourceIsAFile(t *testing.T) {
	t.Parallel()
	folder, s := t.TempDir(), newServer(t, false, "")
	file := filepath.Join(folder, "shop.tgz")
	require.NoError(t, os.WriteFile(file, smallChart(t), 0o600))
	s.index("/listed", "file://"+file, "")
	s.index("/rooted", file, "")
	s.index("/moved", "shop.tgz", "")
	s.Handle("/moved/shop.tgz", http.RedirectHandler("file://"+file, http.StatusFound))
	for _, repository := range []string{s.URL + "/listed", s.URL + "/rooted", s.URL + "/moved", "file://" + folder, folder} {
		mustFail(t, s.job(repository))
	}
	job := newJob()
	job.Addon.Manifest = &v1.Manifest{URL: "file://" + file, SHA256: checksum(smallChart(t))}
	require.Equal(t, "url", mustFail(t, job).Field)
}

func TestASourceWithTLSDoesNotGoOnWithout(t *testing.T) {
	t.Parallel()
	s, plain := newServer(t, true, ""), newServer(t, false, "")
	plain.publish("", smallChart(t))
	s.index("/listed", plain.URL+"/all/shop.tgz", "")
	s.Handle("/moved/", http.RedirectHandler(plain.URL+"/index.yaml", http.StatusFound))
	for _, folder := range []string{"/listed", "/moved"} {
		job := s.job(s.URL + folder)
		job.Reach = installer.Reach{Trusted: true}
		require.Contains(t, mustFail(t, job).What, "without TLS")
	}
	require.Zero(t, plain.connections.Load())
}

func TestAllowedRepositoriesBindAllThatATenantChose(t *testing.T) {
	t.Parallel()
	s := newServer(t, true, "")
	s.publish("/other", smallChart(t))
	s.push(t, "own/charts.example/shop:1.0.0", registry.ChartLayerMediaType, smallChart(t))
	direct, mirrored := s.job(s.URL+"/other"), s.job("https://charts.example")
	mirrored.Addon.Pinned, mirrored.Addon.Pods.Mirror = true, s.host()+"/own"
	for _, job := range []installer.Job{direct, mirrored} {
		job.Reach.Allowed = []string{s.URL + "/allowed"}
		require.Contains(t, mustFail(t, job).What, "the Site allows charts and manifests only from")
		job.Reach.Trusted = true
		mustPass(t, job)
	}
}

func TestTheSitesProxyIsUsedThoughItIsOnTheManagersHost(t *testing.T) {
	t.Parallel()
	// It answers for the repository, whose name is never looked up.
	proxy, archive := newServer(t, false, ""), smallChart(t)
	proxy.publish("charts.invalid", archive)
	job := proxy.job("http://charts.invalid")
	job.Reach = installer.Reach{HTTPProxy: proxy.URL}
	require.Equal(t, archive, mustPass(t, job).Fetched)
}
