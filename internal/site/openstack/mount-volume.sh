#!/bin/sh
# Usage: mount-volume.sh BYTES LABEL DIR [SERVICE]
# Moves DIR onto the blank disk of that size. A disk's name depends on the bus
# and on the flavor's other disks, so it is not relied on.
set -eu
bytes=$1 label=$2 dir=$3 service=${4:-}
mountpoint -q "$dir" && exit

disk=
for candidate in $(lsblk -bdnpo NAME,SIZE | awk -v bytes="$bytes" '$2 == bytes { print $1 }'); do
  # Only status 2 says that nothing is on it.
  blkid -p "$candidate" >/dev/null || [ $? -ne 2 ] || { disk=$candidate && break; }
done
[ -n "$disk" ] || { echo "error: there is no blank disk of $bytes bytes for $dir" >&2; exit 1; }

mkdir -p "$dir"
[ -z "$service" ] || systemctl stop "$service"
mkfs.ext4 -q -L "$label" -d "$dir" "$disk"
echo "LABEL=$label $dir ext4 defaults 0 2" | tee -a /etc/fstab
mount "$disk" "$dir"
# kubeadm wants etcd's folder empty.
rmdir "$dir/lost+found"
[ -z "$service" ] || systemctl start "$service"
