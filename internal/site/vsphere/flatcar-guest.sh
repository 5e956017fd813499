#!/bin/sh
# Takes the host name and any static address from the provider's metadata, as cloud-init does elsewhere.
set -eu
etc=$1
metadata=$(vmtoolsd --cmd 'info-get guestinfo.metadata' | base64 -d | tr -d '"')
value() { printf '%s\n' "$metadata" | sed -n "s#^ *$1 ##p"; }

name=$(value local-hostname:)
hostnamectl set-hostname "${name:?the metadata has no host name}"
echo "127.0.0.1 $name" >>"$etc/hosts"
sed -i "s#name: vm-host-name#name: $name#" "$etc/kubeadm.yml"

gateway=$(value gateway4:)
if [ -n "$gateway" ]; then
  {
    printf '[Match]\nMACAddress=%s\n[Network]\nGateway=%s\n' "$(value macaddress:)" "$gateway"
    # Of the list items, only the machine's own address has a prefix length.
    value - | sed -e 's#.*/.*#Address=&#' -e t -e 's#^#DNS=#'
  } >"$etc/systemd/network/00-slipway.network"
  systemctl restart systemd-networkd
fi
systemd-networkd-wait-online --any --ipv4 --operational-state=routable
