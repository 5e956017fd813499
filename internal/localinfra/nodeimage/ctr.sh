# shellcheck shell=sh
# Arguments: BASE DATA CTR-ARGUMENTS...
#
# Runs one ctr command on the containerd data directory DATA, using the
# containerd in BASE that will later read it. This is the first process of its
# own namespaces, so no mount needs undoing.
set -eu
umask 022
base=$1
data=$2
shift 2

mount --bind "$base" "$base"
mount -o remount,bind,ro "$base"
mount --bind "$data" "$base/mnt"
mount -t proc proc "$base/proc"
mount -t tmpfs tmpfs "$base/run"
mount -t tmpfs tmpfs "$base/tmp"
printf 'version = 2\ndisabled_plugins = ["io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt"]\n' >"$base/run/containerd.toml"

chroot "$base" containerd --config /run/containerd.toml --root /mnt --log-level error &
daemon=$!
until [ -S "$base/run/containerd/containerd.sock" ]; do
	kill -0 "$daemon"
	sleep 0.05
done

ctr() { chroot "$base" ctr --namespace k8s.io "$@"; }
ctr "$@"
# Deleting a lease is the one way to wait for a garbage collection.
ctr leases create --id collect >/dev/null
ctr leases delete --sync collect >/dev/null

kill "$daemon"
wait "$daemon"
# This holds the daemon's identity, which machines must not share.
rm -rf "$data/io.containerd.grpc.v1.introspection"
