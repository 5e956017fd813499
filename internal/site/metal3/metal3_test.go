package metal3_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/site/metal3"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
)

type edit = sitetest.Edit

var kind = sitetest.Kind{Provider: metal3.Provider{}, FirstRenderer: 3, Repositories: []string{
	"cluster-api-provider-metal3", "cluster-api-ipam-provider-in-cluster", "cluster-api-control-plane-provider-kamaji",
}}

const dhcp = "{dhcp: true, nodeAddresses: null}"

func TestConformance(t *testing.T) {
	kind.Conform(t, edit{Network: dhcp}, edit{Network: dhcp, Site: "{metal3: {interface: ''}}"},
		edit{Site: "{kamaji: {host: default/hosting}}", Cluster: "{controlPlane: {type: kamaji}}"})
}

func TestMistakesAreRefused(t *testing.T) {
	kind.Refuses(t, map[string]edit{
		"needs to know which card":                     {Site: "{metal3: {interface: ''}}"},
		"networks[0].metal3.interface: network":        {Network: "{dhcp: true, nodeAddresses: null, metal3: {vlan: 20}}"},
		"is not the name of an interface":              {Site: "{metal3: {interface: 'eno1; reboot'}}"},
		"4095 is not a VLAN":                           {Site: "{metal3: {vlan: 4095}}"},
		"mtu: 100 is out of range":                     {Site: "{metal3: {mtu: 100}}"},
		"exactly one of nodeAddresses and dhcp":        {Network: "{dhcp: true}"},
		"takes no credentials":                         {Site: "{credentials: metal}"},
		"needs its URL and checksum":                   {Image: "{source: {url: '', sha256: ''}}"},
		"the file's SHA-256 is required":               {Image: "{source: {sha256: ''}}"},
		"a query may be a signature":                   {Image: "{source: {url: 'https://images.example.org/a.raw?sig=1'}}"},
		"no URL of over 512":                           {Image: "{source: {url: 'https://images.example.org/" + strings.Repeat("a", 500) + "'}}"},
		"Flatcar needs Ignition":                       {Image: "{os: flatcar}"},
		`is already required to be "kubernetes"`:       {Web: "{metal3: {hostSelector: {example.org/pool: other}}}"},
		"has no flavors":                               {Web: "{size: {flavor: big}}"},
		"add a NodeImage for it as in examples/metal3": {Cluster: `{version: "1.34"}`},
	})
}

func TestWhichChangesReplaceMachines(t *testing.T) {
	for change, replaces := range map[edit]bool{
		{Web: "{replicas: 20, size: {cpu: 64}}"}:      false,
		{Site: "{metal3: {surge: false, mtu: 1500}}"}: false,
		{Network: "{gateway: 192.0.2.254}"}:           false,
		{Network: "{dns: [192.0.2.3]}"}:               true,
		{Site: "{metal3: {vlan: 20}}"}:                true,
		{Web: "{zone: rack1}"}:                        true,
	} {
		require.Equal(t, replaces, kind.Replaces(t, change), change)
	}
}

func TestALoneControlPlaneMachineAlwaysSurges(t *testing.T) {
	const none = `"maxSurge":0`
	require.NotContains(t, kind.Rendered(t), none)
	require.Equal(t, 2, strings.Count(kind.Rendered(t, edit{Site: "{metal3: {surge: false}}"}), none))
	require.Equal(t, 1, strings.Count(kind.Rendered(t, edit{Site: "{metal3: {surge: false}}", Cluster: "{controlPlane: {replicas: 1}}"}), none))
}
