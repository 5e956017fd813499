package sidero_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/site/sidero"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
)

type edit = sitetest.Edit

var kind = sitetest.Kind{Provider: sidero.Provider{}, FirstRenderer: 3, Repositories: []string{
	"sidero", "cluster-api-bootstrap-provider-talos", "cluster-api-control-plane-provider-talos",
}}

func TestConformance(t *testing.T) { kind.Conform(t) }

func TestMistakesAreRefused(t *testing.T) {
	kind.Refuses(t, map[string]edit{
		"spec.bootstrap: Sidero boots only Talos": {Cluster: "{bootstrap: kubeadm}"},
		"is not a device":                         {Site: "{sidero: {installDisk: sda}}"},
		"is not the name of an interface":         {Site: "{sidero: {interface: 'a b'}}"},
		"gives machines no static address":        {Network: "{dhcp: false, nodeAddresses: [192.0.2.20]}"},
		"spec.ref: \"A/b\" cannot be the name":    {Image: "{ref: A/b}"},
		`does not allow server class "gpu"`:       {Web: "{sidero: {serverClass: gpu}}"},
		"give each zone a ServerClass":            {Web: "{zone: east}"},
		"joins each server to its own SideroLink": {Cluster: "{talos: {sideroLink: {url: 'https://omni.example.org'}}}"},
		"spec.kamaji: Kamaji's provider cannot":   {Site: "{kamaji: {}}"},
	})
}

func TestAnotherClassReplacesMachinesAndASizeDoesNot(t *testing.T) {
	require.True(t, kind.Replaces(t, edit{Web: "{sidero: {serverClass: large}}"}))
	require.False(t, kind.Replaces(t, edit{Web: "{size: {cpu: 64}}"}))
}
