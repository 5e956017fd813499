package proxmox_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func TestAMistakeInASiteIsRefusedWithItsCure(t *testing.T) {
	type s = v1.SiteSpec
	for want, edit := range map[string]func(*s){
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
		requireFindings(t, findings, want)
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
