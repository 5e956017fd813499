package host

import (
	_ "embed" // for node-init
	"encoding/json"
	"fmt"
	"io/fs"
	"net/netip"
)

const nodeInitPath = "/usr/local/sbin/node-init"

//go:embed node-init.sh
var nodeInit []byte

// masquerade hides pods' addresses from everything but other pods. Only the
// hub has routes to them, and several clusters may use the same ones.
const masquerade = `table ip slipway {
	chain postrouting {
		type nat hook postrouting priority srcnat + 10; policy accept;
		ip saddr %s ip daddr != %s masquerade
	}
}
`

// guest is what sets one machine apart from its image.
type guest struct {
	name             string
	address, gateway netip.Addr
	pods, ownPods    netip.Prefix
	userData         []byte
}

type guestFile struct {
	path    string
	mode    fs.FileMode
	content []byte
}

func (g guest) files() ([]guestFile, error) {
	// JSON is YAML, and keeps a name such as 1e3 a string.
	metaData, err := json.Marshal(struct {
		InstanceID string `json:"instance-id"`
		Hostname   string `json:"local-hostname"`
	}{g.name, g.name})
	if err != nil {
		return nil, err
	}
	cni, err := json.MarshalIndent(podNetwork(g.ownPods), "", "  ")
	if err != nil {
		return nil, err
	}
	return []guestFile{
		{nodeInitPath, 0o755, nodeInit},
		{"/etc/hostname", 0o644, []byte(g.name + "\n")},
		{"/etc/hosts", 0o644, fmt.Appendf(nil, "127.0.0.1 localhost\n::1 localhost\n%s %s\n", g.address, g.name)},
		// The hub passes queries on, or refuses them at once when there is no egress.
		{"/etc/resolv.conf", 0o644, fmt.Appendf(nil, "nameserver %s\n", g.gateway)},
		{"/etc/slipway/masquerade.nft", 0o644, fmt.Appendf(nil, masquerade, g.ownPods, g.pods)},
		{"/etc/cni/net.d/10-slipway.conflist", 0o644, cni},
		{"/var/lib/cloud/seed/nocloud/meta-data", 0o600, metaData},
		{"/var/lib/cloud/seed/nocloud/user-data", 0o600, g.userData},
	}, nil
}

type cniList struct {
	Version string      `json:"cniVersion"`
	Name    string      `json:"name"`
	Plugins []cniPlugin `json:"plugins"`
}

type cniPlugin struct {
	Type         string          `json:"type"`
	IPAM         cniIPAM         `json:"ipam,omitzero"`
	Capabilities map[string]bool `json:"capabilities,omitempty"`
}

type cniIPAM struct {
	Type    string       `json:"type"`
	DataDir string       `json:"dataDir"`
	Subnet  netip.Prefix `json:"subnet"`
	Routes  []cniRoute   `json:"routes"`
}

type cniRoute struct {
	Destination string `json:"dst"`
}

func podNetwork(ownPods netip.Prefix) cniList {
	return cniList{Version: "1.0.0", Name: "slipway", Plugins: []cniPlugin{
		{Type: "ptp", IPAM: cniIPAM{
			Type:    "host-local",
			DataDir: "/run/cni-addresses", // leases end with the pods, at a reboot
			Subnet:  ownPods,
			Routes:  []cniRoute{{"0.0.0.0/0"}},
		}},
		{Type: "portmap", Capabilities: map[string]bool{"portMappings": true}},
	}}
}
