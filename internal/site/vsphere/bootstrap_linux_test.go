package vsphere_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/site/vsphere/vspheretest"
	"github.com/slipway-k8s/slipway/test/harness"
)

func TestFlatcarTakesItsNameAndAddressFromTheMetadata(t *testing.T) {
	const leased = `
instance-id: "prod-web-abcde"
local-hostname: "prod-web-abcde"
network:
  version: 2
  ethernets:
    id0:
      match:
        macaddress: "00:50:56:00:00:01"
      set-name: "eth0"
`
	const static = leased + `      addresses:
      - "192.0.2.20/24"
      gateway4: "192.0.2.1"
      nameservers:
        addresses:
        - "192.0.2.2"
        - "192.0.2.3"
`
	for metadata, unit := range map[string]string{
		leased: "",
		static: "[Match]\nMACAddress=00:50:56:00:00:01\n[Network]\nGateway=192.0.2.1\nAddress=192.0.2.20/24\nDNS=192.0.2.2\nDNS=192.0.2.3\n",
	} {
		etc, bin := t.TempDir(), t.TempDir()
		require.NoError(t, os.MkdirAll(filepath.Join(etc, "systemd", "network"), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(etc, "kubeadm.yml"), []byte("  name: vm-host-name\n"), 0o644))
		for name, script := range map[string]string{
			"vmtoolsd": `printf %s "$METADATA" | base64`, "hostnamectl": `echo "$@"`, "systemctl": `echo "$@"`, "systemd-networkd-wait-online": "echo online",
		} {
			require.NoError(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755))
		}
		script := exec.CommandContext(t.Context(), "sh", "flatcar-guest.sh", etc)
		script.Env = says("PATH="+bin+":/usr/bin:/bin", "METADATA="+metadata)
		require.Regexp(t, `(?s)^set-hostname prod-web-abcde\n.*online\n$`, harness.MustExec(t, script).Stdout)
		require.Equal(t, "  name: prod-web-abcde\n", string(vspheretest.Must(os.ReadFile(filepath.Join(etc, "kubeadm.yml")))(t)))
		written, _ := os.ReadFile(filepath.Join(etc, "systemd", "network", "00-slipway.network"))
		require.Equal(t, unit, string(written))
	}
}
