package proxmox_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/proxmox"
	"github.com/slipway-k8s/slipway/internal/spec"
)

var provider proxmox.Provider

func sampleSite() *v1.Site {
	return &v1.Site{ObjectMeta: metav1.ObjectMeta{Name: "pve"}, Spec: v1.SiteSpec{
		Proxmox: &v1.ProxmoxSite{
			URL: "https://127.0.0.1:8006", Nodes: []string{"pve1", "pve2", "pve3"}, Storage: "ceph", ProxmoxNetwork: v1.ProxmoxNetwork{Bridge: "vmbr0"},
		},
		Credentials: "pve",
		Networks: []v1.SiteNetwork{{
			Name: "lab", CIDR: "192.0.2.0/24", Gateway: "192.0.2.1", DNS: []string{"192.0.2.2"},
			EndpointAddresses: []string{"192.0.2.10-192.0.2.19"}, NodeAddresses: []string{"192.0.2.20-192.0.2.199"}, ServiceAddresses: []string{"192.0.2.200-192.0.2.250"},
		}},
	}}
}

// sentences gives each finding on a line, with its severity.
func sentences(findings finding.List) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, string(f.Severity)+" "+finding.Sentence(f))
	}
	return strings.Join(lines, "\n")
}

// requireOnly wants no finding, or exactly one that holds the text.
func requireOnly(t *testing.T, want string, findings finding.List) {
	t.Helper()
	if want == "" {
		require.Empty(t, sentences(findings))
		return
	}
	require.Contains(t, sentences(findings), want)
	require.Len(t, findings, 1, sentences(findings))
}

func TestAMistakeInASiteIsRefusedWithItsCure(t *testing.T) {
	type s = v1.SiteSpec
	for want, edit := range map[string]func(*s){
		"":                              func(*s) {},
		"url: a URL is required":        func(s *s) { s.Proxmox.URL = "" },
		"url: the token would not be":   func(s *s) { s.Proxmox.URL = "http://127.0.0.1:8006" },
		"url: this is not the URL":      func(s *s) { s.Proxmox.URL = "pve1:8006" },
		"url: the URL holds a user":     func(s *s) { s.Proxmox.URL = "https://root:hunter2@127.0.0.1" },
		"nodes: a host is required":     func(s *s) { s.Proxmox.Nodes = nil },
		`nodes[1]: "a" is listed twice`: func(s *s) { s.Proxmox.Nodes = []string{"a", "a"} },
		`nodes[0]: "../a" cannot be`:    func(s *s) { s.Proxmox.Nodes = []string{"../a"} },
		`bridge: "a,tag=5" cannot be`:   func(s *s) { s.Proxmox.Bridge = "a,tag=5" },
		"bridge: a bridge is required":  func(s *s) { s.Proxmox.Bridge = "" },
		"vlan: 4095 is out of range":    func(s *s) { s.Proxmox.VLAN = new(int32(4095)) },
		"[0].proxmox.mtu: 576 is out":   func(s *s) { s.Networks[0].Proxmox = &v1.ProxmoxNetwork{MTU: new(int32(576))} },
		`vmIDs: "99-5000" is not`:       func(s *s) { s.Proxmox.VMIDs = "99-5000" },
		"100 IDs, and each cluster":     func(s *s) { s.Proxmox.VMIDs = "200-299" },
		"site needs credentials":        func(s *s) { s.Credentials = "" },
		"site needs a network":          func(s *s) { s.Networks = nil },

		"gateway: 10.0.0.1 is not a host of 192.0.2.0/24":        func(s *s) { s.Networks[0].Gateway = "10.0.0.1" },
		"dns: a name server is required":                         func(s *s) { s.Networks[0].DNS = nil },
		`"192.0.2.20-99" is not an IPv4 address, range or CIDR`:  func(s *s) { s.Networks[0].NodeAddresses = []string{"192.0.2.20-99"} },
		"no host of 192.0.2.0/24 can have 192.0.2.255":           func(s *s) { s.Networks[0].ServiceAddresses = []string{"192.0.2.240/28"} },
		"it shares 192.0.2.15-192.0.2.19 with endpointAddresses": func(s *s) { s.Networks[0].NodeAddresses = []string{"192.0.2.15-192.0.2.30"} },
		"it shares 192.0.2.1 with the gateway":                   func(s *s) { s.Networks[0].EndpointAddresses = []string{"192.0.2.1"} },
		`overlaps network "lab"`: func(s *s) {
			s.Networks = append(s.Networks, s.Networks[0])
			s.Networks[1].Name = "again"
		},
	} {
		object := sampleSite()
		edit(&object.Spec)
		findings := review.Documents(&spec.Set{Sites: []*v1.Site{object}}, review.Options{Providers: site.Providers{provider}}).Findings
		requireOnly(t, want, findings)
		require.NotContains(t, sentences(findings), "hunter2")
	}
}

func TestTheURLIsTakenAsProxmoxHandsItOut(t *testing.T) {
	for _, given := range []string{"https://pve:8006", "https://PVE:8006/", "https://pve:8006/api2/json", "https://pve:8006/api2/json/", "https://pve:8006/#v1:0:18:4"} {
		settings := &v1.SiteSpec{Proxmox: &v1.ProxmoxSite{URL: given}}
		provider.Default(settings)
		require.Equal(t, "https://pve:8006", settings.Proxmox.URL, given)
	}
}
