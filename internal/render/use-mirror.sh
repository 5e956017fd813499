#!/bin/sh
# Has containerd read /etc/containerd/certs.d, and take the pause image from $1,
# which is where the mirror has the images of registry.k8s.io.
# The image's own settings are edited, since in containerd 1.7 an import would replace them.
set -eu
mirror=$1
root=${2:-}
config=$root/etc/containerd/config.toml
shipped=$root/usr/share/containerd/config.toml

if [ ! -s "$config" ] && [ -f "$shipped" ]; then
	# Flatcar's unit names this file, which is read-only.
	cat "$shipped" >"$config"
	mkdir -p "$root/etc/systemd/system/containerd.service.d"
	printf '[Service]\nExecStart=\nExecStart=%s\n' "$(command -v containerd)" >"$root/etc/systemd/system/containerd.service.d/50-slipway-config.conf"
elif [ ! -s "$config" ]; then
	containerd config default >"$config"
fi

awk -v mirror="$mirror" '
	BEGIN { setting = "  config_path = \"/etc/containerd/certs.d\""; plugin = "cri" }
	/^[ \t]*version[ \t]*=[ \t]*2/ { plugin = "io.containerd.grpc.v1.cri" }
	/^[ \t]*version[ \t]*=[ \t]*[3-9]/ { plugin = "io.containerd.cri.v1.images" }
	/^[ \t]*\[/ { inside = 0 }
	/^[ \t]*\[plugins\..*\.registry\]/ { inside = found = 1; print; print setting; next }
	inside && /^[ \t]*config_path[ \t]*=/ { next }
	/^[ \t]*sandbox(_image)?[ \t]*=[ \t]*.registry\.k8s\.io\// { sub(/registry\.k8s\.io/, mirror) }
	{ print }
	END { if (!found) printf "\n[plugins.\"%s\".registry]\n%s\n", plugin, setting }
' "$config" >"$config.new"
mv "$config.new" "$config"

# What the node image holds already need not be pulled again under its new name.
systemctl start containerd
for image in $(ctr --namespace k8s.io images list --quiet | grep '^registry\.k8s\.io/[^@]*$'); do
	case $mirror in
	*/registry.k8s.io) name=${image#*/} ;;
	*) name=${image##*/} ;;
	esac
	ctr --namespace k8s.io images tag --force "$image" "$mirror/$name" >/dev/null || true
done
