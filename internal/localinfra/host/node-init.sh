#!/bin/sh
# The first process of a local machine. It makes a container look enough like
# a computer for the kubelet, then becomes systemd.
set -eu

# /proc/sys is read-only, but what is under net/ is this machine's own.
mount --bind /proc/sys/net /proc/sys/net
mount -o remount,bind,rw /proc/sys/net
echo 1 >/proc/sys/net/ipv4/ip_forward

# The kubelet insists on these values, which would change the whole host.
# It is shown files that already hold them.
pretend() {
	file=/run/slipway/$(basename "$1")
	echo "$2" >"$file"
	mount --bind "$file" "/proc/sys/$1"
}
mkdir -p /run/slipway
pretend vm/overcommit_memory 1
pretend vm/panic_on_oom 0
pretend kernel/panic 10
pretend kernel/panic_on_oops 1
pretend kernel/keys/root_maxkeys 1000000
pretend kernel/keys/root_maxbytes 25000000

# The kubelet must be able to open the kernel's log, which is the host's.
ln -sf /dev/null /dev/kmsg

nft -f /etc/slipway/masquerade.nft

# Pods' volumes need mounts to propagate within the machine.
mount --make-rshared /

exec /sbin/init
